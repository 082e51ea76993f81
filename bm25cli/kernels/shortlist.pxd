cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.packing cimport i64, u64
from bm25cli.kernels.postings cimport Cursor
from bm25cli.kernels.scorer cimport Formula, Scorer

@cython.final
cdef class Shortlist:
    cdef Scorer scorer
    cdef double[::1] gains, partials, bounds
    cdef int[::1] incoming, passages, duties, by_merit, sources, lookups
    cdef Py_ssize_t count, driver_cost, lookup_count
    cdef double floor, remaining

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
    cdef int gather(self, Py_ssize_t low, Py_ssize_t high, double floor) except -1
    @cython.locals(scorer=Scorer, index=Py_ssize_t, term=Py_ssize_t, at=Py_ssize_t, total=double)
    cdef Py_ssize_t _count_needless(self) except -1
    @cython.locals(found=Py_ssize_t, held=Py_ssize_t, first=Py_ssize_t, index=Py_ssize_t, new=Py_ssize_t, old=Py_ssize_t,
                   count=Py_ssize_t, passages=cython.p_int, incoming=cython.p_int, partials=cython.p_double,
                   gains=cython.p_double, takes_new=int, takes_old=int, partial=double)
    cdef int _merge(self, Py_ssize_t term, Py_ssize_t low, Py_ssize_t high, double least) except -1
    @cython.locals(scorer=Scorer, cursor=Cursor, is_scored=bint, count=Py_ssize_t, before=Py_ssize_t, index=Py_ssize_t,
                   passage=Py_ssize_t)
    cdef Py_ssize_t _read(self, Py_ssize_t term, Py_ssize_t low, Py_ssize_t high) except -1
    @cython.locals(scorer=Scorer, lookup=Py_ssize_t, later=Py_ssize_t, term=Py_ssize_t, cursor=Cursor, is_optional=bint,
                   is_scored=bint, is_there=bint, least=double, partial=double, kept=Py_ssize_t, index=Py_ssize_t,
                   passage=Py_ssize_t)
    cdef int narrow(self) except -1
