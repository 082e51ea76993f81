cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.packing cimport u8, u64

cdef u64 EIGHTS, _LOW_BITS, _GATHER
cdef bytes _BIT_TABLE_BYTES
cdef const unsigned char* BIT_TABLES

@cython.locals(table=u8[::1], byte=int, bit=int, mask=u64)
cdef bytes _bit_tables()
@cython.locals(tables=cython.p_const_uchar, start=int, found=Py_ssize_t, offsets=u64, at=Py_ssize_t, step=int, byte=u64,
               low_bits=u64, gather=u64, eights=u64)
cdef Py_ssize_t list_flagged(u8* flags, int size, int bit, u8* scratch, int* into, Py_ssize_t first) noexcept
