cimport cython
from bm25cli.kernels.clock cimport instant
from bm25cli.kernels.packing cimport i64

cdef double SCORE_UNITS
cdef i64 EARLIEST, LATEST

cpdef i64 in_units(double score) noexcept

@cython.final
cdef class Leaders:
    cdef i64[::1] heap, rows
    cdef Py_ssize_t wanted, size
    cdef bint has_after

    @cython.locals(field=Py_ssize_t)
    cdef inline bint _is_better(self, Py_ssize_t first, Py_ssize_t second) noexcept
    @cython.locals(row=Py_ssize_t, field=Py_ssize_t, at=Py_ssize_t)
    cdef void offer(self)
    @cython.locals(at=Py_ssize_t, child=Py_ssize_t)
    cdef void _sink(self, Py_ssize_t row) noexcept
    @cython.locals(count=Py_ssize_t, row=Py_ssize_t)
    cpdef Py_ssize_t sort(self) noexcept
    @cython.locals(at=Py_ssize_t)
    cpdef tuple get(self, Py_ssize_t rank)

@cython.final
cdef class Timeline:
    cdef object file_facts, zone_offset
    cdef i64 file, modified, quarter, offset
    cdef bint day_first

    @cython.locals(moment=i64)
    cpdef i64 utc(self, i64 stamp, int kind, i64 file) except? -1
