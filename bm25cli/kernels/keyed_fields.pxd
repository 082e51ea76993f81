cimport cython
from bm25cli.kernels.characters cimport Place, Text
from bm25cli.kernels.severity cimport Vocabulary
from bm25cli.kernels.stamps cimport Patterns, Reading

cdef bytes STREAM_TAGS, PREFIX_ENDS

@cython.final
cdef class KeyedFields:
    cdef Patterns at_start, keyed
    cdef Vocabulary levels, keys

    @cython.locals(depth=Place, foreign_from=Place, level=int, spare=int, key=int, inherited=int, timed=bint, byte=int,
                   first=Place, stop=Place)
    cdef bint read_json(self, Reading reading, Text data, Place at, Place end) noexcept
    @cython.locals(inner=Reading, stop=Place)
    cdef int wrapped_level(self, Text data, Place start, Place end) noexcept
    @cython.locals(level=int, timed=bint, first=Place, key=int, value=Place, stop=Place)
    cdef bint read_logfmt(self, Reading reading, Text data, Place at, Place end) noexcept
    @cython.locals(message=Place, at=Place, is_whole_message=bint)
    cdef int prefixed_level(self, Text data, Place start, Place stamp_stop, Place end) noexcept
    @cython.locals(depth=Place, byte=int, first=Place, value=Place)
    cdef int object_level(self, Text data, Place at, Place end) noexcept

cdef Place after_quotes(Text data, Place at, Place end) noexcept
