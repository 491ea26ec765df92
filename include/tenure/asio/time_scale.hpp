// Part of tenure/asio.hpp: any clock's time points as the library's times.
#ifndef TENURE_ASIO_TIME_SCALE_HPP
#define TENURE_ASIO_TIME_SCALE_HPP

#include <cstdint>
#include <tenure.h>
#include <type_traits>

namespace tenure {
namespace asio {
namespace detail {

// Saturates, so that the longest duration means "never".
template <class Clock>
typename Clock::time_point from_now(const typename Clock::duration &delay) {
    using time_point = typename Clock::time_point;
    const time_point now = Clock::now();
    if (now >= time_point()) {
        return delay > (time_point::max)() - now ? (time_point::max)() : now + delay;
    }
    return delay < (time_point::min)() - now ? (time_point::min)() : now + delay;
}

// A clock's epoch may be anywhere, so times count from a moment near the present, and reach 146
// years each way. A tick of the clock is a whole number of units, so rounding makes no timer early.
template <class Clock>
class time_scale {
public:
    using time_point = typename Clock::time_point;

    time_scale() : time_scale(Clock::now(), reach) {}
    time_scale(const time_point &origin, std::uint64_t at_origin)
        : origin_(origin), at_origin_(at_origin) {}

    std::uint64_t to_units(const time_point &time) const noexcept {
        if (time < origin_) return at_origin_ - units_between(time, origin_, is_exact());
        const std::uint64_t ahead = units_between(origin_, time, is_exact());
        return ahead == reach ? TN_NEVER : at_origin_ + ahead;
    }

    // The first time point that is no earlier.
    time_point from_units(std::uint64_t units) const noexcept {
        if (units >= at_origin_) {
            const std::uint64_t ahead = units - at_origin_;
            if (ahead >= units_between(origin_, (time_point::max)(), is_exact())) {
                return (time_point::max)();
            }
            return origin_ + to_duration(ahead + units_per_tick - 1, is_exact());
        }
        const std::uint64_t behind = at_origin_ - units;
        if (behind >= units_between((time_point::min)(), origin_, is_exact())) {
            return (time_point::min)();
        }
        return origin_ - to_duration(behind, is_exact());
    }

private:
    using duration = typename Clock::duration;
    using rep = typename duration::rep;
    using is_exact = std::is_integral<rep>;

    static constexpr double nanoseconds_per_tick =
        1e9 * duration::period::num / duration::period::den;

    enum : std::uint64_t {
        reach = std::uint64_t(1) << 62,
        units_per_tick =
            is_exact::value && nanoseconds_per_tick > 1 ? std::uint64_t(nanoseconds_per_tick) : 1
    };

    // At most `reach`. The difference of the counts may not fit in a signed number.
    static std::uint64_t units_between(const time_point &early, const time_point &late,
                                       std::true_type) noexcept {
        const std::uint64_t ticks = static_cast<std::uint64_t>(late.time_since_epoch().count()) -
                                    static_cast<std::uint64_t>(early.time_since_epoch().count());
        return ticks < reach / units_per_tick ? ticks * units_per_tick : std::uint64_t(reach);
    }

    static std::uint64_t units_between(const time_point &early, const time_point &late,
                                       std::false_type) noexcept {
        const double units = static_cast<double>((late - early).count()) * nanoseconds_per_tick;
        return units < double(reach) ? static_cast<std::uint64_t>(units) : std::uint64_t(reach);
    }

    static duration to_duration(std::uint64_t units, std::true_type) noexcept {
        return duration(static_cast<rep>(units / units_per_tick));
    }

    static duration to_duration(std::uint64_t units, std::false_type) noexcept {
        return duration(static_cast<rep>(static_cast<double>(units) / nanoseconds_per_tick));
    }

    time_point origin_;
    std::uint64_t at_origin_;
};

} // namespace detail
} // namespace asio
} // namespace tenure

#endif
