cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.characters cimport is_letter_or_digit
from bm25cli.kernels.packing cimport Column, i64, u8, u64
from bm25cli.kernels.shards cimport Segment, Shard
from bm25cli.kernels.stretches cimport Stretches

@cython.locals(lead=cython.int, code=cython.int)
cdef inline int _han_kind(const unsigned char* text, Py_ssize_t at) noexcept nogil
cdef bint _is_opaque(int byte) noexcept nogil

@cython.final
cdef class PassageReader:
    cdef Stretches stretches
    cdef Segment segment
    cdef Column flags, sizes

    @cython.locals(extent=Py_ssize_t, start=i64, size=i64, is_last=bint)
    cdef bint add(self, Segment segment, Py_ssize_t passage, Py_ssize_t file) except -1
    cdef Py_ssize_t read(self, Segment segment, Py_ssize_t passage, Py_ssize_t file) except -2
    @cython.locals(count=Py_ssize_t)
    cdef Py_ssize_t fetch(self, Py_ssize_t row) noexcept nogil
    cpdef void close(self) noexcept

@cython.final
cdef class Sieve:
    cdef const unsigned char[::1] wanted
    cdef i64[::1] firsts
    cdef unsigned char[::1] anchors
    cdef Py_ssize_t tries

    @cython.locals(passage=Py_ssize_t, file=Py_ssize_t, state=cython.p_void)
    cpdef int sift(self, PassageReader reader, Shard shard, const unsigned char[::1] allowed, unsigned char[::1] bits,
                   Py_ssize_t first, Py_ssize_t end) except -1
    @cython.locals(index=Py_ssize_t, size=Py_ssize_t, passage=Py_ssize_t)
    cdef void _sift_rows(self, PassageReader reader, unsigned char[::1] bits) noexcept nogil
    @cython.locals(step=Py_ssize_t, text=cython.p_uchar, anchors=cython.p_uchar, first=u8, second=u8, is_single=u8,
                   seen=u8, goes_on=u8, at=Py_ssize_t, word=Py_ssize_t, found=u64)
    cdef bint may_hold(self, PassageReader reader, Py_ssize_t size, Py_ssize_t clause) noexcept nogil
    cdef bint _follows_wide(self, const unsigned char* text, Py_ssize_t at, Py_ssize_t step) noexcept nogil
    @cython.locals(wanted=cython.p_const_uchar)
    cdef bint _follows(self, const unsigned char* text, Py_ssize_t at, Py_ssize_t step) noexcept nogil
    @cython.locals(at=Py_ssize_t, kind=cython.int)
    cdef bint _may_hold_han(self, const unsigned char* text, Py_ssize_t size, Py_ssize_t step) noexcept nogil
    @cython.locals(wanted=cython.p_const_uchar)
    cdef inline bint _han_follows(self, const unsigned char* text, Py_ssize_t at, Py_ssize_t step) noexcept nogil
