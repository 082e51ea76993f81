cimport cython
from bm25cli.kernels cimport system

@cython.locals(text='const unsigned char*', wanted='const unsigned char*', last=Py_ssize_t, middle=Py_ssize_t,
               head=cython.uchar, core=cython.uchar, tail=cython.uchar, seen=cython.uchar, allowance=Py_ssize_t,
               step=Py_ssize_t, same=Py_ssize_t)
cpdef Py_ssize_t find_bytes(bytes data, bytes needle, Py_ssize_t at) except -2
@cython.locals(text='const unsigned char*', count=Py_ssize_t, tally=cython.uchar, step=Py_ssize_t)
cpdef Py_ssize_t count_line_ends(bytes data, Py_ssize_t start, Py_ssize_t end) except -1
@cython.locals(text='const unsigned char*', size=Py_ssize_t, state=cython.p_void, known=Py_ssize_t, probe=Py_ssize_t,
               start=Py_ssize_t)
cpdef Py_ssize_t find_run(bytes data, const unsigned char[::1] members, Py_ssize_t length, Py_ssize_t at) except -2
