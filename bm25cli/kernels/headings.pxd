cimport cython
from bm25cli.kernels cimport outline
from bm25cli.kernels.cuts cimport Cuts
from bm25cli.kernels.outline cimport Outline

cdef class Prose(Outline):
    cdef unsigned char marker, fence
    cdef bint is_plain, whole, wants_title, in_tags
    cdef Py_ssize_t front_matter_end, fence_length, held_line, held_first, held_end, held_top, rule_line

    @cython.locals(data=cython.p_const_uchar, run=Py_ssize_t)
    cdef void read_line(self, Py_ssize_t first, Py_ssize_t end, Py_ssize_t indent)
    @cython.locals(data=cython.p_const_uchar, at=Py_ssize_t, _=Py_ssize_t)
    cdef bint _read_first_line(self, Py_ssize_t first, Py_ssize_t end, Py_ssize_t run)
    @cython.locals(data=cython.p_const_uchar, at=Py_ssize_t)
    cdef void _read_property(self, Py_ssize_t first, Py_ssize_t end, Py_ssize_t indent)
    @cython.locals(byte=cython.uchar)
    cdef bint _is_fenced(self, Py_ssize_t first, Py_ssize_t end, Py_ssize_t run)
    cdef void _read_rule(self, unsigned char byte, Py_ssize_t run)
    cdef void _add_heading(self, Py_ssize_t first, Py_ssize_t end, Py_ssize_t top, Py_ssize_t level)
    cdef void _add_text(self, Py_ssize_t first, Py_ssize_t end, Py_ssize_t field)

cdef class Html(Outline):
    cdef bint wants_title
    cdef Py_ssize_t field, field_line
    cdef bytes awaited

    @cython.locals(data=cython.p_const_uchar, at=Py_ssize_t, start=Py_ssize_t)
    cdef void read_line(self, Py_ssize_t first, Py_ssize_t end, Py_ssize_t indent)
    @cython.locals(data=cython.p_const_uchar, closes=cython.bint)
    cdef Py_ssize_t _read_tag(self, Py_ssize_t at, Py_ssize_t end) except -1
    @cython.locals(data=cython.p_const_uchar, has_keywords=cython.bint, start=Py_ssize_t, stop=Py_ssize_t)
    cdef Py_ssize_t _read_meta(self, Py_ssize_t at, Py_ssize_t end) except -1
