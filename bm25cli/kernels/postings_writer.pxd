cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.packing cimport Output, Pages, i64, u64

@cython.final
cdef class ListWriter:
    cdef Output output, head, body
    cdef unsigned int[::1] lengths
    cdef u64[::1] numbers
    cdef int[::1] widths

    @cython.locals(head=Output, body=Output, previous=i64, passage=i64, value=i64, common=i64, index=Py_ssize_t)
    cdef int write(self, u64* postings, Py_ssize_t start, Py_ssize_t end) except -1
    @cython.locals(index=Py_ssize_t, passage=i64, highest=i64, fields=i64, densest_count=i64, densest_length=i64,
                   occurrences=i64, length=i64)
    cdef i64 _write_block(self, u64* postings, Py_ssize_t start, Py_ssize_t count, i64 previous) except -1
    @cython.locals(spread=u64, high=u64, index=Py_ssize_t, widest=int, best=int, width=int, patches=int, wider=int, body=Output)
    cdef void _write_numbers(self, Py_ssize_t count) noexcept

@cython.locals(postings=u64[::1], count=Py_ssize_t, passage=i64, output=Output)
cpdef Pages list_of(unsigned int[::1] values, unsigned int[::1] lengths)
