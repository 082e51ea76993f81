cimport cython
from bm25cli.kernels.characters cimport Place
from bm25cli.kernels.leaders cimport Leaders
from bm25cli.kernels.packing cimport i64
from bm25cli.kernels.shards cimport Segment
from bm25cli.kernels.sieve cimport PassageReader

@cython.final
cdef class Batch:
    cdef Leaders leaders
    cdef readonly Place count
    cdef readonly object last

    @cython.locals(at=Place)
    cdef void _line_up(self) noexcept
    cpdef inline i64 number_of(self, Place at, Place place) noexcept
    cpdef tuple candidate(self, Place at)
    @cython.locals(at=Place, place=Place)
    cpdef void keep_only(self, list candidates)
    @cython.locals(scope=i64, shard=i64, at=Place)
    cpdef Place run_end(self, Place first, i64 low, i64 high) noexcept
    @cython.locals(texts=list, at=Place, size=Place)
    cpdef list read_texts(self, Place first, Place end, PassageReader reader, Segment segment, Place file)
    @cython.locals(texts=list, last=i64, at=Place, passage=i64, start=Place, stop=Place)
    cpdef list cut_texts(self, Place first, Place end, bytes text, Segment segment, Place extent)
