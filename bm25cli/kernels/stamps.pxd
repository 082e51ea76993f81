cimport cython
from bm25cli.kernels cimport clock, severity
from bm25cli.kernels.severity cimport Text, Vocabulary

ctypedef Py_ssize_t Place

cdef Text MONTHS, WEEKDAYS

cdef bint digit_at(Text data, Place at, Place end) noexcept
cdef bint letter_at(Text data, Place at, Place end) noexcept
cdef int byte_class(int byte) noexcept
cdef int two_digits(Text data, Place at) noexcept
cdef int three_letters(Text data, Place at) noexcept

@cython.final
cdef class Reading:
    cdef Vocabulary levels
    cdef readonly long long stamp
    cdef readonly int kind, level
    cdef readonly Place start, stop
    cdef long long epoch
    cdef int value, year, month, day, hour, minute, second, ms, offset, half_day
    cdef bint zoned, either_order

    cdef inline void reset(self) noexcept
    @cython.locals(start=Place, stop=Place, first=Place, level=int, code=int, packed=bint)
    cdef Place match(self, Text pattern, Place step, Text data, Place at, Place end) noexcept
    @cython.locals(hour=int, time_ms=cython.longlong, days=cython.longlong)
    cdef inline bint finish(self) noexcept
    cdef inline Place number(self, Text data, Place at, Place end, int digits, int low, int high) noexcept
    @cython.locals(first=Place)
    cdef inline Place read_time(self, int code, Text data, Place at, Place end, int digits) noexcept
    cdef inline Place read_year(self, Text data, Place at, Place end) noexcept
    @cython.locals(separator=int)
    cdef inline Place read_date(self, Text data, Place at, Place end) noexcept
    cdef inline Place read_clock(self, Text data, Place at, Place end) noexcept
    cdef inline Place read_seconds(self, Text data, Place at, Place end, int digits) noexcept
    @cython.locals(first=Place, ms=int, _=int)
    cdef inline Place read_fraction(self, Text data, Place at, Place end) noexcept
    @cython.locals(word=Place)
    cdef inline Place read_half_day(self, Text data, Place at, Place end) noexcept
    @cython.locals(word=Place, stop=Place, finer=Place, minutes=int)
    cdef inline Place read_zone(self, Text data, Place at, Place end, bint any_name) noexcept
    @cython.locals(first=Place, name=int, names=Text, index=int)
    cdef Place read_name(self, int code, Text data, Place at, Place end) noexcept
    @cython.locals(first=Place, ms=cython.longlong, scientific=bint, digits=Place, _=Place)
    cdef Place read_epoch(self, Text data, Place at, Place end) noexcept
    @cython.locals(first=Place, priority=int)
    cdef Place read_level(self, int code, Text data, Place at, Place end) noexcept

@cython.final
cdef class Patterns:
    cdef bytes codes
    cdef Place count
    cdef int[::1] table

    @cython.locals(step=Place, index=Place)
    cdef void fill_table(self, Text codes) noexcept
    @cython.locals(first=int, index=Place, stop=Place)
    cdef Place match(self, Reading reading, Text data, Place at, Place end) noexcept
