cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.clock cimport kind_in
from bm25cli.kernels.leaders cimport Timeline
from bm25cli.kernels.packing cimport i64
from bm25cli.kernels.shards cimport Scope, Segment, Shard

@cython.final
cdef class Target:
    cdef Scope scope
    cdef const unsigned char[::1] allowed, classes
    cdef bint has_classes, has_timeline, is_narrowed
    cdef Timeline timeline
    cdef list named
    cdef double[::1] path_bounds
    cdef double highest_path, path
    cdef i64 newest
    cdef Py_ssize_t low, high

    cdef i64 time_of(self, Segment segment, Py_ssize_t passage, Py_ssize_t file) except? -1
    @cython.locals(segment=Segment, is_open=bint, extent=Py_ssize_t, file=Py_ssize_t, oldest=i64, newest=i64, kind=i64)
    cdef bint survey(self, Shard shard, Py_ssize_t low, Py_ssize_t high, i64 since, i64 until) except -1
    @cython.locals(segment=Segment, bounds=cython.p_double, files=Py_ssize_t, first=Py_ssize_t, last=Py_ssize_t,
                   file=Py_ssize_t, path=double, extent=Py_ssize_t, bound=double)
    cdef bint find_stretch(self, Shard shard, Py_ssize_t low, Py_ssize_t high, double least) except -1
    @cython.locals(segment=Segment, bounds=cython.p_double, files=Py_ssize_t, index=Py_ssize_t, last=Py_ssize_t,
                   extent=Py_ssize_t, file=Py_ssize_t, first=Py_ssize_t, end=Py_ssize_t)
    cdef int add_paths(self, Shard shard, int* passages, double* scores, Py_ssize_t count) except -1
