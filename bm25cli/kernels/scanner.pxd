cimport cython
from libc.stdint cimport int64_t
from bm25cli.kernels cimport system

ctypedef unsigned long long u64
ctypedef int64_t i64

cdef unsigned char OTHER, UNDERSCORE, LOWER, UPPER, DIGIT, MARKER
cdef int HAN_MARKER, SYLLABLE_MARKER, RUN, IDENTIFIER, LONGEST_STEMMED
cdef u64 MULTIPLIER, MIXER
cdef bytes _CLASSES

@cython.locals(total=u64, byte=cython.uchar)
cpdef u64 spelling_hash(bytes spelling)
cpdef u64 term_of(u64 total) noexcept

@cython.final
cdef class Scanner:
    cdef object fold, stem
    cdef const unsigned char[::1] lowered
    cdef u64[::1] folds, powers
    cdef public u64[::1] hashes, whole_hashes
    cdef public int[::1] starts, ends, wholes
    cdef int[::1] origins
    cdef unsigned char[::1] text, spelled
    cdef readonly Py_ssize_t count, whole_count
    cdef Py_ssize_t room, base
    cdef readonly bint is_folded, has_han

    @cython.locals(exponent=Py_ssize_t)
    cdef void _fill_powers(self) noexcept
    cdef void _reserve(self, Py_ssize_t size)
    @cython.locals(source=cython.p_const_uchar, text=cython.uchar[::1], size=Py_ssize_t, at=Py_ssize_t, seen=cython.uchar)
    cpdef void scan(self, bytes data, Py_ssize_t start, Py_ssize_t end, Py_ssize_t skip_start=*, Py_ssize_t skip_end=*)
    @cython.locals(source=cython.p_const_uchar, text=cython.uchar[::1], origins=int[::1], size=Py_ssize_t, at=Py_ssize_t,
                   code=int, syllable=int, width=int, step=int, origin=int, folded=u64, _=int)
    cdef Py_ssize_t _fold(self, bytes data, Py_ssize_t start, Py_ssize_t end, Py_ssize_t skip_start, Py_ssize_t skip_end) except -1
    @cython.locals(text=cython.uchar[::1], classes=cython.p_const_uchar, hashes=u64[::1], starts=int[::1], ends=int[::1],
                   multiplier=u64, total=u64, before=u64, count=Py_ssize_t, at=Py_ssize_t, start=Py_ssize_t,
                   first=Py_ssize_t, run_first=Py_ssize_t, runs=int, kind=cython.uchar)
    cdef void _split(self, Py_ssize_t size) noexcept
    @cython.locals(byte=cython.uchar)
    cdef inline bint _is_hex(self, Py_ssize_t at) noexcept
    @cython.locals(at=Py_ssize_t, has_digit=bint)
    cdef Py_ssize_t _end_run(self, Py_ssize_t first, Py_ssize_t last) noexcept
    @cython.locals(total=u64, part=Py_ssize_t, start=Py_ssize_t, length=Py_ssize_t, at=Py_ssize_t)
    cdef void _add_whole(self, Py_ssize_t first, Py_ssize_t last, int kind) noexcept
    @cython.locals(at=Py_ssize_t, letter=cython.uchar, sign=cython.uchar)
    cdef void _add_language_name(self, Py_ssize_t part) noexcept
    @cython.locals(size=Py_ssize_t, part=Py_ssize_t, at=Py_ssize_t)
    cpdef Py_ssize_t spell(self, Py_ssize_t first, Py_ssize_t last) except -1
    @cython.locals(first=Py_ssize_t, last=Py_ssize_t, size=Py_ssize_t)
    cpdef Py_ssize_t spell_whole(self, Py_ssize_t whole) except -1
    @cython.locals(source=cython.p_const_uchar, at=Py_ssize_t)
    cpdef Py_ssize_t respell(self, bytes spelling) except -1
    cpdef bytes spelling(self, Py_ssize_t size)
    @cython.locals(letters=Py_ssize_t, at=Py_ssize_t)
    cpdef bytes stemmed(self, Py_ssize_t size)
    cpdef i64 term(self, Py_ssize_t size) except -1
    @cython.locals(letters=Py_ssize_t, part=Py_ssize_t)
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
