cimport cython
from bm25cli.kernels.batches cimport Batch
from bm25cli.kernels.characters cimport Place
from bm25cli.kernels.leaders cimport Timeline
from bm25cli.kernels.packing cimport i64
from bm25cli.kernels.shards cimport Scope, Shard

cpdef i64 grain_for(i64 span) noexcept

@cython.final
cdef class TimeCounts:
    cdef i64 earliest, latest, open_start
    cdef readonly i64 count, undated, first, last, grain
    cdef dict counts
    cdef i64[::1] open_counts

    cpdef int add(self, i64 time, int level) except -1
    @cython.locals(at=Place, scope=Scope, timeline=Timeline, shard=Shard, passage=i64, marks=i64, file=i64)
    cpdef void add_batch(self, Batch batch, list scopes, list timelines)
    cpdef dict by_grain(self)
    @cython.locals(level=int, factor=i64, finer=dict)
    cdef int _close_grain(self) except -1
