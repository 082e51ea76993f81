cimport cython
from bm25cli.kernels cimport outline, syntax
from bm25cli.kernels.definitions cimport Code

cdef class TypedCode(Code):
    cdef Py_ssize_t alias_indent

    cdef void read_head(self, Py_ssize_t first, Py_ssize_t keyword, Py_ssize_t at, Py_ssize_t end, int role)
    cdef void read_closing_brace(self, Py_ssize_t first, Py_ssize_t end)
    @cython.locals(data=cython.p_const_uchar, stop=Py_ssize_t, after=Py_ssize_t, opens=cython.bint)
    cdef bint _read_c_type(self, Py_ssize_t keyword, Py_ssize_t at, Py_ssize_t end, int role)
    @cython.locals(data=cython.p_const_uchar, at=Py_ssize_t, after=Py_ssize_t)
    cdef void _read_alias(self, Py_ssize_t first, Py_ssize_t end)
    @cython.locals(data=cython.p_const_uchar, at=Py_ssize_t, stop=Py_ssize_t, start=Py_ssize_t, after=Py_ssize_t)
    cdef void _read_declaration(self, Py_ssize_t first, Py_ssize_t end)
