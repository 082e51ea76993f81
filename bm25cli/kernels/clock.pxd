cimport cython

cpdef int kind_in(long long marks) noexcept
cpdef long long days_since_1970(long long year, long long month, long long day) noexcept
cpdef long long as_written(long long year, long long first, long long second, long long time_ms) noexcept
@cython.locals(time_ms=cython.longlong, day=cython.longlong, month=cython.longlong, year=cython.longlong,
               days=cython.longlong, last_day=cython.longlong)
cpdef long long instant(long long stamp, int kind, long long modified_ms, bint day_first) noexcept
cpdef int order_evidence(long long stamp) noexcept
