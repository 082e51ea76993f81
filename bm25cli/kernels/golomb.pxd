cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.packing cimport Longs, Output, Pages, i64, u8, u64

cdef u64 _BELOW_128

@cython.locals(tables=cython.p_const_uchar, start=Py_ssize_t, word=u64, step=Py_ssize_t, width=Py_ssize_t, mask=u64, number=i64)
cdef void _read_digits(const unsigned char* data, Py_ssize_t at, unsigned char* widths, Py_ssize_t first, i64* into,
                       Py_ssize_t count, Py_ssize_t stride, i64 bias, i64 total, bint is_summed) noexcept

@cython.final
cdef class RunWriter:
    cdef Output output, digits
    cdef u64 pending
    cdef Py_ssize_t bits
    cdef i64[::1] places

    @cython.locals(output=Output)
    cdef inline int put(self, u64 number, Py_ssize_t width) except -1
    cdef int end(self) except -1
    @cython.locals(width=int)
    cdef int put_code(self, i64 number, int order) except -1
    @cython.locals(data=cython.p_uchar, digits=cython.p_uchar, one=u64, at=Py_ssize_t, pending=u64, bits=Py_ssize_t,
                   digits_at=Py_ssize_t, digits_pending=u64, digits_bits=Py_ssize_t, index=Py_ssize_t, number=u64,
                   width=Py_ssize_t)
    cdef int put_codes(self, i64* numbers, Py_ssize_t count, Py_ssize_t order) except -1
    @cython.locals(others=Py_ssize_t, index=Py_ssize_t, places=Longs)
    cdef int put_run(self, i64* numbers, Py_ssize_t count) except -1
    @cython.locals(length=int, index=Py_ssize_t, samples=int, order=int)
    cdef int _put_dense(self, i64* numbers, Py_ssize_t count) except -1

@cython.final
cdef class RunReader:
    cdef Pages pages
    cdef Py_ssize_t room, at, end, widest
    cdef unsigned char[::1] ones
    cdef i64[::1] sparse, spare

    cdef int make_room(self, Py_ssize_t count) except -1
    cdef inline int start(self, Pages pages, Py_ssize_t start, Py_ssize_t end) except -1
    cdef inline void resume(self, Pages pages, Py_ssize_t at, Py_ssize_t end) noexcept
    cdef inline int skip(self, Py_ssize_t bits) except -1
    @cython.locals(one=u64, number=i64)
    cdef inline i64 number(self, Py_ssize_t width) except -1
    @cython.locals(extra=int)
    cdef i64 code(self, int order) except -1
    @cython.locals(data=cython.p_const_uchar, ones=cython.p_uchar, at=Py_ssize_t, found=Py_ssize_t, offsets=u64, word=u64,
                   tables=cython.p_const_uchar, _=int, first=Py_ssize_t, digits=cython.uint, widest=u8, width=u8, index=Py_ssize_t)
    cdef Py_ssize_t _read_widths(self, Py_ssize_t count, int order) except -1
    @cython.locals(at=Py_ssize_t, data=cython.p_const_uchar, ones=cython.p_uchar, first=Py_ssize_t, bias=i64)
    cdef int read_codes(self, i64* into, Py_ssize_t count, int order, i64 before, bint is_summed) except -1
    @cython.locals(order=int, index=Py_ssize_t)
    cdef int read_run(self, i64* into, Py_ssize_t count, i64 before, bint is_summed) except -1
    @cython.locals(order=int, numbers=Longs, index=Py_ssize_t)
    cdef int add_run(self, i64* into, Py_ssize_t count, int shift) except -1
    @cython.locals(numbers=Longs, others=Py_ssize_t, index=Py_ssize_t)
    cdef int _add_sparse(self, i64* into, Py_ssize_t count, int shift) except -1
