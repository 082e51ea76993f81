cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.packing cimport Longs, Output, Pages, i64, u64
from bm25cli.kernels.golomb cimport RunWriter

@cython.final
cdef class ListWriter:
    cdef Output output, body
    cdef RunWriter runs
    cdef unsigned int[::1] lengths
    cdef i64[::1] numbers

    @cython.locals(before=Py_ssize_t, start=Py_ssize_t)
    cdef Py_ssize_t write(self, i64* postings, Py_ssize_t count) except -1
    @cython.locals(numbers=Longs, index=Py_ssize_t, highest=i64, fields=i64, occurrences=i64, length=i64,
                   densest_count=i64, densest_length=i64, sixteenths=i64)
    cdef int _write_block(self, i64* postings, Py_ssize_t start, Py_ssize_t count) except -1

@cython.locals(postings=i64[::1], count=Py_ssize_t, passage=i64, output=Output)
cpdef Pages list_of(unsigned int[::1] values)
