cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.bits cimport list_flagged
from bm25cli.kernels.cuts cimport Cuts
from bm25cli.kernels.packing cimport Longs, u64

cdef u64 _TABS, _LAST_BYTE

cdef class Outline:
    cdef bytes text
    cdef const unsigned char* data
    cdef Cuts cuts
    cdef Longs starts, weights, worths
    cdef Py_ssize_t size, line, opened, deepest
    cdef bint after_blank

    cdef void read_line(self, Py_ssize_t first, Py_ssize_t end, Py_ssize_t indent)
    @cython.locals(inside=Py_ssize_t)
    cdef void favour(self, Py_ssize_t line, Py_ssize_t worth) noexcept
    @cython.locals(data=cython.p_const_uchar, start=Py_ssize_t, weight=Py_ssize_t,
                   line_end=Py_ssize_t, end=Py_ssize_t, first=Py_ssize_t, indent=Py_ssize_t, worth=Py_ssize_t,
                   tabs=Py_ssize_t, line_ends=cython.p_int, taken=Py_ssize_t, found=Py_ssize_t, searched=Py_ssize_t)
    cpdef void cut(self)
    @cython.locals(data=cython.p_const_uchar, flags=cython.p_uchar, scratch=cython.p_uchar, size=Py_ssize_t, at=Py_ssize_t)
    cdef Py_ssize_t _find_line_ends(self, Py_ssize_t start) except -1
    @cython.final
    @cython.locals(slot=Py_ssize_t)
    cdef inline void _note_line(self, Py_ssize_t start, Py_ssize_t weight, Py_ssize_t worth) noexcept
    @cython.locals(before=Py_ssize_t, best=Py_ssize_t, line=Py_ssize_t, weight=Py_ssize_t,
                   length=Py_ssize_t, score=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t)
    cdef void _close_passage(self)

@cython.locals(data=cython.p_const_uchar, start=Py_ssize_t, end=Py_ssize_t)
cpdef void cut_lines(bytes text, Cuts cuts)
cdef Py_ssize_t skip_blanks(const unsigned char* data, Py_ssize_t at) noexcept
cdef Py_ssize_t trim(const unsigned char* data, Py_ssize_t start, Py_ssize_t end) noexcept
@cython.locals(wanted=cython.p_const_uchar, size=Py_ssize_t, step=Py_ssize_t, expected=cython.uchar, byte=cython.uchar)
cdef bint starts_with(const unsigned char* data, Py_ssize_t at, bytes prefix) noexcept
