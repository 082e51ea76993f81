cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.packing cimport Pages, i64, u64

ctypedef i64* Longs

@cython.locals(total=i64, shift=int)
cpdef i64 add_values(i64 first, i64 second) noexcept
cpdef int key_bytes(int bucket_bits) noexcept
@cython.locals(one=u64)
cdef i64 _packed_number(const unsigned char* data, Py_ssize_t at, Py_ssize_t index, Py_ssize_t width) noexcept

@cython.final
cdef class Dictionary:
    cdef readonly Pages pages
    cdef Py_ssize_t buckets, entries
    cdef int bucket_bits

    @cython.locals(pages=Pages, bucket=i64, key=i64, width=int, at=Py_ssize_t, end=Py_ssize_t, found=i64, head=i64)
    cpdef Py_ssize_t locate(self, i64 term) except -2

@cython.final
cdef class Cursor:
    cdef Pages pages
    cdef readonly i64[::1] passages, values
    cdef i64[::1] numbers
    cdef readonly Py_ssize_t count, blocks
    cdef Py_ssize_t limit, block, size, index, skips, end, values_at, floor
    cdef Py_ssize_t picks, width, patches, patch_width, lows_at, indexes_at
    cdef bint is_blocked, has_values

    cpdef void close(self) noexcept
    @cython.locals(head=i64, count=Py_ssize_t)
    cpdef Py_ssize_t open(self, Pages pages, Py_ssize_t at, Py_ssize_t limit) except -1
    @cython.locals(pages=Pages, passage=i64, count=Py_ssize_t, code=i64)
    cdef int _read_short(self, Py_ssize_t at, Py_ssize_t end) except -1
    cdef int _hold(self, Py_ssize_t count) except -1
    cdef inline i64 last_of(self, Py_ssize_t block) noexcept
    cdef inline i64 highest_of(self, Py_ssize_t block) noexcept
    cdef inline double spacing_of(self, Py_ssize_t block) noexcept
    @cython.locals(low=Py_ssize_t, high=Py_ssize_t, middle=Py_ssize_t)
    cdef Py_ssize_t block_for(self, i64 passage) noexcept
    @cython.locals(pages=Pages, size=Py_ssize_t, body=Py_ssize_t, start=Py_ssize_t, passage=i64, index=Py_ssize_t)
    cpdef Py_ssize_t enter(self, Py_ssize_t block) except -1
    @cython.locals(size=Py_ssize_t, at=Py_ssize_t, index=Py_ssize_t)
    cpdef int read_values(self) except -1
    @cython.locals(data=cython.p_const_uchar, is_patched=int, after=Py_ssize_t)
    cdef Py_ssize_t _locate_numbers(self, Py_ssize_t at, Py_ssize_t count) except -1
    @cython.locals(data=cython.p_const_uchar, numbers=Longs, width=Py_ssize_t, patches=Py_ssize_t, patch_width=Py_ssize_t,
                   after=Py_ssize_t, mask=u64, word=u64, step=int, index=Py_ssize_t)
    cdef Py_ssize_t _read_numbers(self, Py_ssize_t at, Py_ssize_t count) except -1
    @cython.locals(data=cython.p_const_uchar, number=i64, patch=Py_ssize_t)
    cdef i64 value(self) except -1
    @cython.locals(block=Py_ssize_t, index=Py_ssize_t, left=Py_ssize_t, half=Py_ssize_t, passages=Longs)
    cpdef Py_ssize_t rank(self, i64 passage) except -1
    cpdef i64 find(self, i64 passage) except -1
    @cython.locals(total=i64, block=Py_ssize_t, size=Py_ssize_t, index=Py_ssize_t)
    cpdef i64 total(self, i64 first, i64 end) except -1
    @cython.locals(block=Py_ssize_t, size=Py_ssize_t, index=Py_ssize_t)
    cpdef void add_to(self, unsigned int[::1] values)
