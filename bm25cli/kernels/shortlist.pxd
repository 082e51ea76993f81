cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.packing cimport Longs, i64, u64
from bm25cli.kernels.postings cimport Cursor
from bm25cli.kernels.scorer cimport Formula, Scorer

@cython.final
cdef class Shortlist:
    cdef Scorer scorer
    cdef double[::1] gains, partials, bounds, sums
    cdef int[::1] passages, found, slots, lengths, duties, by_merit, sources, lookups
    cdef i64[::1] values
    cdef u64[::1] marks
    cdef unsigned char[::1] places
    cdef Py_ssize_t count, room, driver_cost, lookup_count, lead, spent
    cdef double floor, remaining
    cdef bint is_scored

    cdef int serve(self, Scorer scorer) except -1
    cdef int retire(self) except -1
    cdef inline Py_ssize_t _length(self, Py_ssize_t term) except -1
    @cython.locals(scorer=Scorer, finding=Py_ssize_t, finders=Py_ssize_t, required=Py_ssize_t, clause=Py_ssize_t, role=i64,
                   cost=Py_ssize_t, term=Py_ssize_t, duties=int)
    cdef bint choose_drivers(self) except -1
    @cython.locals(scorer=Scorer, at=Py_ssize_t, cheapest=Py_ssize_t, best_whole=Py_ssize_t, best_part=Py_ssize_t,
                   whole=Py_ssize_t, wholes=Py_ssize_t, rarest=Py_ssize_t, part=Py_ssize_t, _=i64)
    cdef Py_ssize_t _cheapest_group(self, Py_ssize_t clause, int duties) except -1
    @cython.locals(term=Py_ssize_t, cursor=Cursor)
    cdef bint may_have_hits(self, Py_ssize_t low, Py_ssize_t high) except -1
    @cython.locals(total=double, term=Py_ssize_t)
    cdef double bound(self, Py_ssize_t low, Py_ssize_t high) except -1
    @cython.locals(scorer=Scorer, formula=Formula, cursor=Cursor, best=double, index=Py_ssize_t, block=Py_ssize_t,
                   value=i64, count=i64, tf=double, field=Py_ssize_t)
    cdef double _highest_tf(self, Py_ssize_t term, Py_ssize_t low, Py_ssize_t high) except -1
    @cython.locals(scorer=Scorer, needless=Py_ssize_t, cost=Py_ssize_t, index=Py_ssize_t, by_drivers=bint,
                   sources=Py_ssize_t, term=Py_ssize_t)
    cdef int gather(self, Py_ssize_t low, Py_ssize_t high, double floor, bint is_scored) except -1
    cdef inline bint _counts(self, Py_ssize_t term) noexcept
    @cython.locals(scorer=Scorer, index=Py_ssize_t, term=Py_ssize_t, at=Py_ssize_t, total=double)
    cdef Py_ssize_t _count_needless(self) except -1
    cdef inline int _read_values(self, Cursor cursor) except -1
    @cython.locals(gains=cython.p_double, found=cython.p_int, index=Py_ssize_t)
    cdef Py_ssize_t _weigh(self, Py_ssize_t term, Py_ssize_t count) except -1
    @cython.locals(cursor=Cursor, found=cython.p_int, values=Longs, count=Py_ssize_t, block=Py_ssize_t, size=Py_ssize_t,
                   first=Py_ssize_t, end=Py_ssize_t, index=Py_ssize_t)
    cdef Py_ssize_t _read(self, Py_ssize_t term, Py_ssize_t low, Py_ssize_t high) except -1
    @cython.locals(found=cython.p_int, gains=cython.p_double, sums=cython.p_double, marks=cython.p_ulonglong, one=u64,
                   source=Py_ssize_t, index=Py_ssize_t, at=Py_ssize_t, count=Py_ssize_t, word=u64)
    cdef Py_ssize_t _unite(self, Py_ssize_t sources, Py_ssize_t low, Py_ssize_t high) except -1
    @cython.locals(passages=cython.p_int, partials=cython.p_double, found=cython.p_int, gains=cython.p_double,
                   kept=Py_ssize_t, index=Py_ssize_t)
    cdef void _take(self, Py_ssize_t count, double least) noexcept
    @cython.locals(cursor=Cursor, passages=cython.p_int, found=cython.p_int, values=Longs, slots=cython.p_int, theirs=Longs,
                   total=Py_ssize_t, count=Py_ssize_t, index=Py_ssize_t, block=Py_ssize_t, last=i64, first=Py_ssize_t,
                   places=cython.p_uchar, place=Py_ssize_t, start=Py_ssize_t, each=Py_ssize_t)
    cdef Py_ssize_t _look_up(self, Py_ssize_t term) except -1
    @cython.locals(lookup=Py_ssize_t, later=Py_ssize_t, term=Py_ssize_t, least=double, count=Py_ssize_t, index=Py_ssize_t,
                   passages=cython.p_int, partials=cython.p_double, partial=double, kept=Py_ssize_t)
    cdef int narrow(self) except -1
