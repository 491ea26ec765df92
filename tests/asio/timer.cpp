// One translation unit, since parsing Asio is most of the cost.
#include "clocks.hpp"
#include "drop_in.hpp"
#include "handlers.hpp"
#include "lifetimes.hpp"
#include "threads.hpp"
#include "waits.hpp"

#include <unistd.h>

int main() {
    alarm(300);
    setvbuf(stdout, nullptr, _IOLBF, 0);
    run_wait_tests();
    run_handler_tests();
    run_lifetime_tests();
    run_drop_in_tests();
    run_clock_tests();
    run_thread_tests();
}
