cimport cython
from bm25cli.kernels.characters cimport Place, Text
from bm25cli.kernels.severity cimport Vocabulary
from bm25cli.kernels.stamp_parts cimport StampParts

cdef int byte_class(int byte) noexcept

@cython.final
cdef class Reading:
    cdef Vocabulary levels
    cdef readonly long long stamp
    cdef readonly int kind, level
    cdef readonly Place start, stop
    cdef StampParts parts
    cdef int level_read

    @cython.locals(start=Place, stop=Place, first=Place, level=int, code=int, packed=bint)
    cdef Place match(self, Text pattern, Place step, Text data, Place at, Place end) noexcept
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
