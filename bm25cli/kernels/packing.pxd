cimport cython
from libc.stdint cimport int64_t
from bm25cli.kernels cimport system

ctypedef unsigned long long u64
ctypedef unsigned int u32
ctypedef unsigned char u8
ctypedef int64_t i64
ctypedef i64* Longs

@cython.final
cdef class Output:
    cdef unsigned char[::1] data
    cdef public Py_ssize_t size

    cdef inline int reserve(self, Py_ssize_t count) except -1
    cdef int _grow(self, Py_ssize_t count) except -1
    cdef inline void put(self, u64 number, Py_ssize_t width) noexcept
    cdef inline void put_varint(self, u64 number) noexcept
    @cython.locals(data=cython.p_uchar, source=cython.p_ulonglong, mask=u64, pending=u64, at=Py_ssize_t, bits=int, index=Py_ssize_t)
    cdef void put_bits(self, u64[::1] numbers, Py_ssize_t count, int width) noexcept
    @cython.locals(at=Py_ssize_t)
    cdef int put_output(self, Output other) except -1

@cython.final
cdef class Pages:
    cdef const unsigned char[::1] data
    cdef unsigned char[::1] checked
    cdef readonly object view, name
    cdef object checksums
    cdef readonly Py_ssize_t size
    cdef Py_ssize_t after

    @cython.locals(page=Py_ssize_t)
    cpdef int need(self, Py_ssize_t start, Py_ssize_t count) except -1
    @cython.locals(start=Py_ssize_t)
    cdef int _check(self, Py_ssize_t page) except -1
    cpdef int fail(self) except -1
    @cython.locals(mask=u64)
    cdef inline i64 number(self, Py_ssize_t at, int width) noexcept
    @cython.locals(number=i64, shift=int, byte=i64)
    cdef inline i64 varint(self, Py_ssize_t at) noexcept

@cython.final
cdef class ColumnWriter:
    cdef Output headers, bits
    cdef u64[::1] block
    cdef bint is_all_zero
    cdef readonly Py_ssize_t count

    cpdef int add(self, u64 number) except -1
    @cython.locals(least=u64, slope=u64, spread=u64, index=Py_ssize_t, width=int)
    cdef void _write_block(self, Py_ssize_t count)

@cython.final
cdef class Column:
    cdef Pages pages
    cdef readonly Py_ssize_t count
    cdef Py_ssize_t start, block, bits, width
    cdef i64 least, slope
    cdef u64 mask
    cdef bint is_all_zero

    @cython.locals(bit=Py_ssize_t, height=i64)
    cpdef inline i64 get(self, Py_ssize_t index) except -1
    @cython.locals(pages=Pages, header=Py_ssize_t, block=Py_ssize_t)
    cdef int _enter(self, Py_ssize_t index) except -1
    @cython.locals(total=i64, index=Py_ssize_t)
    cpdef i64 total(self, Py_ssize_t first, Py_ssize_t end) except? -1
