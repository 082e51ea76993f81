cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.packing cimport Pages, i64

@cython.final
cdef class Stretches:
    cdef int descriptor
    cdef Py_ssize_t file, root_size, paths, starts
    cdef readonly Py_ssize_t count, size
    cdef unsigned char[::1] path, text
    cdef const unsigned char[::1] table
    cdef i64[::1] rows, signature
    cdef Pages pages

    cpdef void clear(self) noexcept
    @cython.locals(pages=Pages, start=Py_ssize_t, end=Py_ssize_t, row=Py_ssize_t)
    cdef int add(self, Py_ssize_t file, i64 offset, i64 size, Py_ssize_t passage, Py_ssize_t job) except -1
    cdef int reserve(self, Py_ssize_t size) except -1
    @cython.locals(size=Py_ssize_t, count=Py_ssize_t)
    cdef Py_ssize_t fetch(self, Py_ssize_t row, Py_ssize_t at, Py_ssize_t extra) noexcept nogil
    @cython.locals(start=Py_ssize_t, size=Py_ssize_t, at=Py_ssize_t)
    cdef void _open(self, Py_ssize_t row) noexcept nogil
    cpdef void close(self) noexcept
    @cython.locals(row=Py_ssize_t, state=cython.p_void, size=Py_ssize_t)
    cpdef bytes joined(self, const i64[::1] signatures)
    @cython.locals(at=Py_ssize_t, is_plain=bint, index=Py_ssize_t, row=Py_ssize_t, count=Py_ssize_t)
    cdef Py_ssize_t _join(self, const i64[::1] signatures) noexcept nogil
    @cython.locals(item=Py_ssize_t, known=i64)
    cdef bint _is_plain(self, const i64[::1] signatures, Py_ssize_t spare) noexcept nogil
    @cython.locals(jobs=list, row=Py_ssize_t)
    cpdef list left_out(self)
    @cython.locals(found=list, taken=Py_ssize_t, row=Py_ssize_t, start=i64, end=i64, first=Py_ssize_t, job=i64, passage=i64)
    cpdef list share_out(self, list spans)
