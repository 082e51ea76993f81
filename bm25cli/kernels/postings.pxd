cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.packing cimport Longs, Pages, i64, u64
from bm25cli.kernels.golomb cimport RunReader

@cython.locals(total=i64, shift=int)
cpdef i64 add_values(i64 first, i64 second) noexcept

@cython.final
cdef class Cursor:
    cdef Pages pages
    cdef RunReader runs
    cdef readonly i64[::1] passages, values
    cdef readonly Py_ssize_t count, blocks
    cdef Py_ssize_t limit, block, size, index, skips, floor, next_run, runs_end, decoded
    cdef bint is_blocked

    cpdef void close(self) noexcept
    @cython.locals(ahead=Py_ssize_t)
    cpdef Py_ssize_t open(self, Pages pages, Py_ssize_t at, Py_ssize_t count, Py_ssize_t limit) except -1
    cdef Py_ssize_t hold(self, Py_ssize_t count) noexcept
    @cython.locals(passages=Longs, index=Py_ssize_t)
    cdef inline void _pad(self, Py_ssize_t size) noexcept
    cdef inline i64 last_of(self, Py_ssize_t block) noexcept
    @cython.locals(size=Py_ssize_t)
    cdef inline Py_ssize_t _end_of(self, Py_ssize_t block) noexcept
    @cython.locals(counts=i64)
    cdef inline i64 highest_of(self, Py_ssize_t block) noexcept
    cdef inline double spacing_of(self, Py_ssize_t block) noexcept
    @cython.locals(low=Py_ssize_t, high=Py_ssize_t, middle=Py_ssize_t)
    cdef Py_ssize_t block_for(self, i64 passage) noexcept
    @cython.locals(size=Py_ssize_t)
    cpdef Py_ssize_t enter(self, Py_ssize_t block) except -1
    cdef int read_counts(self) except -1
    cpdef int read_values(self) except -1
    @cython.locals(index=Py_ssize_t, shift=int, passages=Longs)
    cdef inline Py_ssize_t place_of(self, i64 passage) noexcept
    @cython.locals(block=Py_ssize_t)
    cpdef Py_ssize_t rank(self, i64 passage) except -1
    cpdef i64 find(self, i64 passage) except -1
    @cython.locals(total=i64, block=Py_ssize_t, size=Py_ssize_t, index=Py_ssize_t)
    cpdef i64 total(self, i64 first, i64 end) except -1
    @cython.locals(block=Py_ssize_t, size=Py_ssize_t, index=Py_ssize_t)
    cpdef void add_to(self, unsigned int[::1] values)
