cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.folded_text cimport FoldedText
from bm25cli.kernels.hashing cimport hash_at, hash_step, term_of
from bm25cli.kernels.packing cimport i64, u8, u64
from bm25cli.kernels.pieces cimport find_pieces

cdef bytes _HINT_BYTES
cdef const unsigned char* _HINTS

@cython.locals(table=u8[::1], byte=u8)
cdef bytes _hint_table()
@cython.locals(at=Py_ssize_t, has_digit=bint)
cpdef bint is_id(const unsigned char* spelling, Py_ssize_t size) noexcept
cdef bint _is_hex(int byte) noexcept
cdef Py_ssize_t _note_whole(int* wholes, Py_ssize_t at, int first, int last, int kind, int is_kept) noexcept
@cython.locals(first=u64, second=u64)
cdef void _copy_16(u8* into, Py_ssize_t place, u8* data, Py_ssize_t at) noexcept

@cython.final
cdef class Scanner(FoldedText):
    cdef object stem
    cdef const unsigned char[::1] endings
    cdef u64[::1] hashes
    cdef public int[::1] starts, ends, wholes
    cdef int[::1] places, joints
    cdef unsigned char[::1] classes, edges, packed, spelled
    cdef readonly Py_ssize_t count, whole_count
    cdef Py_ssize_t reserved, hex_end

    @cython.locals(size=Py_ssize_t)
    cdef int _reserve(self) except -1
    @cython.locals(size=Py_ssize_t, classes=cython.p_uchar, edges=cython.p_uchar, starts=cython.p_int, pieces=Py_ssize_t)
    cpdef Py_ssize_t scan(self, bytes data, Py_ssize_t start, Py_ssize_t end, Py_ssize_t skip_start=*, Py_ssize_t skip_end=*) except -1
    @cython.locals(text=cython.p_uchar, packed=cython.p_uchar, hashes=cython.p_ulonglong, starts=cython.p_int,
                   ends=cython.p_int, places=cython.p_int, joints=cython.p_int, hints=cython.p_const_uchar,
                   count=Py_ssize_t, joint=Py_ssize_t, place=Py_ssize_t, piece=Py_ssize_t, first=Py_ssize_t,
                   run_first=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t, at=Py_ssize_t, following=Py_ssize_t, hint=int,
                   after_digit=Py_ssize_t, is_joined=Py_ssize_t, is_language=Py_ssize_t, ends_run=Py_ssize_t)
    cdef Py_ssize_t _make_parts(self, Py_ssize_t pieces) noexcept
    @cython.locals(text=cython.p_uchar, starts=cython.p_int, ends=cython.p_int, start=Py_ssize_t, end=Py_ssize_t,
                   has_digit=bint, last=Py_ssize_t)
    cdef Py_ssize_t _take_hex(self, Py_ssize_t piece, int hint) noexcept
    @cython.locals(packed=cython.p_uchar, joints=cython.p_int, wholes=cython.p_int, hashes=cython.p_ulonglong,
                   whole=Py_ssize_t, joint=Py_ssize_t, first=int, run_first=int, last=int, is_short=int, is_whole=int)
    cdef void _make_wholes(self, Py_ssize_t count) noexcept
    cdef inline Py_ssize_t _size_of_parts(self, Py_ssize_t first, Py_ssize_t last) noexcept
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
    cpdef Py_ssize_t start_of(self, Py_ssize_t part) noexcept
    @cython.locals(starts=cython.p_int, count=Py_ssize_t, found=int, step=int)
    cdef inline Py_ssize_t part_from(self, int place, Py_ssize_t part) noexcept
    cpdef Py_ssize_t end_of(self, Py_ssize_t part) noexcept
    @cython.locals(found=bytearray, previous=Py_ssize_t, part=Py_ssize_t, at=Py_ssize_t)
    cpdef str han_runs(self, Py_ssize_t first, Py_ssize_t end)
