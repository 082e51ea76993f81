cimport cython
from bm25cli.kernels.batches cimport Batch
from bm25cli.kernels.characters cimport Place, Text
from bm25cli.kernels.leaders cimport Timeline
from bm25cli.kernels.masking cimport Masker
from bm25cli.kernels.packing cimport i64
from bm25cli.kernels.records cimport RecordCutter
from bm25cli.kernels.shards cimport Segment
from bm25cli.kernels.stamps cimport Reading

@cython.final
cdef class Tally:
    cdef readonly i64 count, first, last
    cdef public i64 units
    cdef public object best
    cdef i64 time
    cdef Place best_at

    cpdef bint add(self, i64 time, i64 units) noexcept

@cython.final
cdef class Tallier:
    cdef object choose
    cdef Masker masker
    cdef dict chosen
    cdef Place most_bytes, chosen_bytes

    @cython.locals(data=Text, end=Place, shape_size=Place, signature=bytes, tally=Tally)
    cpdef Tally tally_of(self, bytes record, int level, Place stamp_start, Place stamp_stop)
    @cython.locals(start=Place, stop=Place, after=Place)
    cdef void _put_exceptions(self, Text data, Place at, Place size) noexcept
    @cython.locals(reading=Reading, missing=Place, improved=list, at=Place, record=bytes,
                   passage=i64, marks=i64, tally=Tally, time=i64)
    cpdef Place add_records(self, Batch batch, Place first, list texts, RecordCutter cutter, Segment segment,
                            Timeline timeline, Place file) except -1
