cimport cython
from bm25cli.kernels.characters cimport Place, Text

cdef int run_bits(int byte) noexcept

@cython.final
cdef class Masker:
    cdef unsigned char[::1] out, bits
    cdef Place size

    cpdef bytes mask(self, bytes message)
    @cython.locals(room=Place)
    cdef void take(self, Text data, Place start, Place end, Place stamp_start, Place stamp_stop) noexcept
    cdef bytes taken(self)
    cdef inline void put(self, int byte) noexcept
    @cython.locals(at=Place)
    cdef void put_text(self, Text data, Place start, Place end) noexcept
    @cython.locals(out=cython.p_uchar, bits=cython.p_uchar, size=Place, list_end=Place, stop=Place, last=Place, byte=int,
                   seen=int, is_doubtful=bint)
    cdef void _put_masked(self, Text data, Place at, Place end) noexcept

@cython.locals(slashes=Place, hex_letters=Place, at=Place, byte=int)
cdef bint is_variable(Text data, Place start, Place end) noexcept
