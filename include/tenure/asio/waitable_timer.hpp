// Part of tenure/asio.hpp: steady_timer, system_timer and the template behind them.
#ifndef TENURE_ASIO_WAITABLE_TIMER_HPP
#define TENURE_ASIO_WAITABLE_TIMER_HPP

#include "service.hpp"
#include "timer_core.hpp"

#include <chrono>

namespace tenure {
namespace asio {
namespace detail {

template <class Context>
using if_context =
    typename std::enable_if<std::is_convertible<Context &, net::execution_context &>::value>::type;

template <class From, class To>
using if_convertible = typename std::enable_if<std::is_convertible<From, To>::value>::type;

} // namespace detail

/// Asio's `basic_waitable_timer`, with one more promise: a wait that is cancelled before its
/// handler has started reports `operation_aborted`, even if the timer was already due. Changing the
/// expiry, assigning to the timer and destroying it all cancel.
template <class Clock, class WaitTraits = detail::net::wait_traits<Clock>,
          class Executor = detail::net::any_io_executor>
class basic_waitable_timer {
    using error_code = detail::error_code;
    using initiation = detail::initiation<basic_waitable_timer>;
    using service = detail::clock_service<Clock, WaitTraits>;
    using driver = typename service::driver_type;

public:
    using executor_type = Executor;
    using clock_type = Clock;
    using duration = typename Clock::duration;
    using time_point = typename Clock::time_point;
    using traits_type = WaitTraits;

    template <class Other>
    struct rebind_executor {
        using other = basic_waitable_timer<Clock, WaitTraits, Other>;
    };

    explicit basic_waitable_timer(const executor_type &executor)
        : basic_waitable_timer(executor, time_point()) {}

    basic_waitable_timer(const executor_type &executor, const time_point &time)
        : expiry_(time),
          core_(detail::net::use_service<service>(detail::context_of(executor)).get(),
                detail::target_of(executor)),
          executor_(executor) {}

    basic_waitable_timer(const executor_type &executor, const duration &delay)
        : basic_waitable_timer(executor, detail::from_now<Clock>(delay)) {}

    template <class Context, class = detail::if_context<Context>>
    explicit basic_waitable_timer(Context &context) : basic_waitable_timer(context, time_point()) {}

    template <class Context, class = detail::if_context<Context>>
    basic_waitable_timer(Context &context, const time_point &time)
        : basic_waitable_timer(executor_type(context.get_executor()), time) {
        core_.owner().note(detail::target_of(context.get_executor()));
    }

    template <class Context, class = detail::if_context<Context>>
    basic_waitable_timer(Context &context, const duration &delay)
        : basic_waitable_timer(context, detail::from_now<Clock>(delay)) {}

    /// Pending waits move too. `other` is left as if it had just been made from its executor.
    basic_waitable_timer(basic_waitable_timer &&other) noexcept
        : expiry_(other.take_expiry()), core_(std::move(other.core_)), executor_(other.executor_) {}

    template <class Other, class = detail::if_convertible<Other, Executor>>
    basic_waitable_timer(basic_waitable_timer<Clock, WaitTraits, Other> &&other)
        : basic_waitable_timer(other, executor_type(other.executor_), converting()) {}

    basic_waitable_timer &operator=(basic_waitable_timer &&other) noexcept {
        if (this == &other) return *this;
        expiry_ = other.take_expiry();
        core_ = std::move(other.core_);
        // An executor can be copied, but need not be assignable.
        executor_.~Executor();
        ::new (static_cast<void *>(std::addressof(executor_))) Executor(other.executor_);
        return *this;
    }

    template <class Other, class = detail::if_convertible<Other, Executor>>
    basic_waitable_timer &operator=(basic_waitable_timer<Clock, WaitTraits, Other> &&other) {
        *this = basic_waitable_timer(std::move(other));
        return *this;
    }

    const executor_type &get_executor() const noexcept { return executor_; }
    time_point expiry() const { return expiry_; }

    /// Sets the expiry, and returns how many waits that cancelled.
    std::size_t expires_at(const time_point &time) {
        expiry_ = time;
        return core_.cancel();
    }

    std::size_t expires_after(const duration &delay) {
        detail::prefetch(*this);
        return expires_at(detail::from_now<Clock>(delay));
    }

    /// Returns how many waits will now report `operation_aborted`. No handler runs inside it.
    std::size_t cancel() { return core_.cancel(); }

    /// Like `cancel`, for the oldest wait only.
    std::size_t cancel_one() { return core_.cancel(1); }

    /// Blocks the thread until the expiry.
    void wait() { blocking_timer().wait(); }
    void wait(error_code &error) { blocking_timer().wait(error); }

    /// Completes with `void(error_code)`, and never from inside this call.
    template <class Token = typename detail::net::default_completion_token<Executor>::type>
    auto async_wait(Token &&token = Token())
        -> decltype(detail::net::async_initiate<Token, void(error_code)>(std::declval<initiation>(),
                                                                         token)) {
        return detail::net::async_initiate<Token, void(error_code)>(initiation(this), token);
    }

    // The members that newer versions of Asio have dropped.

    time_point expires_at() const { return expiry_; }

    duration expires_from_now() const {
        const time_point now = Clock::now();
        const bool is_ahead = expiry_ >= now;
        if (is_ahead && now < time_point() && expiry_ > now + (duration::max)()) {
            return (duration::max)();
        }
        if (!is_ahead && now > time_point() && expiry_ < now + (duration::min)()) {
            return (duration::min)();
        }
        return expiry_ - now;
    }

    std::size_t expires_from_now(const duration &delay) { return expires_after(delay); }

    std::size_t expires_from_now(const duration &delay, error_code &error) {
        error.clear();
        return expires_after(delay);
    }

    std::size_t expires_at(const time_point &time, error_code &error) {
        error.clear();
        return expires_at(time);
    }

    std::size_t cancel(error_code &error) {
        error.clear();
        return cancel();
    }

    std::size_t cancel_one(error_code &error) {
        error.clear();
        return cancel_one();
    }

private:
    template <class, class, class>
    friend class basic_waitable_timer;
    friend initiation;

    struct converting {};

    template <class Timer>
    basic_waitable_timer(Timer &other, const executor_type &executor, converting)
        : expiry_(other.take_expiry()), core_(std::move(other.core_), detail::target_of(executor)),
          executor_(executor) {}

    time_point take_expiry() {
        const time_point taken = expiry_;
        expiry_ = time_point();
        return taken;
    }

    typename driver::alarm_type blocking_timer() const {
        return {detail::inline_executor(core_.owner().context()), expiry_};
    }

    template <class Handler>
    void start(Handler &&handler) {
        const auto &scale = static_cast<const driver &>(core_.owner()).scale();
        core_.start(std::forward<Handler>(handler), executor_, scale.to_units(expiry_));
    }

    time_point expiry_;
    detail::timer_core core_;
    Executor executor_;
};

using steady_timer = basic_waitable_timer<std::chrono::steady_clock>;
using system_timer = basic_waitable_timer<std::chrono::system_clock>;
using high_resolution_timer = basic_waitable_timer<std::chrono::high_resolution_clock>;

} // namespace asio
} // namespace tenure

#endif
