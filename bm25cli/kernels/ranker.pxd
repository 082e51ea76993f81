cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.leaders cimport Leaders, Timeline, in_units
from bm25cli.kernels.packing cimport i64, u64
from bm25cli.kernels.postings cimport Cursor
from bm25cli.kernels.scorer cimport Formula, Scorer
from bm25cli.kernels.shards cimport Scope, Segment, Shard

cdef double _ROUNDING

@cython.final
cdef class Target:
    cdef Scope scope
    cdef const unsigned char[::1] allowed, classes
    cdef bint has_classes, has_timeline, is_narrowed
    cdef Timeline timeline
    cdef list named
    cdef double[::1] path_bounds
    cdef double highest_path

@cython.final
cdef class Ranker:
    cdef Scorer scorer
    cdef list targets
    cdef Target target
    cdef Shard shard
    cdef Leaders leaders
    cdef double[::1] factors, sums, bounds
    cdef u64[::1] marked
    cdef i64[::1] lists
    cdef double highest_factor, window_path, window_factor
    cdef readonly i64 since, until, level
    cdef i64 threshold, threshold_time, window_newest
    cdef Py_ssize_t order, target_number, shard_number, driver_cost, lookups
    cdef bint filters_time, is_bounded

    cpdef void set_filter(self, i64 since, i64 until, i64 level)
    @cython.locals(number=Py_ssize_t, shard_number=Py_ssize_t, window=Py_ssize_t)
    cpdef Leaders collect(self, Py_ssize_t wanted, tuple after)
    cpdef tuple candidate_at(self, Py_ssize_t target, Py_ssize_t shard, Py_ssize_t passage)
    @cython.locals(target=Target)
    cdef int _enter_target(self, Py_ssize_t number) except -1
    cdef int _enter_shard(self, Py_ssize_t number) except -1
    @cython.locals(scorer=Scorer, finding=Py_ssize_t, required=Py_ssize_t, clause=Py_ssize_t, role=i64, cost=Py_ssize_t, term=Py_ssize_t)
    cdef bint _choose_drivers(self) except -1
    @cython.locals(scorer=Scorer, at=Py_ssize_t, cheapest=Py_ssize_t, best_whole=Py_ssize_t, best_part=Py_ssize_t,
                   whole=Py_ssize_t, rarest=Py_ssize_t, part=Py_ssize_t, cost=Py_ssize_t, _=i64)
    cdef Py_ssize_t _drive(self, Py_ssize_t clause, bint mark) except -1
    @cython.locals(units=i64)
    cdef inline bint _loses(self, double bound, i64 newest) noexcept
    @cython.locals(scorer=Scorer, total=double, term=Py_ssize_t, surveyed=bint, word=Py_ssize_t, bits=u64, one=u64,
                   slot=Py_ssize_t, partial=double)
    cdef int _rank_window(self, Py_ssize_t low, Py_ssize_t high) except -1
    @cython.locals(term=Py_ssize_t, cursor=Cursor)
    cdef bint _has_driver(self, Py_ssize_t low, Py_ssize_t high) except -1
    @cython.locals(scorer=Scorer, formula=Formula, segment=Segment, cursor=Cursor, best=double, index=Py_ssize_t,
                   block=Py_ssize_t, value=i64, count=i64, tf=double, field=Py_ssize_t)
    cdef double _bound(self, Py_ssize_t term, Py_ssize_t low, Py_ssize_t high) except -1
    @cython.locals(segment=Segment, target=Target, is_open=bint, extent=Py_ssize_t, file=Py_ssize_t, oldest=i64, newest=i64, kind=i64)
    cdef bint _survey(self, Py_ssize_t low, Py_ssize_t high) except -1
    @cython.locals(scorer=Scorer, terms=Py_ssize_t, slot=Py_ssize_t, one=u64, needless=Py_ssize_t, cost=Py_ssize_t,
                   index=Py_ssize_t, by_drivers=bint, term=Py_ssize_t)
    cdef int _bring_candidates(self, Py_ssize_t low, Py_ssize_t high) except -1
    @cython.locals(scorer=Scorer, terms=Py_ssize_t, index=Py_ssize_t, term=Py_ssize_t, at=Py_ssize_t, total=double)
    cdef Py_ssize_t _count_needless(self) except -1
    @cython.locals(scorer=Scorer, cursor=Cursor, worth=double, one=u64, block=Py_ssize_t, end=Py_ssize_t, index=Py_ssize_t, passage=Py_ssize_t)
    cdef int _accumulate(self, Py_ssize_t term, Py_ssize_t low, Py_ssize_t high) except -1
    @cython.locals(scorer=Scorer, file=Py_ssize_t, time=i64, factor=double, index=Py_ssize_t, term=Py_ssize_t, value=i64, score=double)
    cdef int _consider(self, Py_ssize_t passage, double partial, bint is_asked_for) except -1
    cdef inline double _factor_of(self, Py_ssize_t file) noexcept
    @cython.locals(segment=Segment)
    cdef i64 _time_of(self, Py_ssize_t passage, Py_ssize_t file) except? -1
    @cython.locals(segment=Segment, leaders=Leaders, units=i64)
    cdef int _offer(self, Py_ssize_t passage, Py_ssize_t file, double score, i64 time) except -1
    @cython.locals(target=Target, file=Py_ssize_t, shard_number=Py_ssize_t, extent=Py_ssize_t, segment=Segment,
                   passage=Py_ssize_t, score=double, openings=set)
    cdef int _rank_named(self) except -1
