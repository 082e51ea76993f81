cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.folded_text cimport FoldedText
from bm25cli.kernels.hashing cimport hash_at, hash_step
from bm25cli.kernels.packing cimport u8, u64
from bm25cli.kernels.pieces cimport find_pieces
from bm25cli.kernels.bits cimport list_flagged

cdef bytes _HINT_BYTES
cdef const unsigned char* _HINTS

cdef bint is_hex(int byte) noexcept
@cython.locals(table=u8[::1], byte=u8)
cdef bytes _hint_table()
@cython.locals(first=u64, second=u64)
cdef void _copy_16(u8* into, Py_ssize_t place, u8* data, Py_ssize_t at) noexcept
cdef Py_ssize_t _note_whole(int* wholes, Py_ssize_t at, int first, int last, int kind, int is_kept) noexcept

cdef class Splitter(FoldedText):
    cdef u64[::1] hashes, table
    cdef public int[::1] starts, ends, wholes
    cdef int[::1] places, bounds
    cdef u8[::1] classes, edges, signs, links, fillers, packed
    cdef readonly Py_ssize_t count, whole_count
    cdef Py_ssize_t reserved, hex_end, table_shift
    cdef bint may_name_a_language

    cdef void fetch_from(self, u64[::1] table, Py_ssize_t bits)
    @cython.locals(size=Py_ssize_t)
    cdef int _reserve(self) except -1
    @cython.locals(size=Py_ssize_t, classes=cython.p_uchar, edges=cython.p_uchar, starts=cython.p_int, pieces=Py_ssize_t)
    cpdef Py_ssize_t scan(self, bytes data, Py_ssize_t start, Py_ssize_t end, Py_ssize_t skip_start=*, Py_ssize_t skip_end=*) except -1
    @cython.locals(text=cython.p_uchar, starts=cython.p_int, ends=cython.p_int, signs=cython.p_uchar, room=Py_ssize_t,
                   hints=cython.p_const_uchar, count=Py_ssize_t, piece=Py_ssize_t, start=Py_ssize_t, end=Py_ssize_t,
                   opening=u8, closing=u8, after=u8, hint=u8)
    cdef void _make_parts(self, Py_ssize_t pieces) noexcept
    @cython.locals(text=cython.p_uchar, starts=cython.p_int, ends=cython.p_int, start=Py_ssize_t, end=Py_ssize_t,
                   has_digit=bint, last=Py_ssize_t)
    cdef Py_ssize_t _take_hex(self, Py_ssize_t piece, int hint) noexcept
    @cython.locals(starts=cython.p_int, ends=cython.p_int, signs=cython.p_uchar, links=cython.p_uchar,
                   fillers=cython.p_uchar, room=Py_ssize_t, count=Py_ssize_t, part=Py_ssize_t, at=Py_ssize_t, gap=u8,
                   is_between_digits=u8, after=u8)
    cdef void _link(self) noexcept
    @cython.locals(text=cython.p_uchar, packed=cython.p_uchar, fillers=cython.p_uchar, starts=cython.p_int,
                   ends=cython.p_int, places=cython.p_int, hashes=cython.p_ulonglong, table=cython.p_ulonglong, shift=int,
                   place=Py_ssize_t, part=Py_ssize_t, start=Py_ssize_t, size=Py_ssize_t, at=Py_ssize_t, code=u64, filler=u8)
    cdef void _pack(self) noexcept
    @cython.locals(links=cython.p_uchar, fillers=cython.p_uchar, edges=cython.p_uchar, bounds=cython.p_int,
                   size=Py_ssize_t, part=Py_ssize_t, before=u8, after=u8, is_language=u8, quarter=Py_ssize_t,
                   end=Py_ssize_t, bit=int)
    cdef Py_ssize_t _list_bounds(self) noexcept
    @cython.locals(packed=cython.p_uchar, bounds=cython.p_int, wholes=cython.p_int, hashes=cython.p_ulonglong,
                   table=cython.p_ulonglong, quarter=Py_ssize_t, whole=Py_ssize_t, run=Py_ssize_t, group=Py_ssize_t,
                   first=int, last=int, is_one_run=int, is_short=int, count=Py_ssize_t, code=u64)
    cdef void _make_wholes(self) noexcept
    @cython.final
    cdef inline Py_ssize_t size_of_parts(self, Py_ssize_t first, Py_ssize_t last) noexcept
    @cython.final
    @cython.locals(first=Py_ssize_t, last=Py_ssize_t)
    cdef inline Py_ssize_t size_of(self, Py_ssize_t whole) noexcept
