cimport cython

ctypedef const unsigned char* Text
ctypedef Py_ssize_t Place

cdef bint is_letter(int byte) noexcept nogil
cdef bint is_digit(int byte) noexcept nogil
cdef bint is_letter_or_digit(int byte) noexcept nogil
cdef bint is_word_byte(int byte) noexcept
cdef bint letter_at(Text data, Place at, Place end) noexcept
cdef bint digit_at(Text data, Place at, Place end) noexcept
cdef Place after_space(Text data, Place at, Place end) noexcept
@cython.locals(after=Place)
cdef Place after_blanks(Text data, Place at, Place end) noexcept
cdef Place after_escape(Text data, Place at, Place end) noexcept
cdef Place after_noise(Text data, Place at, Place end) noexcept
