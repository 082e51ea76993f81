cimport cython
from bm25cli.kernels.cuts cimport Cuts

cdef int CHINESE_BIT, LENGTH_SHIFT
cdef long long ANY_LENGTH

@cython.locals(data='const unsigned char*', size=Py_ssize_t, one=cython.longlong, anything=cython.longlong,
               letters=cython.longlong, longest=cython.longlong, length=cython.longlong, span=Py_ssize_t,
               start=Py_ssize_t, end=Py_ssize_t)
cpdef long long summarise(bytes text, Cuts cuts) except -1
cdef bint _is_chinese(const unsigned char* data, Py_ssize_t at, Py_ssize_t size) noexcept
@cython.locals(missing=Py_ssize_t, byte=cython.uchar)
cpdef bint may_hide(long long summary, bytes spelling) except -1
