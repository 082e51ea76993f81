cimport cython

ctypedef const unsigned char* Text

cdef long long HASH_MASK

cdef bint is_letter(int byte) noexcept
cdef bint is_digit(int byte) noexcept
cdef bint is_word_byte(int byte) noexcept
cdef Py_ssize_t after_escape(Text data, Py_ssize_t at, Py_ssize_t end) noexcept

@cython.final
cdef class Vocabulary:
    cdef long long[::1] table

    @cython.locals(code=cython.longlong, slot=Py_ssize_t)
    cdef void add(self, bytes word, int number)
    @cython.locals(code=cython.longlong, at=Py_ssize_t)
    cdef long long hash_of(self, Text data, Py_ssize_t start, Py_ssize_t end) noexcept
    @cython.locals(slot=Py_ssize_t)
    cdef Py_ssize_t slot_of(self, long long code) noexcept
    cdef int find(self, Text data, Py_ssize_t start, Py_ssize_t end) noexcept

@cython.locals(start=Py_ssize_t, number=int)
cdef int named_level(Vocabulary levels, Text data, Py_ssize_t at, Py_ssize_t end) noexcept
cdef int numbered_level(int number) noexcept
@cython.locals(at=Py_ssize_t, first=Py_ssize_t, opener=int, depth=int, plain_words=int, tokens=int, in_tag=bint,
               past_tag=bint, fallback=int, byte=int, lower=int, others=int, before=int, after=int, found=int, sure=bint)
cdef int header_level(Vocabulary levels, Text data, Py_ssize_t start, Py_ssize_t end) noexcept
cdef Py_ssize_t value_end(Text data, Py_ssize_t at, Py_ssize_t end) noexcept
cdef Py_ssize_t string_end(Text data, Py_ssize_t at, Py_ssize_t end) noexcept
@cython.locals(closer_at=Py_ssize_t, closer=int)
cdef bint is_set_off(Text data, Py_ssize_t at, Py_ssize_t end, int opener, int before) noexcept
cdef bint is_whole_word(int before, int after) noexcept
cdef bint is_label(Text data, Py_ssize_t at, Py_ssize_t end) noexcept
cdef bint is_separated(Text data, Py_ssize_t at, Py_ssize_t end) noexcept
cdef bint is_tag(Text data, Py_ssize_t at, Py_ssize_t end) noexcept
