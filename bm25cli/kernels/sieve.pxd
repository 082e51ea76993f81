cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.packing cimport Column, Pages, i64, u64
from bm25cli.kernels.packing cimport u8
from bm25cli.kernels.shards cimport Segment

cdef bint _is_letter_or_digit(int byte) noexcept

@cython.final
cdef class PassageReader:
    cdef int descriptor
    cdef Py_ssize_t file, root_size, paths, starts
    cdef unsigned char[::1] path, text
    cdef Pages pages
    cdef Segment segment
    cdef Column flags, sizes

    @cython.locals(extent=Py_ssize_t, start=i64, size=i64, is_last=bint)
    cdef Py_ssize_t read(self, Segment segment, Py_ssize_t passage, Py_ssize_t file) except -2
    @cython.locals(pages=Pages, start=Py_ssize_t, size=Py_ssize_t, at=Py_ssize_t)
    cdef int _open(self, Py_ssize_t file) except -1
    cpdef void close(self) noexcept

@cython.final
cdef class Sieve:
    cdef list beginnings
    cdef bytes wanted
    cdef PassageReader reader
    cdef unsigned char[::1] anchors
    cdef Py_ssize_t size, tries

    @cython.locals(wanted=cython.p_const_uchar, text=cython.p_uchar, anchors=cython.p_uchar, first=u8, second=u8,
                   is_single=u8, seen=u8, at=Py_ssize_t, found=u64)
    cdef bint may_hold(self, PassageReader reader, Py_ssize_t size, Py_ssize_t clause) except -1
    @cython.locals(wanted=cython.p_const_uchar, text=cython.p_uchar)
    cdef bint _follows(self, Py_ssize_t at, Py_ssize_t step) except -1
