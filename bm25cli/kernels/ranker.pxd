cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.leaders cimport Leaders, in_units
from bm25cli.kernels.packing cimport i64, u64
from bm25cli.kernels.scorer cimport Scorer
from bm25cli.kernels.shards cimport Segment, Shard
from bm25cli.kernels.target cimport Target
from bm25cli.kernels.shortlist cimport Shortlist
from bm25cli.kernels.sieve cimport PassageReader, Sieve

cdef double _ROUNDING

@cython.final
cdef class Ranker:
    cdef Scorer scorer
    cdef Shortlist shortlist
    cdef Sieve sieve
    cdef list targets, readers
    cdef Target target
    cdef Shard shard
    cdef Leaders leaders, lone
    cdef double[::1] factors
    cdef double highest_factor
    cdef readonly i64 since, until, level
    cdef i64 threshold, threshold_time
    cdef Py_ssize_t order, window, target_number, shard_number
    cdef bint filters_time

    cpdef void set_filter(self, i64 since, i64 until, i64 level)
    @cython.locals(shortlist=Shortlist, lead=Py_ssize_t, number=Py_ssize_t)
    cpdef Leaders collect(self, Py_ssize_t wanted, tuple after)
    @cython.locals(scorer=Scorer, best=Py_ssize_t, left=Py_ssize_t, term=Py_ssize_t)
    cdef Py_ssize_t _lead(self) noexcept
    @cython.locals(scorer=Scorer, ceiling=double, term=Py_ssize_t, number=Py_ssize_t, shard_number=Py_ssize_t,
                   low=Py_ssize_t, high=Py_ssize_t)
    cdef int _rank_round(self) except -1
    cdef bint _is_in_round(self) noexcept
    cpdef tuple candidate_at(self, Py_ssize_t target, Py_ssize_t shard, Py_ssize_t passage)
    @cython.locals(target=Target)
    cdef int _enter_target(self, Py_ssize_t number) except -1
    cdef int _enter_shard(self, Py_ssize_t number) except -1
    cdef inline double _floor(self, double factor, i64 newest) noexcept
    @cython.locals(shortlist=Shortlist, bound=double, target=Target, floor=double, passages=cython.p_int,
                   records=Py_ssize_t, by_time=bint, is_uneven=bint, is_scored=bint, index=Py_ssize_t)
    cdef int _rank_window(self, Py_ssize_t low, Py_ssize_t high) except -1
    @cython.locals(shortlist=Shortlist, kept=Py_ssize_t, index=Py_ssize_t, passage=Py_ssize_t)
    cdef int _filter(self) except -1
    @cython.locals(segment=Segment, file=Py_ssize_t)
    cdef inline Py_ssize_t _file_of(self, Py_ssize_t passage) except -2
    @cython.locals(scorer=Scorer, file=Py_ssize_t, time=i64, factor=double, floor=double, score=double)
    cdef int _consider(self, Py_ssize_t passage, double bound, bint is_asked_for) except -1
    @cython.locals(scorer=Scorer, reader=PassageReader, size=Py_ssize_t, is_lowered=bint, is_doubtful=bint, clause=Py_ssize_t)
    cdef double _sift(self, Py_ssize_t passage, Py_ssize_t file, double score) except? -2
    @cython.locals(segment=Segment)
    cdef bint _opens_file(self, Py_ssize_t passage) except -1
    cdef inline double _factor_of(self, Py_ssize_t file) noexcept
    @cython.locals(segment=Segment, leaders=Leaders, units=i64)
    cdef int _offer(self, Py_ssize_t passage, Py_ssize_t file, double score, i64 time) except -1
    @cython.locals(target=Target, file=Py_ssize_t, shard_number=Py_ssize_t, extent=Py_ssize_t, passage=Py_ssize_t,
                   score=double, openings=set)
    cdef int _rank_named(self) except -1
