cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.packing cimport Longs, i64, u64
from bm25cli.kernels.postings cimport Cursor
from bm25cli.kernels.strategy cimport Strategy

@cython.final
cdef class Shortlist(Strategy):
    cdef double[::1] gains, partials, sums
    cdef int[::1] passages, found, slots, lengths
    cdef i64[::1] values
    cdef u64[::1] marks
    cdef unsigned char[::1] places
    cdef Py_ssize_t count

    cdef int retire(self) except -1
    @cython.locals(sources=Py_ssize_t, index=Py_ssize_t)
    cdef int gather(self, Py_ssize_t low, Py_ssize_t high, double floor, bint is_scored) except -1
    cdef inline int _read_values(self, Cursor cursor) except -1
    @cython.locals(gains=cython.p_double, found=cython.p_int, index=Py_ssize_t)
    cdef Py_ssize_t _weigh(self, Py_ssize_t term, Py_ssize_t count) except -1
    @cython.locals(cursor=Cursor, found=cython.p_int, values=Longs, count=Py_ssize_t, block=Py_ssize_t, size=Py_ssize_t,
                   first=Py_ssize_t, end=Py_ssize_t, index=Py_ssize_t)
    cdef Py_ssize_t _read(self, Py_ssize_t term, Py_ssize_t low, Py_ssize_t high) except -1
    @cython.locals(found=cython.p_int, gains=cython.p_double, sums=cython.p_double, marks=cython.p_ulonglong, one=u64,
                   source=Py_ssize_t, index=Py_ssize_t, at=Py_ssize_t, count=Py_ssize_t, word=u64)
    cdef Py_ssize_t _unite(self, Py_ssize_t sources, Py_ssize_t low, Py_ssize_t high) except -1
    cdef void _take(self, Py_ssize_t count, double least) noexcept
    cdef void keep(self, double least) noexcept
    @cython.locals(passages=cython.p_int, partials=cython.p_double, kept=Py_ssize_t, index=Py_ssize_t, score=double)
    cdef void _sieve(self, int* offered, double* scores, Py_ssize_t count, double least) noexcept
    @cython.locals(cursor=Cursor, passages=cython.p_int, found=cython.p_int, values=Longs, slots=cython.p_int, theirs=Longs,
                   total=Py_ssize_t, count=Py_ssize_t, index=Py_ssize_t, block=Py_ssize_t, last=i64, first=Py_ssize_t,
                   places=cython.p_uchar, place=Py_ssize_t, start=Py_ssize_t, each=Py_ssize_t)
    cdef Py_ssize_t _look_up(self, Py_ssize_t term) except -1
    @cython.locals(lookup=Py_ssize_t, later=Py_ssize_t, term=Py_ssize_t, least=double, count=Py_ssize_t, index=Py_ssize_t)
    cdef int narrow(self) except -1
