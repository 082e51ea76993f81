cimport cython
from bm25cli.kernels.packing cimport Column, i64
from bm25cli.kernels.postings cimport Cursor
from bm25cli.kernels.shards cimport Scope, Segment

@cython.final
cdef class Formula:
    cdef int curve
    cdef readonly double k1
    cdef readonly bint flat_records, uses_fields, uses_paths
    cdef double[::1] weights, bases, slopes

    cpdef double scaled(self, Py_ssize_t field, double count, double length) noexcept
    cpdef double tf_part(self, double tf) noexcept

@cython.final
cdef class Scorer:
    cdef readonly Formula formula
    cdef list keys, cursors
    cdef readonly Py_ssize_t terms, clauses
    cdef readonly double[::1] worths, tf_parts
    cdef readonly i64[::1] counts, places, refuted
    cdef i64[::1] program, clause_starts
    cdef i64 roles, file, path_above
    cdef readonly i64 name_length, folder_length
    cdef Scope scope
    cdef Segment segment, current, names
    cdef readonly bint is_found, is_named

    @cython.locals(term=Py_ssize_t, at=Py_ssize_t, groups=i64, _=i64)
    cdef void _load(self, list worths, list program)
    cdef inline Cursor cursor(self, Py_ssize_t term)
    cdef inline i64 role_of(self, Py_ssize_t clause) noexcept
    @cython.locals(term=Py_ssize_t, cursor=Cursor)
    cpdef int enter(self, Scope scope, Segment segment) except -1
    @cython.locals(segment=Segment)
    cpdef bint is_flat(self, Py_ssize_t passage) except -1
    @cython.locals(formula=Formula, tf=double, field=Py_ssize_t, column=Column)
    cdef double text_tf(self, i64 value, Py_ssize_t passage) except -1
    @cython.locals(formula=Formula, segment=Segment, is_flat=bint, is_usual=bint, fields=i64, most=double, weight=double,
                   base=double, slope=double, index=Py_ssize_t, occurrences=int, tf=double, defined=double, k1=double,
                   definitions=int, norm=double)
    cdef int weigh(self, Py_ssize_t term, int* passages, i64* values, Py_ssize_t count, int* lengths, double* gains) except -1
    @cython.locals(column=Column)
    cdef int _read_path_lengths(self, Py_ssize_t file) except -1
    cdef inline void _read_path_counts(self, Py_ssize_t term, i64 value) noexcept
    @cython.locals(tf=double)
    cdef inline double _path_tf(self, Py_ssize_t term) noexcept
    @cython.locals(highest=double, term=Py_ssize_t, cursor=Cursor, block=Py_ssize_t, size=Py_ssize_t, index=Py_ssize_t, file=Py_ssize_t)
    cpdef double bound_paths(self, double[::1] bounds, list named) except -1
    cdef inline bint _has(self, Py_ssize_t term, int place) noexcept
    @cython.locals(groups=i64, found=int, parts=i64, part=Py_ssize_t, _=i64)
    cdef int _find(self, Py_ssize_t at, int place) noexcept
    @cython.locals(term=Py_ssize_t, total=double, tf=double, clause=Py_ssize_t, at=Py_ssize_t, role=i64, place=int)
    cpdef double score(self, Py_ssize_t passage, Py_ssize_t file) except? -2
    @cython.locals(at=Py_ssize_t, _=i64)
    cdef bint has_a_whole(self, Py_ssize_t clause) noexcept
    @cython.locals(found=list, clause=Py_ssize_t)
    cpdef list unsure(self)
