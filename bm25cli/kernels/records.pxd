cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.characters cimport Place, Text
from bm25cli.kernels.cuts cimport Cuts
from bm25cli.kernels.keyed_fields cimport KeyedFields
from bm25cli.kernels.severity cimport Vocabulary
from bm25cli.kernels.stamps cimport Patterns, Reading

ctypedef unsigned long long u64


@cython.final
cdef class RecordCutter:
    cdef bint every_line
    cdef Patterns at_start, anywhere
    cdef Vocabulary levels
    cdef KeyedFields fields

    @cython.locals(data=Text, size=Place, reading=Reading, start=Place,
                   end=Place, stop=Place, line=Place, record_start=Place, record_line=Place, stamp=cython.longlong,
                   marks=int, role=int)
    cpdef void cut(self, bytes text, Cuts cuts)
    cpdef bint starts_record(self, bytes line)
    @cython.locals(reading=Reading)
    cpdef tuple stamp_in(self, bytes record)
    cdef void find_stamp(self, Reading reading, bytes record)
    @cython.locals(reading=Reading)
    cpdef Reading read(self, bytes line)
    cdef inline bint opens(self, int role) noexcept
    @cython.locals(at=Place, first=Place, stop=Place)
    cdef int classify(self, Reading reading, Text data, Place start, Place end) noexcept
    cdef int shouted_level(self, Text data, Place start, Place end) noexcept
    @cython.locals(at=Place, stop=Place)
    cdef Place search(self, Reading reading, Text data, Place start, Place end) noexcept

cdef Place line_end(Text data, Place at, Place size) noexcept
@cython.locals(data=Text, size=Place, at=Place, digits=Place)
cpdef bint may_hold_stamps(bytes head)
