cimport cython
from bm25cli.kernels.characters cimport Place, Text

cdef Text MONTHS, WEEKDAYS

cdef int two_digits(Text data, Place at) noexcept
cdef int three_letters(Text data, Place at) noexcept
@cython.locals(first=Place, _=int)
cdef Place after_joint(Text data, Place at, Place end) noexcept

@cython.final
cdef class StampParts:
    cdef long long stamp, epoch
    cdef int kind, value, year, month, day, hour, minute, second, ms, offset, half_day
    cdef bint zoned, either_order

    cdef inline void reset(self) noexcept
    @cython.locals(hour=int, time_ms=cython.longlong, days=cython.longlong)
    cdef inline bint finish(self) noexcept
    cdef inline Place number(self, Text data, Place at, Place end, int digits, int low, int high) noexcept
    cdef inline Place read_time(self, int code, Text data, Place at, Place end, int digits) noexcept
    cdef inline Place read_year(self, Text data, Place at, Place end) noexcept
    @cython.locals(separator=int)
    cdef inline Place read_date(self, Text data, Place at, Place end) noexcept
    cdef inline Place read_clock(self, Text data, Place at, Place end) noexcept
    cdef inline Place read_seconds(self, Text data, Place at, Place end, int digits) noexcept
    @cython.locals(first=Place, ms=int, _=int)
    cdef inline Place read_fraction(self, Text data, Place at, Place end) noexcept
    @cython.locals(word=Place, is_dotted=bint)
    cdef inline Place read_half_day(self, Text data, Place at, Place end) noexcept
    @cython.locals(word=Place, stop=Place, finer=Place, minutes=int)
    cdef inline Place read_zone(self, Text data, Place at, Place end, bint any_name) noexcept
    @cython.locals(first=Place, name=int, names=Text, index=int)
    cdef Place read_name(self, int code, Text data, Place at, Place end) noexcept
    @cython.locals(first=Place, ms=cython.longlong, scientific=bint, digits=Place, _=Place)
    cdef Place read_epoch(self, Text data, Place at, Place end) noexcept
