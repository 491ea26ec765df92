// The settings that a timer is started with.
#ifndef TENURE_TIMER_OPTIONS_HPP
#define TENURE_TIMER_OPTIONS_HPP

#include "duration.hpp"
#include "ptr.hpp"

#include <cstdint>
#include <tenure.h>

namespace tenure {
namespace detail {

/// To the library an interval of 0 means no repeats.
inline std::uint64_t repeating(Duration interval) noexcept {
    return interval.nanoseconds() == 0 ? 1 : interval.nanoseconds();
}

} // namespace detail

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
        spec_.interval = detail::repeating(interval);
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
    friend class TimerInfo;
    friend class TimerQueue;

    // Field by field: a wide load of fields that have just been stored would stall the processor.
    tn_timer_spec spec() const noexcept {
        tn_timer_spec copy = tn_timer_spec();
        copy.size = sizeof copy;
        copy.flags = spec_.flags;
        copy.delay = spec_.delay;
        copy.interval = spec_.interval;
        copy.count = spec_.count;
        copy.target = spec_.target;
        return copy;
    }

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

} // namespace tenure

#endif
