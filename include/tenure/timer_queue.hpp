// Timer queues that take lambdas and std::chrono durations.
#ifndef TENURE_TIMER_QUEUE_HPP
#define TENURE_TIMER_QUEUE_HPP

#include "detail/callback.hpp"
#include "duration.hpp"
#include "ptr.hpp"
#include "timer.hpp"

#include <cstddef>
#include <cstdint>
#include <new>
#include <tenure.h>
#include <type_traits>
#include <utility>

namespace tenure {

/// Describes a timer: `TimerOptions().every(1s).count(3).target(this)`.
class TimerOptions {
public:
    TimerOptions() noexcept : spec_() { spec_.size = sizeof spec_; }

    /// The first call comes `delay` from the queue's clock. The default is one interval.
    TimerOptions &after(Duration delay) noexcept { return first_call(delay, false); }

    /// The first call comes when the queue's clock reads `time`.
    TimerOptions &at(Duration time) noexcept { return first_call(time, true); }

    /// Repeats. An interval of 0 or less counts as 1 ns.
    TimerOptions &every(Duration interval) noexcept {
        spec_.interval = interval.nanoseconds() == 0 ? 1 : interval.nanoseconds();
        if (!has_first_call_) spec_.delay = interval.nanoseconds();
        return *this;
    }

    /// Calls in all. 0, the default, is no limit.
    TimerOptions &count(std::uint64_t calls) noexcept {
        spec_.count = calls;
        return *this;
    }

    /// The timer ends when `object` dies, and retains it only during a call.
    TimerOptions &target(detail::Borrowed<const Object> object) noexcept {
        spec_.target = object.handle;
        return *this;
    }

    /// See the `TN_TIMER_*` flags of the same names.
    TimerOptions &retain_target(bool on = true) noexcept {
        return flag(TN_TIMER_RETAIN_TARGET, on);
    }
    TimerOptions &catch_up(bool on = true) noexcept { return flag(TN_TIMER_CATCH_UP, on); }
    TimerOptions &spread(bool on = true) noexcept { return flag(TN_TIMER_SPREAD, on); }

private:
    friend class TimerQueue;

    TimerOptions &first_call(Duration time, bool is_absolute) noexcept {
        spec_.delay = time.nanoseconds();
        has_first_call_ = true;
        return flag(TN_TIMER_ABSOLUTE, is_absolute);
    }

    TimerOptions &flag(std::uint32_t bit, bool on) noexcept {
        spec_.flags = on ? spec_.flags | bit : spec_.flags & ~bit;
        return *this;
    }

    tn_timer_spec spec_;
    bool has_first_call_ = false;
};

namespace detail {

template <class Given, class Stored = typename std::decay<Given>::type>
using FitsInTimer = std::integral_constant<bool, std::is_trivially_copyable<Stored>::value &&
                                                     sizeof(Stored) <= TN_TIMER_PAYLOAD_SIZE>;

} // namespace detail

enum class RunMode : std::uint32_t {
    until_empty = TN_RUN_UNTIL_EMPTY,
    until_stopped = TN_RUN_UNTIL_STOPPED,
    once = TN_RUN_ONCE,
    no_wait = TN_RUN_NO_WAIT
};

/// Owns a reference to a queue; copies share it. Each method follows the `tn_timers_*` function of
/// its name. A callback takes nothing or a `const TimerEvent &`, and may be move-only. One that is
/// trivially copyable and has at most 16 bytes is stored in its timer, with no allocation.
class TimerQueue : public detail::Driver {
public:
    /// A queue whose clock moves only when you advance it.
    TimerQueue() noexcept : TimerQueue(Duration()) {}
    explicit TimerQueue(Duration start) noexcept
        : TimerQueue(detail::Reference(tn_timers_create(start.nanoseconds()))) {}

    /// A queue whose clock is `tenure::now()`.
    static TimerQueue realtime() noexcept {
        return TimerQueue(detail::Reference(tn_timers_create_realtime()));
    }

    /// Retains a queue from the C API.
    static TimerQueue from_handle(tn_ref queue) noexcept {
        return TimerQueue(detail::Reference(tn_retain(queue)));
    }

    template <class Function>
    Timer start(const TimerOptions &options, Function &&function) const {
        return start_as(detail::FitsInTimer<Function>(), options, std::forward<Function>(function));
    }

    template <class Function>
    Timer after(Duration delay, Function &&function) const {
        return after(delay, nullptr, std::forward<Function>(function));
    }

    template <class Function>
    Timer after(Duration delay, detail::Borrowed<const Object> target, Function &&function) const {
        return start(TimerOptions().after(delay).target(target), std::forward<Function>(function));
    }

    template <class Function>
    Timer every(Duration interval, Function &&function) const {
        return every(interval, nullptr, std::forward<Function>(function));
    }

    template <class Function>
    Timer every(Duration interval, detail::Borrowed<const Object> target,
                Function &&function) const {
        return start(TimerOptions().every(interval).target(target),
                     std::forward<Function>(function));
    }

