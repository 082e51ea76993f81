cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.characters cimport Text

cdef bint is_run_byte(int byte) noexcept

@cython.final
cdef class Masker:
    cdef unsigned char[::1] out

    @cython.locals(data=Text, end=Py_ssize_t, at=Py_ssize_t, size=Py_ssize_t, list_end=Py_ssize_t, stop=Py_ssize_t,
                   last=Py_ssize_t, byte=int)
    cpdef bytes mask(self, bytes message)

@cython.locals(slashes=Py_ssize_t, hex_letters=Py_ssize_t, at=Py_ssize_t, byte=int)
cdef bint is_variable(Text data, Py_ssize_t start, Py_ssize_t end) noexcept
