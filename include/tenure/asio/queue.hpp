// Part of tenure/asio.hpp: a tenure queue on an io_context, and a timer that shares it with C
// timers.
//
// One thread runs the io_context, and the queue and its timers are used on that thread only.
// A handler may be bound to any executor.
#ifndef TENURE_ASIO_QUEUE_HPP
#define TENURE_ASIO_QUEUE_HPP

#include "service.hpp"
#include "timer_core.hpp"

#include <chrono>
#include <thread>

namespace tenure {
namespace asio {
namespace detail {

struct library_clock {
    using duration = std::chrono::nanoseconds;
    using rep = duration::rep;
    using period = duration::period;
    using time_point = std::chrono::time_point<library_clock>;
    static constexpr bool is_steady = true;

    static time_point now() noexcept { return time_point(duration(static_cast<rep>(tn_now()))); }
};

// The time on `tn_now()`'s clock that is no earlier than `time`.
inline std::uint64_t to_deadline(std::chrono::steady_clock::time_point time) noexcept {
#ifdef __linux__
    const std::chrono::steady_clock::time_point origin;
    const std::uint64_t at_origin = 0;
#else
    const auto origin = std::chrono::steady_clock::now();
    const std::uint64_t at_origin = tn_now();
#endif
    if (time <= origin) return at_origin;
    return at_origin + static_cast<std::uint64_t>(std::chrono::nanoseconds(time - origin).count());
}

inline std::shared_ptr<driver> open_queue_driver(net::execution_context &context, tn_ref queue) {
    using queue_driver = clock_driver<library_clock, net::wait_traits<library_clock>>;
    const time_scale<library_clock> unchanged(library_clock::time_point(), 0);
    std::shared_ptr<driver> made = std::make_shared<queue_driver>(context, unchanged, queue);
    net::use_service<queue_service<driver>>(context).add(made);
    return made;
}

} // namespace detail

/// A real-time queue that `io` advances, behind one Asio timer. It counts as work only while
/// something is pending. The queue, its timers and `io` may be destroyed in any order.
class queue {
public:
    using executor_type = detail::io_executor;

    /// The first thread to start a wait on the queue, or to use `get()`'s handle, owns it.
    explicit queue(detail::net::io_context &io) : handle_(tn_timers_create_realtime()) {
        if (!handle_) detail::throw_status(tn_last_error());
        // From here on the driver's reference is the only one.
        const std::unique_ptr<const tn_ref, void (*)(const tn_ref *)> first(
            &handle_, [](const tn_ref *handle) { tn_release(*handle); });
        driver_ = detail::open_queue_driver(io, handle_);
        tn_disown(handle_);
    }
    queue(const queue &) = delete;
    queue &operator=(const queue &) = delete;

    /// Pending waits complete with `operation_aborted`, and later ones throw.
    ~queue() { driver_->close(); }

    executor_type get_executor() const noexcept { return executor_of(*driver_); }

    /// The queue, borrowed, for `tn_timer_*`, posts and counters. Leave advancing it, and its
    /// wake-up callback, to this class.
    tn_ref get() const noexcept { return handle_; }

    /// Lets another thread take over, for a server that starts waits before its I/O thread.
    void disown() { detail::check(tn_disown(get())); }

private:
    friend class timer;

    static executor_type executor_of(const detail::driver &owner) noexcept {
        return static_cast<detail::net::io_context &>(owner.context()).get_executor();
    }

    const tn_ref handle_;
    std::shared_ptr<detail::driver> driver_;
};

/// Like `steady_timer`, but made from a queue.
class timer {
    using error_code = detail::error_code;
    using initiation = detail::initiation<timer>;

public:
    using executor_type = queue::executor_type;
    using clock_type = std::chrono::steady_clock;
    using duration = clock_type::duration;
    using time_point = clock_type::time_point;

    explicit timer(queue &owner) noexcept : timer(owner, time_point()) {}
    timer(queue &owner, const time_point &time) noexcept
        : expiry_(time), core_(owner.driver_, detail::target_of(owner.get_executor())) {}
    timer(queue &owner, const duration &delay) noexcept
        : timer(owner, detail::from_now<clock_type>(delay)) {}

    /// Pending waits move too. `other` is left as if it had just been made on its queue.
    timer(timer &&other) noexcept : expiry_(other.expiry_), core_(std::move(other.core_)) {
        other.expiry_ = time_point();
    }

    timer &operator=(timer &&other) noexcept {
        if (this == &other) return *this;
        core_ = std::move(other.core_);
        expiry_ = other.expiry_;
        other.expiry_ = time_point();
        return *this;
    }

    executor_type get_executor() const noexcept { return queue::executor_of(core_.owner()); }
    time_point expiry() const noexcept { return expiry_; }

    /// Sets the expiry, and returns how many waits that cancelled.
    std::size_t expires_at(const time_point &time) noexcept {
        expiry_ = time;
        return core_.cancel();
    }

    std::size_t expires_after(const duration &delay) noexcept {
        detail::prefetch(*this);
        return expires_at(detail::from_now<clock_type>(delay));
    }

    /// Returns how many waits will now report `operation_aborted`. No handler runs inside it.
    std::size_t cancel() noexcept { return core_.remove(); }

    /// Like `cancel`, for the oldest wait only.
    std::size_t cancel_one() noexcept { return core_.cancel(1); }

    /// Blocks the thread until the expiry.
    void wait() const {
        for (time_point now; (now = clock_type::now()) < expiry_;) {
            std::this_thread::sleep_for((std::min)(expiry_ - now, duration(std::chrono::hours(1))));
        }
    }

    void wait(error_code &error) const {
        wait();
        error.clear();
    }

    /// Completes with `void(error_code)`, and never from inside this call.
    template <class Token = typename detail::net::default_completion_token<executor_type>::type>
    auto async_wait(Token &&token = Token())
        -> decltype(detail::net::async_initiate<Token, void(error_code)>(std::declval<initiation>(),
                                                                         token)) {
        return detail::net::async_initiate<Token, void(error_code)>(initiation(this), token);
    }

private:
    friend initiation;

    template <class Handler>
    void start(Handler &&handler) {
        core_.start(std::forward<Handler>(handler), get_executor(), detail::to_deadline(expiry_));
    }

    time_point expiry_;
    detail::timer_core core_;
};

} // namespace asio
} // namespace tenure

#endif
