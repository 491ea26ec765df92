// Asio's deadline_timer, whose times are Boost's posix_time, on tenure's wheel. See docs/asio.md.
#ifndef TENURE_ASIO_DEADLINE_TIMER_HPP
#define TENURE_ASIO_DEADLINE_TIMER_HPP

#include "waitable_timer.hpp"

#include <boost/date_time/posix_time/posix_time_types.hpp>

namespace tenure {
namespace asio {
namespace detail {

// Asio's `time_traits`, which newer versions deprecate or leave out.
struct posix_traits {
    using time_type = boost::posix_time::ptime;
    using duration_type = boost::posix_time::time_duration;

    static time_type now() { return boost::posix_time::microsec_clock::universal_time(); }
    static time_type add(const time_type &time, const duration_type &delay) { return time + delay; }
    static duration_type subtract(const time_type &late, const time_type &early) {
        return late - early;
    }
    static bool less_than(const time_type &left, const time_type &right) { return left < right; }
    static duration_type to_posix_duration(const duration_type &delay) { return delay; }
};

// Time traits as both a clock and its wait traits.
template <class Traits>
struct posix_clock {
    using rep = std::int64_t;
    using period = std::ratio<1, boost::posix_time::time_res_traits::ticks_per_second>;
    using duration = std::chrono::duration<rep, period>;
    using time_point = std::chrono::time_point<posix_clock>;
    static constexpr bool is_steady = false;

    // As in Asio, a timer whose expiry is not a date is due at once.
    static time_point from(const boost::posix_time::ptime &time) {
        if (time.is_pos_infinity()) return (time_point::max)();
        if (time.is_special()) return (time_point::min)();
        const boost::posix_time::ptime epoch(boost::gregorian::date(1970, 1, 1));
        return time_point(duration((time - epoch).ticks()));
    }

    static time_point now() { return from(Traits::now()); }

    // Bounded, because posix_time gives special meanings to the largest numbers.
    static duration to_wait_duration(const duration &left) {
        const duration day = std::chrono::hours(24);
        const rep ticks = (std::max)(-day, (std::min)(left, day)).count();
        return duration(
            Traits::to_posix_duration(boost::posix_time::time_duration(0, 0, 0, ticks)).ticks());
    }
};

} // namespace detail

/// Asio's `basic_deadline_timer`, with the promise that `basic_waitable_timer` adds.
template <class Time, class TimeTraits = detail::posix_traits,
          class Executor = detail::net::any_io_executor>
class basic_deadline_timer {
    static_assert(std::is_same<typename TimeTraits::time_type, boost::posix_time::ptime>::value &&
                      std::is_same<Time, boost::posix_time::ptime>::value,
                  "for times other than posix_time::ptime, use basic_waitable_timer with a clock");

    using error_code = detail::error_code;
    using clock = detail::posix_clock<TimeTraits>;
    using inner_timer = basic_waitable_timer<clock, clock, Executor>;

public:
    using executor_type = Executor;
    using traits_type = TimeTraits;
    using time_type = typename TimeTraits::time_type;
    using duration_type = typename TimeTraits::duration_type;

    template <class Other>
    struct rebind_executor {
        using other = basic_deadline_timer<Time, TimeTraits, Other>;
    };

    explicit basic_deadline_timer(const executor_type &executor)
        : basic_deadline_timer(executor, time_type()) {}

    basic_deadline_timer(const executor_type &executor, const time_type &time)
        : expiry_(time), timer_(executor, clock::from(time)) {}

    basic_deadline_timer(const executor_type &executor, const duration_type &delay)
        : basic_deadline_timer(executor, from_now(delay)) {}

    template <class Context, class = detail::if_context<Context>>
    explicit basic_deadline_timer(Context &context) : basic_deadline_timer(context, time_type()) {}

    template <class Context, class = detail::if_context<Context>>
    basic_deadline_timer(Context &context, const time_type &time)
        : expiry_(time), timer_(context, clock::from(time)) {}

    template <class Context, class = detail::if_context<Context>>
    basic_deadline_timer(Context &context, const duration_type &delay)
        : basic_deadline_timer(context, from_now(delay)) {}

    /// Pending waits move too. `other` is left as if it had just been made from its executor.
    basic_deadline_timer(basic_deadline_timer &&other) noexcept
        : expiry_(other.expiry_), timer_(std::move(other.timer_)) {
        other.expiry_ = time_type();
    }

    basic_deadline_timer &operator=(basic_deadline_timer &&other) noexcept {
        if (this == &other) return *this;
        timer_ = std::move(other.timer_);
        expiry_ = other.expiry_;
        other.expiry_ = time_type();
        return *this;
    }

    const executor_type &get_executor() const noexcept { return timer_.get_executor(); }

    time_type expires_at() const { return expiry_; }
    duration_type expires_from_now() const {
        return TimeTraits::subtract(expiry_, TimeTraits::now());
    }

    /// Sets the expiry, and returns how many waits that cancelled.
    std::size_t expires_at(const time_type &time) {
        expiry_ = time;
        return timer_.expires_at(clock::from(time));
    }

    std::size_t expires_at(const time_type &time, error_code &error) {
        error.clear();
        return expires_at(time);
    }

    std::size_t expires_from_now(const duration_type &delay) { return expires_at(from_now(delay)); }
    std::size_t expires_from_now(const duration_type &delay, error_code &error) {
        return expires_at(from_now(delay), error);
    }

    std::size_t cancel() { return timer_.cancel(); }
    std::size_t cancel(error_code &error) { return timer_.cancel(error); }
    std::size_t cancel_one() { return timer_.cancel_one(); }
    std::size_t cancel_one(error_code &error) { return timer_.cancel_one(error); }

    void wait() { timer_.wait(); }
    void wait(error_code &error) { timer_.wait(error); }

    template <class Token = typename detail::net::default_completion_token<Executor>::type>
    auto async_wait(Token &&token = Token())
        -> decltype(std::declval<inner_timer &>().async_wait(std::forward<Token>(token))) {
        return timer_.async_wait(std::forward<Token>(token));
    }

private:
    static time_type from_now(const duration_type &delay) {
        return TimeTraits::add(TimeTraits::now(), delay);
    }

    time_type expiry_;
    inner_timer timer_;
};

using deadline_timer = basic_deadline_timer<boost::posix_time::ptime>;

} // namespace asio
} // namespace tenure

#endif
