cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.bits cimport list_flagged
from bm25cli.kernels.packing cimport u8

@cython.locals(at=Py_ssize_t, byte=u8, lower=u8, upper=u8, digit=u8, before=u8, here=u8,
               ahead=u8, is_edge=u8)
cdef Py_ssize_t find_pieces(u8* text, Py_ssize_t size, u8* classes, u8* edges, int* starts, int* ends) noexcept
@cython.locals(at=Py_ssize_t, end=Py_ssize_t)
cdef void _split_escapes(u8* text, Py_ssize_t size, u8* classes, u8* edges) noexcept