    /// From any thread: has the queue's owner call `function` at the start of its next advance.
    template <class Function>
    bool post(Function &&function) const {
        return post_through(tn_timers_post, std::forward<Function>(function));
    }

    /// `start` from any thread.
    template <class Function>
    Timer post_start(const TimerOptions &options, Function &&function) const {
        return start_through(tn_timers_post_start, options, std::forward<Function>(function));
    }

    std::size_t discard_posts() const noexcept { return tn_timers_discard_posts(handle()); }

    /// Moves the clock and returns the number of timer calls. If callbacks throw, the rest still
    /// run, and then the first exception is rethrown.
    std::size_t advance_to(Duration time) const {
        detail::Advance advance(driven());
        return advance.finish(tn_timers_advance(handle(), time.nanoseconds()));
    }

    std::size_t advance_by(Duration step) const {
        const std::uint64_t start = now().count(), sum = start + step.nanoseconds();
        return advance_to(sum < start ? never() : Nanoseconds(sum));
    }

    /// Like `advance_to`, but leaves the rest due once a limit is reached. 0 is no limit.
    std::size_t advance_within(Duration time, std::size_t max_calls,
                               Duration max_time = Duration()) const {
        detail::Advance advance(driven());
        return advance.finish(tn_timers_advance_within(handle(), time.nanoseconds(), max_calls,
                                                       max_time.nanoseconds()));
    }

    /// Drives the queue in real time. An exception ends the loop after the pass that threw it.
    bool run(RunMode mode = RunMode::until_empty) const {
        detail::Advance advance(driven(), detail::Advance::loop);
        return advance.finish(tn_timers_run(handle(), static_cast<std::uint32_t>(mode)) == TN_OK);
    }

    /// From any thread.
    bool stop() const noexcept { return tn_timers_stop(handle()) == TN_OK; }

    Nanoseconds now() const noexcept { return Nanoseconds(tn_timers_now(handle())); }
    std::size_t size() const noexcept { return tn_timers_count(handle()); }

    Nanoseconds next_deadline() const noexcept {
        return Nanoseconds(tn_timers_next_deadline(handle()));
    }

    int fd() const noexcept { return tn_timers_fd(handle()); }

    int timeout_ms() const noexcept { return tn_timers_timeout_ms(handle(), now().count()); }

    std::size_t cancel_target(detail::Borrowed<const Object> target) const noexcept {
        return tn_timers_cancel_target(handle(), target.handle);
    }

    std::size_t pause_target(detail::Borrowed<const Object> target) const noexcept {
        return tn_timers_pause_target(handle(), target.handle);
    }

    std::size_t resume_target(detail::Borrowed<const Object> target) const noexcept {
        return tn_timers_resume_target(handle(), target.handle);
    }

private:
    explicit TimerQueue(detail::Reference queue) noexcept : Driver(std::move(queue)) {}

    static TimerEvent describe(const tn_timer_event *event) noexcept {
        return {Timer(event->queue, event->timer), Nanoseconds(event->deadline), event->missed};
    }

    template <class Function>
    Timer start_as(std::false_type, const TimerOptions &options, Function &&function) const {
        return start_through(tn_timer_start, options, std::forward<Function>(function));
    }

    template <class Function>
    Timer start_as(std::true_type, const TimerOptions &options, Function &&function) const {
        // A payload has no room to say where its exceptions go, so it takes this module's way.
        if (!driven().is_local())
            return start_as(std::false_type(), options, std::forward<Function>(function));
        using Stored = typename std::decay<Function>::type;
        alignas(TN_TIMER_PAYLOAD_SIZE) unsigned char payload[sizeof(Stored) <= 8 ? 8 : 16] = {};
        const Stored *const stored =
            ::new (static_cast<void *>(payload)) Stored(std::forward<Function>(function));
        tn_timer_spec spec = options.spec_;
        spec.callback = [](void *copy, const tn_timer_event *event) noexcept {
            detail::Advance::guard(event->queue, [=] {
                detail::call_with_optional(0, *static_cast<Stored *>(copy), describe(event));
            });
        };
        if (detail::is_missing(*stored)) spec.callback = nullptr;
        const tn_ref queue = handle();
        return Timer(queue, tn_timer_start_with_payload(queue, &spec, payload, sizeof payload));
    }

    template <class Start, class Function>
    Timer start_through(Start begin, const TimerOptions &options, Function &&function) const {
        using Held = detail::CallbackFor<Function>;
        tn_timer_spec spec = options.spec_;
        spec.cleanup = Held::destroy;
        spec.callback = [](void *context, const tn_timer_event *event) noexcept {
            Held::call_with(context, describe(event));
        };
        return Held::hand_over(driven(), std::forward<Function>(function), [&](void *context) {
            spec.context = context;
            if (!context) spec.callback = nullptr;
            const tn_ref queue = handle();
            return Timer(queue, begin(queue, &spec));
        });
    }
};

} // namespace tenure

#endif
