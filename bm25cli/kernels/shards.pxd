cimport cython
from bm25cli.kernels.packing cimport Column, Pages, i64
from bm25cli.kernels.postings cimport Cursor, add_values
from bm25cli.kernels.dictionary cimport Dictionary
from bm25cli.kernels.lengths cimport Lengths

@cython.final
cdef class Segment:
    cdef readonly Dictionary dictionary
    cdef readonly object column
    cdef readonly Py_ssize_t passages, records
    cdef bint is_loaded
    cdef Pages pages
    cdef Py_ssize_t lengths_at
    cdef readonly Lengths lengths
    cdef readonly Column offsets, extents, firsts, starts, stamps, marks, oldest, newest, clocks
    cdef readonly list field_lengths

    cpdef int load(self) except -1
    cpdef i64 end_of(self, Py_ssize_t extent) except -1
    @cython.locals(pages=Pages)
    cpdef Py_ssize_t open(self, Cursor cursor, object term) except -1

@cython.final
cdef class Shard:
    cdef readonly Segment segment
    cdef const int[::1] owners
    cdef const unsigned char[::1] in_scope
    cdef i64[::1] gaps
    cdef readonly Py_ssize_t gap_count, live_extents

    cpdef bint is_live(self, Py_ssize_t extent) noexcept
    @cython.locals(was_live=bint, size=Py_ssize_t, extent=Py_ssize_t)
    cdef int _find_gaps(self) except -1
    @cython.locals(extent=Py_ssize_t)
    cpdef Py_ssize_t owner_of(self, Py_ssize_t passage) except -2
    @cython.locals(count=Py_ssize_t, gap=Py_ssize_t)
    cpdef Py_ssize_t frequency(self, Cursor cursor, object term) except? -1
    @cython.locals(total=i64, extent=Py_ssize_t)
    cpdef i64 total(self, Column column, bint live) except? -1
    @cython.locals(extent=Py_ssize_t)
    cpdef void add_by_file(self, Column column, i64[::1] totals)
    @cython.locals(block=Py_ssize_t, size=Py_ssize_t, index=Py_ssize_t, file=Py_ssize_t)
    cpdef void add_values_by_file(self, Cursor cursor, object term, unsigned int[::1] values)

@cython.final
cdef class Scope:
    cdef readonly list shards
    cdef readonly Segment names
    cdef const unsigned char[::1] in_scope
    cdef readonly i64 folder_row, base
    cdef bint is_linked
    cdef int[::1] heads, links

    @cython.locals(count=Py_ssize_t, shard=Shard, at=Py_ssize_t, number=Py_ssize_t, extent=Py_ssize_t)
    cdef int _link(self) except -1
    @cython.locals(link=Py_ssize_t, found=list)
    cpdef list extents_of(self, Py_ssize_t file)
    @cython.locals(step=int, count=Py_ssize_t, shard=Shard)
    cpdef Py_ssize_t frequency(self, Cursor cursor, object term) except? -1
    @cython.locals(above=i64, block=Py_ssize_t, size=Py_ssize_t, index=Py_ssize_t, named=i64, below=i64)
    cpdef void mark_by_path(self, Cursor cursor, object term, int in_name, int in_folder, unsigned char[::1] marks)
