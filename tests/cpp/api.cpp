// One translation unit, because it is built several ways and the standard headers are most of that.
#include "api/after_main.hpp"
#include "api/containers.hpp"
#include "api/domains.hpp"
#include "api/frames.hpp"
#include "api/objects.hpp"
#include "api/timer_info.hpp"
#include "api/timers.hpp"

#ifdef __cpp_impl_coroutine
#include "api/coroutines.hpp"
#endif

#if TN_DETAIL_EXCEPTIONS
#include "api/exceptions.hpp"
#endif

int main() {
    objects::run();
    containers::run();
    timers::run();
    timer_info::run();
    domains::run();
#ifdef __cpp_impl_coroutine
    coroutines::run();
#endif
    frames::run();
#if TN_DETAIL_EXCEPTIONS
    exceptions::run();
#endif
    after_main::run();
}
