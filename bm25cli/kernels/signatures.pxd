cimport cython
from libc.stdint cimport int64_t
from bm25cli.kernels cimport system

@cython.final
cdef class SignatureReader:
    cdef unsigned char[::1] folder_path
    cdef const unsigned char[::1] paths
    cdef const unsigned int[::1] starts
    cdef int64_t[::1] found
    cdef Py_ssize_t root_size
    cdef bint follow

    @cython.locals(index=Py_ssize_t, start=Py_ssize_t, stop=Py_ssize_t, state=cython.p_void)
    cpdef void read(self, Py_ssize_t first, Py_ssize_t end)
    @cython.locals(folder=int, folder_size=Py_ssize_t, index=Py_ssize_t, start=Py_ssize_t, stop=Py_ssize_t,
                   name=Py_ssize_t, differences=Py_ssize_t, at=Py_ssize_t)
    cdef void _read(self, Py_ssize_t first, Py_ssize_t end) noexcept nogil

@cython.locals(changed=list, index=Py_ssize_t, at=Py_ssize_t, differences=int64_t)
cpdef list differing(const int64_t[::1] known, const int64_t[::1] found, Py_ssize_t first, Py_ssize_t end)
