cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.hashing cimport hash_at, term_of
from bm25cli.kernels.packing cimport i64
from bm25cli.kernels.splitter cimport Splitter, is_hex

@cython.locals(at=Py_ssize_t, has_digit=bint)
cpdef bint is_id(const unsigned char* spelling, Py_ssize_t size) noexcept

@cython.final
cdef class Scanner(Splitter):
    cdef object stem
    cdef const unsigned char[::1] endings
    cdef unsigned char[::1] spelled

    cpdef Py_ssize_t spell(self, Py_ssize_t part) except -1
    cpdef Py_ssize_t spell_whole(self, Py_ssize_t whole) except -1
    @cython.locals(at=Py_ssize_t)
    cdef Py_ssize_t _copy(self, Py_ssize_t place, Py_ssize_t size) except -1
    @cython.locals(source=cython.p_const_uchar, at=Py_ssize_t)
    cpdef Py_ssize_t respell(self, bytes spelling) except -1
    cpdef bytes spelling(self, Py_ssize_t size)
    @cython.locals(letters=Py_ssize_t, at=Py_ssize_t)
    cdef bint is_stemmed(self, Py_ssize_t size) noexcept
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
