cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.layout cimport Layout
from bm25cli.kernels.cuts cimport Cuts
from bm25cli.kernels.packing cimport Output, i64, u32, u64
from bm25cli.kernels.dictionary cimport DictionaryWriter
from bm25cli.kernels.scanner cimport Scanner
from bm25cli.kernels.hashing cimport spelling_hash, term_of
from bm25cli.kernels.sorter cimport Sorter

@cython.final
cdef class Inverter:
    cdef Scanner scanner
    cdef object cut_words
    cdef u64[::1] table, terms, postings
    cdef u32[::1] sorting_space, passage_ends
    cdef int[::1] slots, touched
    cdef Sorter sorter
    cdef readonly u32[::1] lengths
    cdef i64[::1] field_lengths
    cdef int table_bits
    cdef bint is_log
    cdef Py_ssize_t touched_count
    cdef readonly i64 spellings, size, passages
    cdef readonly Output vocabulary
    cdef Output entries
    cdef readonly Layout layout

    cdef void _make_table(self, Py_ssize_t bits)
    @cython.locals(table=cython.p_ulonglong, at=Py_ssize_t)
    cpdef void clear(self)
    @cython.locals(scanner=Scanner, field=int, span=Py_ssize_t, first_span=Py_ssize_t, passage=Py_ssize_t,
                   start=Py_ssize_t, end=Py_ssize_t)
    cpdef void add(self, bytes text, Cuts cuts, bint is_log)
    @cython.locals(scanner=Scanner, words=Py_ssize_t, chinese=bytes)
    cdef int _add_words(self, bint has_fields) except -1
    @cython.locals(table=cython.p_ulonglong, hashes=cython.p_ulonglong, slots=cython.p_int, touched=cython.p_int,
                   count=Py_ssize_t, shift=int, word=Py_ssize_t, slot=Py_ssize_t, entry=u64, is_listed=u64)
    cdef int _count_words(self, Py_ssize_t first, Py_ssize_t end) except -1
    cdef inline void _count(self, Py_ssize_t slot) noexcept
    cdef inline bint _is_identifier(self, Py_ssize_t word) noexcept
    @cython.locals(scanner=Scanner, slot=Py_ssize_t, is_part=bint, is_new=bint, must_list=bint, size=Py_ssize_t)
    cdef Py_ssize_t _meet(self, Py_ssize_t word) except -1
    @cython.locals(old=u64[::1], at=Py_ssize_t, slot=Py_ssize_t)
    cdef void _reserve(self, Py_ssize_t count)
    @cython.locals(slot=Py_ssize_t)
    cdef inline Py_ssize_t _slot(self, u64 spelling) noexcept
    cdef inline void _claim(self, Py_ssize_t slot, u64 spelling, u64 term) noexcept
    @cython.locals(flag=u64, at=Py_ssize_t)
    cdef int _list(self, Py_ssize_t slot, Py_ssize_t size) except -1
    @cython.locals(slot=Py_ssize_t)
    cdef Py_ssize_t _plain_slot(self, u64 spelling) noexcept
    @cython.locals(words=cython.p_const_uchar, start=Py_ssize_t, at=Py_ssize_t, slot=Py_ssize_t)
    cdef void _add_chinese(self, bytes found, int field)
    @cython.locals(scanner=Scanner, part=Py_ssize_t, whole=Py_ssize_t, span=Py_ssize_t, first=Py_ssize_t, each=Py_ssize_t, field=int)
    cdef void _add_fields(self, Cuts cuts, Py_ssize_t first_span, Py_ssize_t end_span)
    @cython.locals(one=u64)
    cdef inline void _count_in_field(self, Py_ssize_t slot, int field) noexcept
    @cython.locals(table=cython.p_ulonglong, postings=cython.p_ulonglong, touched=cython.p_int, size=Py_ssize_t,
                   index=Py_ssize_t, entry=u64)
    cdef int _end_passage(self) except -1
    @cython.locals(sorter=Sorter, by_term=u32[::1], count=Py_ssize_t, one_list=i64[::1], writer=DictionaryWriter,
                   rank=Py_ssize_t, size=Py_ssize_t)
    cpdef tuple finish(self)
