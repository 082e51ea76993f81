cimport cython
from bm25cli.kernels cimport outline, syntax
from bm25cli.kernels.cuts cimport Cuts
from bm25cli.kernels.outline cimport Outline
from bm25cli.kernels.syntax cimport Syntax

cdef class Code(Outline):
    cdef Syntax language
    cdef bytes closer
    cdef bint is_flat, in_macro
    cdef Py_ssize_t last_line, signature_end
    cdef Py_ssize_t lead, decorator_indent, body_indent, group_indent, member_indent, indent, defined_to

    @cython.locals(follows=cython.bint)
    cdef void read_line(self, Py_ssize_t first, Py_ssize_t end, Py_ssize_t indent)
    @cython.locals(data=cython.p_const_uchar, language=Syntax, at=Py_ssize_t)
    cdef bint _read_punctuated(self, Py_ssize_t first, Py_ssize_t end)
    @cython.locals(data=cython.p_const_uchar, language=Syntax, byte=cython.uchar, closing=cython.uchar)
    cdef void _skip_quoted(self, Py_ssize_t at, Py_ssize_t end) noexcept
    @cython.locals(data=cython.p_const_uchar, byte=cython.uchar, last=cython.uchar)
    cdef void _read_code(self, Py_ssize_t first, Py_ssize_t end)
    @cython.locals(end=Py_ssize_t)
    cdef void _read_member(self, Py_ssize_t first)
    @cython.locals(data=cython.p_const_uchar, language=Syntax, role=int, found=int, at=Py_ssize_t, keyword=Py_ssize_t,
                   stop=Py_ssize_t, after=Py_ssize_t)
    cdef void _read_definition(self, Py_ssize_t first, Py_ssize_t end)
    @cython.locals(data=cython.p_const_uchar, after=Py_ssize_t)
    cdef Py_ssize_t _skip_keyword(self, Py_ssize_t at, Py_ssize_t end, int role) noexcept
    @cython.locals(data=cython.p_const_uchar, stop=Py_ssize_t, after=Py_ssize_t, value=Py_ssize_t)
    cdef bint read_name(self, Py_ssize_t at, Py_ssize_t end, int role)
    @cython.locals(stop=Py_ssize_t)
    cdef Py_ssize_t _name_end(self, Py_ssize_t at) noexcept
    cdef bint is_global(self, Py_ssize_t start, Py_ssize_t end) noexcept
    cdef void open_group(self) noexcept
    @cython.locals(data=cython.p_const_uchar, start=Py_ssize_t, stop=Py_ssize_t, at=Py_ssize_t, initial=Py_ssize_t,
                   is_value=cython.bint)
    cdef void _read_bare_name(self, Py_ssize_t first, Py_ssize_t end)
    @cython.locals(data=cython.p_const_uchar, stop=Py_ssize_t, after=Py_ssize_t)
    cdef void _read_annotated(self, Py_ssize_t at, Py_ssize_t end)
    cdef bint has_body(self, Py_ssize_t at) noexcept
    cdef bint _is_function_value(self, Py_ssize_t at) noexcept
    @cython.locals(top=Py_ssize_t)
    cdef void define(self, Py_ssize_t start, Py_ssize_t end, int role)
    cdef void read_head(self, Py_ssize_t first, Py_ssize_t keyword, Py_ssize_t at, Py_ssize_t end, int role)
    cdef void read_closing_brace(self, Py_ssize_t first, Py_ssize_t end)
