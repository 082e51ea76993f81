cimport cython
from bm25cli.kernels.clock cimport kind_in, order_evidence
from bm25cli.kernels.cuts cimport Cuts
from bm25cli.kernels.packing cimport ColumnWriter, i64

@cython.final
cdef class Layout:
    cdef readonly list by_passage, by_extent
    cdef i64[::1] row
    cdef readonly i64[::1] sums
    cdef readonly i64 extents
    cdef i64 first

    @cython.locals(writer=ColumnWriter)
    cdef inline int _put(self, Py_ssize_t column, i64 number) except -1
    @cython.locals(field=Py_ssize_t, stamp=i64, marks=i64, kind=int, is_first=bint)
    cdef int add_passage(self, Cuts cuts, Py_ssize_t passage, bint is_log, i64* field_lengths) except -1
    @cython.locals(column=Py_ssize_t, writer=ColumnWriter)
    cpdef void end_extent(self, i64 passages, bint is_log, i64 text_bytes, i64 start, i64 size, i64 flags, i64 checksum)
