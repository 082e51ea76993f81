cimport cython
from bm25cli.kernels cimport system
from bm25cli.kernels.packing cimport u64

cdef u64 _FIRST_KEY, _SECOND_KEY
cdef bytes _MASK_BYTES
cdef const unsigned char* _MASKS

@cython.locals(first=u64, second=u64)
cdef u64 hash_step(const unsigned char* data, Py_ssize_t at, Py_ssize_t size, u64 total) noexcept
@cython.locals(total=u64)
cdef u64 hash_at(const unsigned char* data, Py_ssize_t at, Py_ssize_t size) noexcept
@cython.locals(padded=bytes)
cpdef u64 spelling_hash(bytes spelling)
cpdef u64 term_of(u64 spelling) noexcept
