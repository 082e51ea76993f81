cimport cython
from bm25cli.kernels cimport outline

ctypedef const unsigned char* Text

cdef long long _HASH_MASK
cdef bytes _WORD_TABLE
cdef Text _IS_WORD

@cython.final
cdef class Syntax:
    cdef bytes comment, comment_opener, comment_closer, long_quote, other_long_quote, decorators, name_marks
    cdef bint has_signatures, has_types_first, has_preprocessor, has_assignments, has_groups, is_flat
    cdef bint has_function_values, has_annotations
    cdef unsigned char case_bit
    cdef long long[::1] keywords

    cdef int role(self, Text data, Py_ssize_t start, Py_ssize_t end) noexcept
    @cython.locals(code=cython.longlong, at=Py_ssize_t)
    cdef long long _hash(self, Text data, Py_ssize_t start, Py_ssize_t end) noexcept
    @cython.locals(slot=Py_ssize_t)
    cdef Py_ssize_t _slot(self, long long code) noexcept

cdef bint is_word(unsigned char byte) noexcept
cdef Py_ssize_t word_end(Text data, Py_ssize_t at) noexcept
cdef Py_ssize_t word_start(Text data, Py_ssize_t low, Py_ssize_t at) noexcept
@cython.locals(at=Py_ssize_t)
cdef bint is_upper_case(Text data, Py_ssize_t start, Py_ssize_t end) noexcept
@cython.locals(opener=cython.uchar, closer=cython.uchar, byte=cython.uchar, lines=int, depth=Py_ssize_t, braces=Py_ssize_t)
cdef Py_ssize_t skip_brackets(Text data, Py_ssize_t at, Py_ssize_t size) noexcept
@cython.locals(_=int)
cdef Py_ssize_t find_body(Text data, Py_ssize_t at, Py_ssize_t size, bint types_first) noexcept
@cython.locals(word=bytes)
cdef bint _is_qualifier(Text data, Py_ssize_t at) noexcept
@cython.locals(end=Py_ssize_t)
cdef bint is_function_value(Text data, Py_ssize_t at, Py_ssize_t size) noexcept
