// A timer that must be due has an expiry in the past and one that must not is hours away, so no
// result depends on the machine's speed. A wait that wrongly keeps `run` going meets the time
// limit.
#pragma once

#include <tenure/asio.hpp>

#include "../c/check.h"

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/io_context_strand.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_future.hpp>
#include <functional>
#include <random>
#include <stdexcept>
#include <string>

namespace net = boost::asio;
using boost::system::error_code;
using std::chrono::hours;
using std::chrono::milliseconds;
using tenure::asio::queue;
using tenure::asio::steady_timer;
using tenure::asio::timer;

// Long past, and in the order of `rank`.
inline timer::time_point past(int rank = 0) {
    return timer::time_point(std::chrono::nanoseconds(1000 + rank));
}

// Appends its name to a log, with '+' for success and '-' for an abort, and then does `next`.
struct Note {
    void operator()(const error_code &error) const {
        CHECK(!error || error == net::error::operation_aborted);
        *log += {name, error ? '-' : '+'};
        if (next) next();
    }

    std::string *log;
    char name;
    std::function<void()> next;
};

struct Loop {
    Note note(char name, std::function<void()> next = nullptr) { return {&log, name, next}; }

    // Runs out of work, and returns what was noted.
    std::string run() {
        io.restart();
        io.run();
        std::string noted;
        noted.swap(log);
        return noted;
    }

    std::string log;
    net::io_context io;
    queue timers{io};
};

template <class Exception, class Action>
bool throws(Action action) {
    try {
        action();
    } catch (const Exception &) {
        return true;
    }
    return false;
}
