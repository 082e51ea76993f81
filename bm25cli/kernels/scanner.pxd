cimport cython
from libc.stdint cimport int64_t
from bm25cli.kernels cimport system

ctypedef unsigned long long u64
ctypedef int64_t i64
ctypedef unsigned char u8

cdef u64 _FIRST_KEY, _SECOND_KEY, _LOW_BITS, _GATHER
cdef bytes _MASK_BYTES
cdef const unsigned char* _MASKS

@cython.locals(total=u64, first=u64, second=u64)
cdef u64 hash_at(const unsigned char* data, Py_ssize_t at, Py_ssize_t size) noexcept
@cython.locals(padded=bytes)
cpdef u64 spelling_hash(bytes spelling)
cpdef u64 term_of(u64 spelling) noexcept
@cython.locals(at=Py_ssize_t, has_digit=bint)
cpdef bint is_id(const unsigned char* spelling, Py_ssize_t size) noexcept
cdef bint _is_hex(int byte) noexcept
cdef Py_ssize_t _note_whole(int* wholes, Py_ssize_t at, int first, int last, int kind, int is_kept) noexcept

@cython.final
cdef class Scanner:
    cdef object folder, fold, stem
    cdef const unsigned char[::1] endings
    cdef u64[::1] folds
    cdef public u64[::1] hashes, whole_hashes
    cdef public int[::1] starts, ends, wholes
    cdef int[::1] origins, places
    cdef unsigned char[::1] text, classes, edges, packed, spelled
    cdef readonly Py_ssize_t count, whole_count
    cdef Py_ssize_t room, base
    cdef readonly bint is_folded, has_han, has_colours

    cdef int _reserve(self, Py_ssize_t size) except -1
    @cython.locals(source=cython.p_const_uchar, text=cython.p_uchar, size=Py_ssize_t, at=Py_ssize_t, seen=u8, escapes=u8)
    cpdef Py_ssize_t scan(self, bytes data, Py_ssize_t start, Py_ssize_t end, Py_ssize_t skip_start=*, Py_ssize_t skip_end=*) except -1
    @cython.locals(text=cython.p_uchar, has_any=bint, at=Py_ssize_t, end=Py_ssize_t, place=Py_ssize_t)
    cdef bint _blank_colours(self, Py_ssize_t size) noexcept
    @cython.locals(source=cython.p_const_uchar, text=cython.p_uchar, origins=cython.p_int, size=Py_ssize_t, at=Py_ssize_t,
                   code=int, syllable=int, width=int, step=int, origin=int, folded=u64, _=int)
    cdef Py_ssize_t _fold(self, bytes data, Py_ssize_t start, Py_ssize_t end, Py_ssize_t skip_start, Py_ssize_t skip_end) except -1
    @cython.locals(text=cython.p_uchar, classes=cython.p_uchar, edges=cython.p_uchar, starts=cython.p_int, ends=cython.p_int,
                   at=Py_ssize_t, step=int, count=Py_ssize_t, ended=Py_ssize_t, starting=u64, ending=u64, word=u64,
                   byte=u8, lower=u8, upper=u8, digit=u8, before=u8, here=u8, ahead=u8, is_edge=u8)
    cdef Py_ssize_t _find_edges(self, Py_ssize_t size) noexcept
    @cython.locals(text=cython.p_uchar, packed=cython.p_uchar, starts=cython.p_int, ends=cython.p_int, places=cython.p_int,
                   wholes=cython.p_int, count=Py_ssize_t, whole=Py_ssize_t, place=Py_ssize_t, piece=Py_ssize_t,
                   first=Py_ssize_t, run_first=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t, at=Py_ssize_t,
                   after_digit=int, is_joined=int, is_short=int)
    cdef void _join(self, Py_ssize_t pieces) noexcept
    @cython.locals(end=Py_ssize_t)
    cdef inline Py_ssize_t _hex_end(self, Py_ssize_t at) noexcept
    @cython.locals(at=Py_ssize_t, has_digit=bint)
    cdef inline bint _is_hex_id(self, Py_ssize_t first, Py_ssize_t last) noexcept
    @cython.locals(letter=u8)
    cdef inline bint _is_language(self, Py_ssize_t at) noexcept
    @cython.locals(packed=cython.p_uchar, part=Py_ssize_t, whole=Py_ssize_t)
    cdef void _hash(self) noexcept
    @cython.locals(first=Py_ssize_t, last=Py_ssize_t)
    cdef inline Py_ssize_t _size_of(self, Py_ssize_t whole) noexcept
    cpdef Py_ssize_t spell(self, Py_ssize_t first, Py_ssize_t last) except -1
    cpdef Py_ssize_t spell_whole(self, Py_ssize_t whole) except -1
    @cython.locals(at=Py_ssize_t)
    cdef Py_ssize_t _copy(self, Py_ssize_t place, Py_ssize_t size) except -1
    @cython.locals(source=cython.p_const_uchar, at=Py_ssize_t)
    cpdef Py_ssize_t respell(self, bytes spelling) except -1
    cpdef bytes spelling(self, Py_ssize_t size)
    @cython.locals(letters=Py_ssize_t, at=Py_ssize_t)
    cdef bint _is_stemmed(self, Py_ssize_t size) noexcept
    cpdef bytes stemmed(self, Py_ssize_t size)
    cpdef i64 term(self, Py_ssize_t size) except -1
    cpdef i64 whole_term(self, Py_ssize_t whole) except -1
    @cython.locals(found=list, part=Py_ssize_t, whole=Py_ssize_t)
    cpdef list spellings_from(self, bytes prefix)
    @cython.locals(start=Py_ssize_t)
    cpdef int marker(self, Py_ssize_t part) noexcept
    @cython.locals(at=Py_ssize_t)
    cpdef Py_ssize_t start_of(self, Py_ssize_t part) noexcept
    @cython.locals(at=Py_ssize_t)
    cpdef Py_ssize_t end_of(self, Py_ssize_t part) noexcept
    @cython.locals(found=bytearray, previous=Py_ssize_t, part=Py_ssize_t, at=Py_ssize_t)
    cpdef str han_runs(self, Py_ssize_t first, Py_ssize_t end)
