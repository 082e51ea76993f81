cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.packing cimport u8, u64

cdef u64 _LOW_BITS, _GATHER

@cython.locals(at=Py_ssize_t, count=Py_ssize_t, ended=Py_ssize_t, byte=u8, lower=u8, upper=u8, digit=u8, before=u8, here=u8,
               ahead=u8, is_edge=u8)
cdef Py_ssize_t find_pieces(u8* text, Py_ssize_t size, u8* classes, u8* edges, int* starts, int* ends) noexcept
@cython.locals(found=u64, tally=u64, word=u64, last=u64, step=int)
cdef Py_ssize_t _list_edges(u8* edges, Py_ssize_t at, int bit, int* into, Py_ssize_t first) noexcept
