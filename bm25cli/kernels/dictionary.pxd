cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.packing cimport Longs, Output, Pages, i64, u64
from bm25cli.kernels.postings cimport Cursor
from bm25cli.kernels.postings_writer cimport ListWriter
from bm25cli.kernels.golomb cimport RunReader, RunWriter

cdef int _key_order(int bucket_bits) noexcept

@cython.final
cdef class Dictionary:
    cdef Pages pages
    cdef Py_ssize_t buckets, entries
    cdef int bucket_bits
    cdef i64[::1] recent

    @cython.locals(at=Py_ssize_t, count=Py_ssize_t)
    cdef Py_ssize_t open(self, Cursor cursor, i64 term, Py_ssize_t limit) except -1
    @cython.locals(at=Py_ssize_t)
    cdef int expect(self, i64 term, int step) except -1
    @cython.locals(pages=Pages, runs=RunReader, bucket=i64, start=Py_ssize_t, end=Py_ssize_t, size=Py_ssize_t,
                   lists=Py_ssize_t, terms=Py_ssize_t, numbers=Longs, key=i64, place=Py_ssize_t, index=Py_ssize_t,
                   count=Py_ssize_t, longs=Py_ssize_t, longs_before=Py_ssize_t, postings=Py_ssize_t,
                   postings_before=Py_ssize_t)
    cdef Py_ssize_t _find(self, Cursor cursor, i64 term, Py_ssize_t limit) except -1
    @cython.locals(runs=RunReader, numbers=Longs, width=Py_ssize_t, passage=i64, index=Py_ssize_t)
    cdef int _read_short(self, Cursor cursor, Py_ssize_t count, Py_ssize_t place, Py_ssize_t lists, Py_ssize_t before,
                         Py_ssize_t total, Py_ssize_t limit) except -1

@cython.final
cdef class DictionaryWriter:
    cdef Output entries, buckets, head, lists
    cdef RunWriter runs
    cdef ListWriter list_writer
    cdef i64[::1] keys, list_lengths, sizes, firsts, gaps, counts, fields
    cdef readonly int bucket_bits
    cdef i64 bucket, previous
    cdef Py_ssize_t width, terms, longs, postings

    @cython.locals(room=Py_ssize_t)
    cdef int _grow(self) except -1
    @cython.locals(shorts=Py_ssize_t, at=Py_ssize_t, index=Py_ssize_t)
    cdef int add(self, i64 term, i64* postings, Py_ssize_t count) except -1
    cdef int _start_bucket(self, i64 bucket) except -1
    @cython.locals(runs=RunWriter, shorts=Py_ssize_t, index=Py_ssize_t)
    cdef int _write_bucket(self) except -1
