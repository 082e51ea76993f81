cimport cython
from bm25cli.kernels.packing cimport i64
from bm25cli.kernels.postings cimport Cursor
from bm25cli.kernels.scorer cimport Formula, Scorer

cdef class Strategy:
    cdef Scorer scorer
    cdef double[::1] bounds
    cdef int[::1] duties, by_merit, sources, lookups
    cdef Py_ssize_t room, driver_cost, lookup_count, lead, spent
    cdef double floor, remaining
    cdef bint is_scored

    cdef int serve(self, Scorer scorer) except -1
    @cython.final
    cdef inline Py_ssize_t length(self, Py_ssize_t term) except -1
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
    cdef Py_ssize_t plan(self, double floor, bint is_scored) except -1
    @cython.final
    cdef inline bint counts(self, Py_ssize_t term) noexcept
    @cython.locals(scorer=Scorer, index=Py_ssize_t, term=Py_ssize_t, at=Py_ssize_t, total=double)
    cdef Py_ssize_t _count_needless(self) except -1
