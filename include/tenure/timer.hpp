// One timer of a queue.
#ifndef TENURE_TIMER_HPP
#define TENURE_TIMER_HPP

#include "detail/reference.hpp"
#include "duration.hpp"

#include <cstdint>
#include <tenure.h>
#include <utility>

namespace tenure {

/// Names a timer, and keeps neither it nor its queue alive. Once either has ended, every call is a
/// quiet false.
class Timer {
public:
    constexpr Timer() noexcept : queue_(TN_NULL), timer_(0) {}
    constexpr Timer(tn_ref queue, tn_timer timer) noexcept : queue_(queue), timer_(timer) {}

    /// Whether it was started at all; see `is_pending`.
    explicit operator bool() const noexcept { return timer_ != 0; }
    tn_timer handle() const noexcept { return timer_; }

    /// True if a call was pending. It will not happen.
    bool cancel() const noexcept { return ask(tn_timer_cancel); }

    /// Cancels from any thread. The timer may fire until its queue's next advance.
    bool post_cancel() const noexcept {
        return ask([](tn_ref queue, tn_timer timer) {
            return tn_timers_post_cancel(queue, timer) == TN_OK;
        });
    }

    /// Moves the next call to `delay` from the queue's clock.
    bool restart(Duration delay) const noexcept {
        return ask(tn_timer_restart, delay.nanoseconds());
    }

    bool pause() const noexcept { return ask(tn_timer_pause); }
    bool resume() const noexcept { return ask(tn_timer_resume); }
    bool is_paused() const noexcept { return ask(tn_timer_is_paused); }
    bool is_pending() const noexcept { return ask(tn_timer_remaining, nullptr); }

    /// The time to the next call, or `never()` if there is none.
    Nanoseconds remaining() const noexcept {
        std::uint64_t left = 0;
        return ask(tn_timer_remaining, &left) ? Nanoseconds(left) : never();
    }

    friend bool operator==(const Timer &a, const Timer &b) noexcept {
        return a.queue_ == b.queue_ && a.timer_ == b.timer_;
    }

    friend bool operator!=(const Timer &a, const Timer &b) noexcept { return !(a == b); }

private:
    friend class ScopedTimer;

    template <class Function, class... Args>
    bool ask(Function function, Args... args) const noexcept {
        if (timer_ == 0) return false;
        const detail::Reference queue(tn_try_retain(queue_));
        return queue && function(queue.get(), timer_, args...);
    }

    tn_ref queue_;
    tn_timer timer_;
};

/// Cancels its timer when it is dropped or given another.
class ScopedTimer {
public:
    constexpr ScopedTimer() noexcept : timer_() {}
    ScopedTimer(Timer timer) noexcept : timer_(timer) {}
    ScopedTimer(ScopedTimer &&other) noexcept : timer_(other.detach()) {}

    // Cancelling destroys a callback, which may own this, so it comes last.
    ScopedTimer &operator=(ScopedTimer &&other) noexcept {
        ScopedTimer old(std::move(other));
        std::swap(timer_, old.timer_);
        if (old.timer_ == timer_) old.detach();
        return *this;
    }

    ~ScopedTimer() { reset(); }

    /// Cancels now. On a thread that does not own the queue, that is reported and posted instead.
    void reset() noexcept {
        const Timer timer = detach();
        if (!timer) return;
        // An earlier call's error must not pass for this one's.
        if (tn_last_error() == TN_ERROR_WRONG_THREAD) tn_clear_error();
        timer.ask([](tn_ref queue, tn_timer handle) {
            tn_timer_cancel_noreply(queue, handle);
            return true;
        });
        if (tn_last_error() == TN_ERROR_WRONG_THREAD) timer.post_cancel();
    }

    /// Lets the timer run on, and becomes empty.
    Timer detach() noexcept {
        const Timer timer = timer_;
        timer_ = Timer();
        return timer;
    }

    Timer get() const noexcept { return timer_; }
    const Timer *operator->() const noexcept { return &timer_; }
    explicit operator bool() const noexcept { return static_cast<bool>(timer_); }

private:
    Timer timer_;
};

/// What a timer's callback gets, if it has a parameter.
struct TimerEvent {
    Timer timer;
    /// When this call was due.
    Nanoseconds deadline;
    /// Later periods that were also due and get no call of their own.
    std::uint64_t missed;
};

} // namespace tenure

#endif
