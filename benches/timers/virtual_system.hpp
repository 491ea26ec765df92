// Replaces the system calls that the peers' loops make, for the whole program. Their clocks read
// virtual time and their polls return at once, so they are charged for timer work and nothing else.
#pragma once

#include "record.hpp"

#include <sys/epoll.h>
#include <sys/time.h>

namespace timers {
// How long the latest poll asked to sleep.
inline int poll_timeout_ms;
} // namespace timers

extern "C" {

int clock_gettime(clockid_t clock, timespec *time) noexcept {
    if (timers::clock_costs_real_time) bench::real_clock_gettime(clock, time);
    time->tv_sec = time_t(timers::virtual_now / timers::second);
    time->tv_nsec = long(timers::virtual_now % timers::second);
    return 0;
}

int gettimeofday(timeval *time, void *) noexcept {
    time->tv_sec = time_t(timers::virtual_now / timers::second);
    time->tv_usec = long(timers::virtual_now % timers::second / timers::microsecond);
    return 0;
}

int epoll_wait(int, epoll_event *, int, int timeout_ms) {
    timers::poll_timeout_ms = timeout_ms;
    return 0;
}

// Asio wakes its loop with this whenever a new timer is the earliest.
int epoll_ctl(int, int, int, epoll_event *) noexcept { return 0; }
}
