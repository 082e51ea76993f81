cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.packing cimport Column, i64
from bm25cli.kernels.postings cimport Cursor
from bm25cli.kernels.shards cimport Segment, Shard
from bm25cli.kernels.stretches cimport Stretches

cdef i64 WIDEST_GAP

@cython.locals(bits='unsigned char[::1]', block=Py_ssize_t, index=Py_ssize_t)
cpdef object passages_with(Shard shard, Cursor cursor, object terms)
@cython.locals(flags='const unsigned char*', values='unsigned int[::1]', at=Py_ssize_t, rest=cython.uint)
cpdef unsigned int[::1] spread_bits(bytes bits, Py_ssize_t passages)
@cython.locals(found=list, extent=Py_ssize_t)
cpdef list flagged_extents(Shard shard, Column flags, i64 ignored)

@cython.final
cdef class LineFinder:
    cdef object view, number
    cdef Shard shard
    cdef const unsigned char[::1] bits
    cdef Column lines, sizes, flags

    cpdef bint holds(self, Py_ssize_t passage) noexcept
    cdef Py_ssize_t _next(self, Py_ssize_t passage, Py_ssize_t end) noexcept
    @cython.locals(shard=Shard, segment=Segment, found=list, passage=Py_ssize_t, extent=Py_ssize_t, file=Py_ssize_t)
    cpdef list extents(self, const unsigned char[::1] allowed)
    @cython.locals(segment=Segment, last=Py_ssize_t, found=list, passage=Py_ssize_t, first=Py_ssize_t, end=i64)
    cpdef list stretches(self, Py_ssize_t extent)
    @cython.locals(start=i64, passage=Py_ssize_t, first=i64, end=i64)
    cpdef bint add_to(self, Stretches batch, Py_ssize_t extent, Py_ssize_t file, Py_ssize_t job) except -1
    @cython.locals(text='const unsigned char*', segment=Segment, last=Py_ssize_t, judged=Py_ssize_t,
                   key=tuple, counted=Py_ssize_t, line=i64, begin=Py_ssize_t, end=Py_ssize_t, raw=bytes)
    cpdef int place(self, bytes data, Py_ssize_t size, object spans, Py_ssize_t passage, i64 start, i64 offset,
                    i64 first_line, object file, object judge, list rows) except -1
