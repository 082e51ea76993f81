cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.packing cimport u8, u64

cdef class FoldedText:
    cdef object folder, fold
    cdef u64[::1] folds
    cdef int[::1] origins
    cdef unsigned char[::1] text
    cdef Py_ssize_t room, base
    cdef readonly bint is_folded, has_han, has_colours

    @cython.locals(source=cython.p_const_uchar, text=cython.p_uchar, size=Py_ssize_t, at=Py_ssize_t, seen=u8, escapes=u8)
    cdef Py_ssize_t take(self, bytes data, Py_ssize_t start, Py_ssize_t end, Py_ssize_t skip_start, Py_ssize_t skip_end) except -1
    @cython.locals(text=cython.p_uchar, has_any=bint, at=Py_ssize_t, end=Py_ssize_t, place=Py_ssize_t)
    cdef bint _blank_colours(self, Py_ssize_t size) noexcept
    @cython.locals(source=cython.p_const_uchar, text=cython.p_uchar, origins=cython.p_int, size=Py_ssize_t, at=Py_ssize_t,
                   code=int, syllable=int, width=int, step=int, origin=int, folded=u64, _=int)
    cdef Py_ssize_t _fold(self, bytes data, Py_ssize_t start, Py_ssize_t end, Py_ssize_t skip_start, Py_ssize_t skip_end) except -1
    @cython.final
    cdef inline Py_ssize_t origin_of(self, Py_ssize_t at) noexcept
    @cython.locals(end=Py_ssize_t)
    cdef Py_ssize_t origin_after(self, Py_ssize_t at) noexcept
