cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.packing cimport Output
from bm25cli.kernels.scanner cimport Scanner
from bm25cli.kernels.hashing cimport term_of

ctypedef unsigned long long u64

cdef Py_ssize_t LONGEST_TOKEN, LONGEST_MARKED, _REMEMBERED

cpdef bytes token_of(bytes term)

@cython.final
cdef class TokenWriter:
    cdef Scanner scanner
    cdef object cut_words
    cdef Output output
    cdef u64[::1] keys
    cdef list known
    cdef int[::1] opening

    @cython.locals(scanner=Scanner, words=list, whole=Py_ssize_t, part=Py_ssize_t)
    cpdef bytes tokens(self, bytes data, Py_ssize_t start, Py_ssize_t end, Py_ssize_t skip_start=*, Py_ssize_t skip_end=*)
    @cython.locals(scanner=Scanner, whole=Py_ssize_t, first=Py_ssize_t)
    cdef void _find_openings(self)
    @cython.locals(scanner=Scanner, at=Py_ssize_t, whole=Py_ssize_t, size=Py_ssize_t, has_line_end=bint, has_sign=bint)
    cdef void _add_marks(self, Py_ssize_t part)
    @cython.locals(word=bytes, _=Py_ssize_t)
    cdef void _add_chinese(self, list words, Py_ssize_t most)
    @cython.locals(scanner=Scanner, has_digit=bint, at=Py_ssize_t, slot=Py_ssize_t, pair=tuple, spelling=bytes, stem=bytes)
    cdef void _add_word(self, u64 key, Py_ssize_t size, bint with_spelling)
    @cython.locals(source=cython.p_const_uchar, at=Py_ssize_t)
    cdef void _add(self, int lead, bytes data)
