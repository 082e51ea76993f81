cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.packing cimport i64, u32, u64
from bm25cli.kernels.postings cimport add_values

@cython.final
cdef class Sorter:
    cdef u64[::1] ordered, postings
    cdef u32[::1] numbers, leaders, cursors, by_term
    cdef Py_ssize_t room

    @cython.locals(count=Py_ssize_t)
    cdef Py_ssize_t sort(self, u64[::1] terms, Py_ssize_t spellings, u64[::1] postings, u32[::1] passage_ends,
                         Py_ssize_t passages, u32[::1] by_term) except -1
    @cython.locals(shift=int, starts=cython.p_uint, ordered=cython.p_ulonglong, numbers=cython.p_uint, at=Py_ssize_t,
                   number=Py_ssize_t, index=Py_ssize_t, term=u64)
    cdef void _sort_terms(self, u64[::1] terms, Py_ssize_t spellings) noexcept
    @cython.locals(cursors=cython.p_uint, postings=cython.p_ulonglong, number=Py_ssize_t, index=Py_ssize_t,
                   count=Py_ssize_t, end=Py_ssize_t, leader=Py_ssize_t)
    cdef Py_ssize_t _place_terms(self, Py_ssize_t spellings, Py_ssize_t size) noexcept
    @cython.locals(postings=cython.p_ulonglong, leaders=cython.p_uint, cursors=cython.p_uint, by_term=cython.p_uint,
                   start=Py_ssize_t, end=Py_ssize_t, passage=i64, index=Py_ssize_t, number=u64, value=u64, item=u64, at=u32)
    cdef void _scatter(self, u32[::1] passage_ends, Py_ssize_t passages) noexcept
    @cython.locals(by_term=cython.p_uint, size=Py_ssize_t, index=Py_ssize_t, previous=i64, passage=i64, item=u64,
                   posting=u64, base=u64)
    cdef Py_ssize_t read(self, Py_ssize_t rank, i64* into) noexcept
