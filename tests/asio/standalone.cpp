// The same headers on Asio without Boost. timer.cpp tests the behaviour that the two share.
#define TENURE_ASIO_STANDALONE
#include <tenure/asio.hpp>

#include "../c/check.h"

#include <string>

#ifdef BOOST_VERSION
#error "the standalone build includes Boost"
#endif

static void timers_run_on_standalone_asio() {
    asio::io_context io;
    tenure::asio::queue queue(io);
    tenure::asio::steady_timer soon(asio::make_strand(io), std::chrono::milliseconds(1));
    tenure::asio::timer far(queue, std::chrono::hours(1));
    std::string log;
    const auto note = [&](std::error_code error) {
        log += error == asio::error::operation_aborted ? '-' : '+';
        far.cancel();
    };
    far.async_wait(note);
    soon.async_wait(note);
    io.run();
    CHECK(log == "+-");
}

int main() { RUN(timers_run_on_standalone_asio); }
