cimport cython
from bm25cli.kernels.scanner cimport Scanner
from bm25cli.kernels.packing cimport i64

@cython.final
cdef class Matcher:
    cdef Scanner scanner
    cdef const unsigned char[::1] initials
    cdef dict known
    cdef readonly Py_ssize_t unfinished
    cdef i64[::1] terms, whole_terms

    @cython.locals(scanner=Scanner, part=Py_ssize_t, whole=Py_ssize_t)
    cpdef Py_ssize_t read(self, bytes data, Py_ssize_t skip_start, Py_ssize_t skip_end) except -1
    @cython.locals(scanner=Scanner, found=list, whole=i64, first=i64, term=i64, start=Py_ssize_t, at=Py_ssize_t)
    cpdef list find(self, object steps, Py_ssize_t limit)
    @cython.locals(at=Py_ssize_t, after=Py_ssize_t, gap=int, whole=i64)
    cdef Py_ssize_t _follow(self, object steps, Py_ssize_t start) except -2
    @cython.locals(kind=Py_ssize_t, whole=Py_ssize_t)
    cdef Py_ssize_t _take(self, Py_ssize_t at, i64 term) noexcept
    @cython.locals(scanner=Scanner, run=Py_ssize_t)
    cdef Py_ssize_t _take_prefix(self, Py_ssize_t at, bytes prefix) except -2
    @cython.locals(scanner=Scanner, between=Py_ssize_t, byte=cython.uchar)
    cdef bint _is_joined(self, Py_ssize_t at, int gap) noexcept
