// Part of tenure/asio.hpp: runs the turns of a set of waits on an execution context.
//
// Handlers are called one at a time, with no lock held and no frame of the library below them. So
// they may throw or block, and several threads may be in a turn at once.
#ifndef TENURE_ASIO_DRIVER_HPP
#define TENURE_ASIO_DRIVER_HPP

#include "executors.hpp"
#include "time_scale.hpp"

#include <atomic>
#include <memory>
#include <mutex>

namespace tenure {
namespace asio {
namespace detail {

class driver;

// A wait and its handler. Both ways to end it also free it.
class wait : public tn_wait {
public:
    wait(const wait &) = delete;
    wait &operator=(const wait &) = delete;

    // It has been taken from `owner`. Sees to it that the handler is called on its executor.
    virtual void complete(driver &owner, bool is_aborted) = 0;
    // The set is done with it. Calls the handler with `result`, or not at all if that is null.
    virtual void end(driver &owner, const error_code *result) = 0;

    // A cancellation slot's pointer to this wait. Whichever ends first unties the other.
    std::atomic<wait **> watcher{nullptr};

protected:
    wait() noexcept : tn_wait() {}
    ~wait() = default;
};

class driver : public std::enable_shared_from_this<driver> {
public:
    driver(const driver &) = delete;
    driver &operator=(const driver &) = delete;

    tn_waits *waits() const noexcept { return waits_; }
    net::execution_context &context() const noexcept { return context_; }

    // Guards the pointers between waits and cancellation slots, which race on a pool of threads.
    std::mutex &ties() noexcept { return ties_; }

    // Lets a turn notice `stop`, which only an io_context can be asked about.
    void note(const io_target &target) noexcept {
        if (target.context && !io_.load()) io_.store(target.context);
    }

    // Calls the handler of a wait that was taken. This is the moment that settles its outcome.
    void call(wait &taken, bool is_aborted) {
        const bool has_expired = !is_aborted && tn_waits_finish(waits_, &taken);
        const error_code result = has_expired ? error_code() : aborted_;
        taken.end(*this, &result);
    }

    void discard(wait &taken, bool is_aborted) noexcept {
        if (!is_aborted) tn_waits_finish(waits_, &taken);
        taken.end(*this, nullptr);
    }

    bool is_closed() const noexcept { return is_closed_; }

    void close() noexcept {
        is_closed_ = true;
        tn_waits_close(waits_);
    }

    // The context is ending: handlers are destroyed instead of called.
    void shut_down() noexcept {
        is_shut_down_ = true;
        close();
        drop_alarm();
        discard_ready();
    }

protected:
    driver(net::execution_context &context, bool has_pool) noexcept
        : context_(context), has_pool_(has_pool) {}

    ~driver() {
        if (!waits_) return;
        is_shut_down_ = true;
        discard_ready();
        tn_waits_destroy(waits_);
    }

    void open(tn_ref queue, tn_clock_fn clock) {
        waits_ = tn_waits_create(queue, clock, on_request, this);
        if (!waits_) throw_status(tn_last_error());
    }

    // The handler of every wait on the alarm.
    struct turn {
        void operator()(const error_code &error) const { self->take_turn(!error); }
        std::shared_ptr<driver> self;
    };

    // These add to `queued_turns_` each wait that they cancel, since that becomes a turn.
    virtual void post_turn() = 0;
    virtual void set_alarm(std::uint64_t deadline) = 0;
    virtual void drop_alarm() noexcept = 0;

    std::atomic<std::ptrdiff_t> queued_turns_{0};

private:
    // How many handlers a turn may call before sockets get theirs.
    enum { handlers_per_turn = 256 };

    struct pool_scope {
        ~pool_scope() {
            if (pool) tn_pool_pop(pool);
        }
        tn_pool pool;
    };

    static bool on_request(void *context, std::uint64_t deadline) noexcept {
        driver &self = *static_cast<driver *>(context);
        if (self.is_shut_down_) return true;
        try {
            if (deadline != 0) {
                self.set_alarm(deadline);
            } else if (self.queued_turns_ == 0) {
                self.post_turn();
            }
            return true;
        } catch (const std::bad_alloc &) {
            return false;
        }
    }

    void take_turn(bool has_rung) {
        if (!has_rung) queued_turns_--;
        const pool_scope scope{has_pool_ ? tn_pool_push() : 0};
        check(tn_waits_begin_turn(waits_, has_rung));
        bool is_aborted = false;
        for (int left = handlers_per_turn; left > 0; left--) {
            tn_wait *taken = tn_waits_take(waits_, &is_aborted);
            if (!taken) return;
            static_cast<wait *>(taken)->complete(*this, is_aborted);
            const net::io_context *io = io_.load();
            if (io && io->stopped()) return;
        }
    }

    void discard_ready() noexcept {
        bool is_aborted = false;
        while (tn_wait *taken = tn_waits_take(waits_, &is_aborted)) {
            discard(*static_cast<wait *>(taken), is_aborted);
        }
    }

    net::execution_context &context_;
    tn_waits *waits_ = nullptr;
    std::atomic<net::io_context *> io_{nullptr};
    const error_code aborted_ = net::error::operation_aborted;
    const bool has_pool_;
    std::atomic<bool> is_closed_{false};
    std::atomic<bool> is_shut_down_{false};
    std::mutex ties_;
};

// The alarm is one of Asio's own timers on the same clock and traits. So the clock is followed just
// as Asio follows it, and a pending wait counts as the context's work.
template <class Clock, class Traits>
class clock_driver final : public driver {
public:
    using alarm_type = net::basic_waitable_timer<Clock, Traits, inline_executor>;

    // With a `queue`, that keeps the deadlines, and each turn has an autorelease pool.
    clock_driver(net::execution_context &context, const time_scale<Clock> &scale, tn_ref queue)
        : driver(context, queue != TN_NULL), scale_(scale),
          alarm_(new alarm_type(inline_executor(context))) {
        open(queue, read_clock);
    }

    const time_scale<Clock> &scale() const noexcept { return scale_; }

private:
    static std::uint64_t read_clock(void *context) noexcept {
        const driver *self = static_cast<const driver *>(context);
        return static_cast<const clock_driver *>(self)->scale_.to_units(Clock::now());
    }

    // A bare execution_context has no executor to post to, but a cancelled wait is posted. One
    // more wait on a timer that is set costs no system call.
    void post_turn() override {
        alarm_->async_wait(turn{shared_from_this()});
        queued_turns_ += static_cast<std::ptrdiff_t>(alarm_->cancel_one());
    }

    void set_alarm(std::uint64_t deadline) override {
        const auto time = scale_.from_units(deadline);
        queued_turns_ += static_cast<std::ptrdiff_t>(alarm_->expires_at(time));
        if (deadline != TN_NEVER) alarm_->async_wait(turn{shared_from_this()});
    }

    void drop_alarm() noexcept override { alarm_.reset(); }

    const time_scale<Clock> scale_;
    std::unique_ptr<alarm_type> alarm_;
};

} // namespace detail
} // namespace asio
} // namespace tenure

#endif
