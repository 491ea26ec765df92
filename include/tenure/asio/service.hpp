// Part of tenure/asio.hpp: ties drivers to the life of their execution context.
//
// A pending handler often owns its own timer, so only the context's end can free either.
#ifndef TENURE_ASIO_SERVICE_HPP
#define TENURE_ASIO_SERVICE_HPP

#include "driver.hpp"

#include <algorithm>
#include <vector>

namespace tenure {
namespace asio {
namespace detail {

// The one driver that a context's timers on this clock share.
template <class Clock, class Traits>
class clock_service final : public net::execution_context::service {
public:
    using driver_type = clock_driver<Clock, Traits>;

    static net::execution_context::id id;

    explicit clock_service(net::execution_context &owner)
        : net::execution_context::service(owner),
          driver_(std::make_shared<driver_type>(owner, time_scale<Clock>(), TN_NULL)) {}

    const std::shared_ptr<driver_type> &get() const noexcept { return driver_; }

private:
    void shutdown() override { driver_->shut_down(); }

    const std::shared_ptr<driver_type> driver_;
};

template <class Clock, class Traits>
net::execution_context::id clock_service<Clock, Traits>::id;

// The drivers of a context's queues. A template only so that `id` can be defined in a header.
template <class Driver>
class queue_service final : public net::execution_context::service {
public:
    static net::execution_context::id id;

    explicit queue_service(net::execution_context &owner)
        : net::execution_context::service(owner) {}

    void add(const std::shared_ptr<Driver> &added) {
        const std::lock_guard<std::mutex> lock(mutex_);
        if (drivers_.size() == drivers_.capacity()) {
            const auto has_ended = [](const std::weak_ptr<Driver> &each) { return each.expired(); };
            drivers_.erase(std::remove_if(drivers_.begin(), drivers_.end(), has_ended),
                           drivers_.end());
        }
        drivers_.push_back(added);
    }

private:
    void shutdown() override {
        while (!drivers_.empty()) {
            const std::shared_ptr<Driver> last = drivers_.back().lock();
            drivers_.pop_back();
            if (last) last->shut_down();
        }
    }

    std::mutex mutex_;
    std::vector<std::weak_ptr<Driver>> drivers_;
};

template <class Driver>
net::execution_context::id queue_service<Driver>::id;

} // namespace detail
} // namespace asio
} // namespace tenure

#endif
