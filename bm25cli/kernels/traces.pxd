cimport cython
from bm25cli.kernels.characters cimport Place, Text

cdef bytes TRACE_STARTS, EXCEPTION_ENDS, CAUSE_START

@cython.locals(at=Place, dotted=bint, last=Place)
cdef bint is_trace(Text data, Place start, Place end) noexcept
@cython.locals(letters=Text, first=Place, stop=Place, shift=Place)
cdef bint has_one_of(bytes choices, Text data, Place start, Place end, bint at_end) noexcept
cdef Place after_cause(Text data, Place at, Place end) noexcept
@cython.locals(at=Place)
cdef Place after_exception(Text data, Place start, Place end) noexcept
