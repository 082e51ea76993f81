cimport cython
from bm25cli.kernels.characters cimport Place, Text
from bm25cli.kernels.outline cimport starts_with

cdef long long HASH_MASK

@cython.final
cdef class Vocabulary:
    cdef long long[::1] table

    @cython.locals(code=cython.longlong, slot=Place)
    cdef void add(self, bytes word, int number)
    @cython.locals(code=cython.longlong, at=Place)
    cdef long long hash_of(self, Text data, Place start, Place end) noexcept
    @cython.locals(slot=Place)
    cdef Place slot_of(self, long long code) noexcept
    cdef int find(self, Text data, Place start, Place end) noexcept

@cython.locals(start=Place, number=int)
cdef int named_level(Vocabulary levels, Text data, Place at, Place end) noexcept
cdef int numbered_level(int number) noexcept
@cython.locals(at=Place, spaced=Place, first=Place, opener=int, depth=int, plain_words=int, tokens=int, in_tag=bint,
               past_tag=bint, fallback=int, byte=int, lower=int, others=int, before=int, after=int, found=int, sure=bint)
cdef int header_level(Vocabulary levels, Text data, Place start, Place end) noexcept
cdef int php_level(Text data, Place at, Place end) noexcept
cdef Place value_end(Text data, Place at, Place end) noexcept
cdef Place string_end(Text data, Place at, Place end) noexcept
@cython.locals(closer_at=Place, closer=int)
cdef bint is_set_off(Text data, Place at, Place end, int opener, int before) noexcept
cdef bint is_whole_word(int before, int after) noexcept
cdef bint is_label(Text data, Place at, Place end) noexcept
cdef bint is_separated(Text data, Place at, Place end) noexcept
cdef bint is_tag(Text data, Place at, Place end) noexcept
