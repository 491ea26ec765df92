// How a timer stores a callable, calls it, and finds it again.
#ifndef TENURE_DETAIL_TIMER_CALLBACK_HPP
#define TENURE_DETAIL_TIMER_CALLBACK_HPP

#include "../duration.hpp"
#include "callback.hpp"
#include "config.hpp"

#include <tenure.h>
#include <type_traits>

namespace tenure {
namespace detail {

template <class Stored>
using FitsInTimer = std::integral_constant<bool, std::is_trivially_copyable<Stored>::value &&
                                                     sizeof(Stored) <= TN_TIMER_PAYLOAD_SIZE>;

/// The C callbacks for a callable of one type. Their addresses are all that records that type.
template <class Stored, class Event>
class TimerCallback {
public:
    static void call_payload(void *payload, const tn_timer_event *event) noexcept {
        keep_distinct();
        Advance::guard(event->queue, [=] {
            call_with_optional(0, *static_cast<Stored *>(payload), describe(event));
        });
    }

    static void call_context(void *context, const tn_timer_event *event) noexcept {
        keep_distinct();
        Callback<Stored>::call_with(context, describe(event));
    }

    /// Null unless the timer was started with a `Stored`. `payload` is an aligned copy of its own.
    static const Stored *find(const tn_timer_info &info, const void *payload) noexcept {
        if (info.callback == call_context) return &Callback<Stored>::function_in(info.context);
        return info.callback == call_payload ? static_cast<const Stored *>(payload) : nullptr;
    }

private:
    static Event describe(const tn_timer_event *event) noexcept {
        return {{event->queue, event->timer}, Nanoseconds(event->deadline), event->missed};
    }

    // Some linkers give one address to functions whose code is the same, but never to variables.
    TN_DETAIL_PER_MODULE static void keep_distinct() noexcept {
        static volatile char own;
        const char read = own;
        static_cast<void>(read);
    }
};

} // namespace detail
} // namespace tenure

#endif
