cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.packing cimport Output, Pages, i64, u64

@cython.locals(numbers=u64[::1], spread=u64, row=Py_ssize_t, output=Output)
cpdef pack_lengths(const unsigned int[::1] lengths, Py_ssize_t count)

@cython.final
cdef class Lengths:
    cdef Pages pages
    cdef Py_ssize_t first_bit, count, width
    cdef u64 mask

    @cython.locals(start=Py_ssize_t)
    cdef inline int _need(self, Py_ssize_t first, Py_ssize_t last) except -1
    @cython.locals(bit=Py_ssize_t)
    cdef inline i64 _at(self, Py_ssize_t row) noexcept
    cpdef i64 get(self, Py_ssize_t row) except -1
    @cython.locals(index=Py_ssize_t)
    cdef int gather(self, int* rows, Py_ssize_t count, int* into) except -1
    @cython.locals(total=i64, row=Py_ssize_t)
    cpdef i64 total(self, Py_ssize_t first, Py_ssize_t end) except -1
