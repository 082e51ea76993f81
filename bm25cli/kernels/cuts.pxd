cimport cython
from bm25cli.kernels.packing cimport i64

@cython.final
cdef class Cuts:
    cdef public long long[::1] passages, spans
    cdef i64[::1] line_starts, line_weights, line_worths
    cdef unsigned char[::1] flags, scratch
    cdef int[::1] ends
    cdef public Py_ssize_t count, span_count, line_ends
    cdef public bint splits_a_line

    cpdef void clear(self)
    @cython.locals(at=Py_ssize_t)
    cpdef void add_passage(self, long long start, long long line, long long stamp, long long marks)
    @cython.locals(at=Py_ssize_t)
    cpdef void add_span(self, long long start, long long end, long long field)
    cpdef void split_long_line(self, bytes text, Py_ssize_t start, Py_ssize_t end, long long line, long long stamp, long long marks)
