# The compiled twins of system.py. They assume POSIX, GCC or Clang, and a 64-bit little-endian processor.
cimport cython
from cpython.pystate cimport PyThreadState
from libc.stdint cimport int64_t
from libc.string cimport memchr, memcpy
from posix.fcntl cimport AT_SYMLINK_NOFOLLOW, O_CLOEXEC, O_DIRECTORY, O_NONBLOCK, O_RDONLY, open
from posix.stat cimport fstat, fstatat, struct_stat
from posix.unistd cimport close, pread

cdef extern from *:
    ctypedef unsigned long long u128 "unsigned __int128"
    int __builtin_clzll(unsigned long long) nogil
    int __builtin_ctzll(unsigned long long) nogil
    void __builtin_prefetch(const void*) nogil
    PyThreadState* PyEval_SaveThread()
    void PyEval_RestoreThread(PyThreadState*)

cdef inline unsigned long long wrap(unsigned long long number) noexcept nogil:
    return number

cdef inline int bit_length(unsigned long long number) noexcept nogil:
    return 64 - __builtin_clzll(number | 1) - (number == 0)

cdef inline int highest_bit(unsigned long long number) noexcept nogil:
    return 63 ^ __builtin_clzll(number)

cdef inline Py_ssize_t find_byte(const unsigned char* data, int byte, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    cdef const unsigned char* found = <const unsigned char*>memchr(data + start, byte, end - start)
    return found - data if found else end

cdef inline int trailing_zeros(unsigned long long number) noexcept nogil:
    return __builtin_ctzll(number)

cdef inline unsigned long long mix(unsigned long long first, unsigned long long second) noexcept nogil:
    cdef u128 product = <u128>first * second
    return <unsigned long long>product ^ <unsigned long long>(product >> 64)

cdef inline unsigned char* bytes_of(unsigned char[::1] view) noexcept nogil:
    return &view[0]

cdef inline int* ints_of(int[::1] view) noexcept nogil:
    return &view[0]

cdef inline unsigned int* counts_of(unsigned int[::1] view) noexcept nogil:
    return &view[0]

cdef inline double* reals_of(double[::1] view) noexcept nogil:
    return &view[0]

cdef inline unsigned long long* words_of(unsigned long long[::1] view) noexcept nogil:
    return &view[0]

cdef inline unsigned long long read64(const unsigned char* data, Py_ssize_t at) noexcept nogil:
    cdef unsigned long long number
    memcpy(&number, data + at, 8)
    return number

cdef inline void write64(unsigned char* data, Py_ssize_t at, unsigned long long number) noexcept nogil:
    memcpy(data + at, &number, 8)

cdef inline unsigned long long load64(const unsigned char[::1] data, Py_ssize_t at) noexcept nogil:
    cdef unsigned long long number
    memcpy(&number, &data[at], 8)
    return number

cdef inline void store64(unsigned char[::1] data, Py_ssize_t at, unsigned long long number) noexcept nogil:
    memcpy(&data[at], &number, 8)

cdef inline void prefetch(unsigned long long* table, Py_ssize_t at) noexcept nogil:
    __builtin_prefetch(&table[at])

cdef inline void prefetch_byte(const unsigned char[::1] data, Py_ssize_t at) noexcept nogil:
    __builtin_prefetch(&data[0] + at)

cdef inline bytes to_bytes(const unsigned char[::1] data, Py_ssize_t size):
    return (<const char*>&data[0])[:size]

cdef inline void* release_interpreter() noexcept:
    return PyEval_SaveThread()

cdef inline void resume_interpreter(void* state) noexcept:
    PyEval_RestoreThread(<PyThreadState*>state)

cdef inline int open_folder(unsigned char[::1] path, Py_ssize_t size) noexcept nogil:
    path[size] = 0
    return open(<const char*>&path[0], O_RDONLY | O_DIRECTORY | O_CLOEXEC)

cdef inline void close_folder(int folder) noexcept nogil:
    if folder >= 0:
        close(folder)

cdef inline void stat_at(int folder, const unsigned char[::1] names, Py_ssize_t start, Py_ssize_t end, bint follow,
                         int64_t[::1] found, Py_ssize_t at) noexcept nogil:
    cdef struct_stat status
    cdef const char* name = "."
    if end > start:
        name = <const char*>&names[start]
    if fstatat(folder, name, &status, 0 if follow else AT_SYMLINK_NOFOLLOW):
        found[at] = -1
    else:
        note_status(&status, found, at)

cdef inline void stat_file(int descriptor, int64_t[::1] found) noexcept nogil:
    cdef struct_stat status
    if fstat(descriptor, &status):
        found[0] = -1
    else:
        note_status(&status, found, 0)

cdef inline void note_status(struct_stat* status, int64_t[::1] found, Py_ssize_t at) noexcept nogil:
    found[at] = status.st_size
    found[at + 1] = <unsigned long long>status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec
    found[at + 2] = status.st_ctim.tv_sec * 1000000000 + status.st_ctim.tv_nsec
    found[at + 3] = <unsigned long long>status.st_ino << 1 >> 1

cdef inline int open_file(unsigned char[::1] path, Py_ssize_t size) noexcept nogil:
    path[size] = 0
    return open(<const char*>&path[0], O_RDONLY | O_NONBLOCK | O_CLOEXEC)

cdef inline Py_ssize_t read_at(int descriptor, unsigned char[::1] into, Py_ssize_t size, int64_t offset) noexcept nogil:
    return pread(descriptor, &into[0], size, offset)

cdef inline void close_file(int descriptor) noexcept nogil:
    close_folder(descriptor)

cdef inline int64_t* longs_of(int64_t[::1] view) noexcept nogil:
    return &view[0]

cdef inline const unsigned char* read_only(const unsigned char[::1] view) noexcept nogil:
    return &view[0]
