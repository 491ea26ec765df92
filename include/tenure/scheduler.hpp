// A frame scheduler that takes lambdas and std::chrono durations.
#ifndef TENURE_SCHEDULER_HPP
#define TENURE_SCHEDULER_HPP

#include "detail/bytes.hpp"
#include "detail/callback.hpp"
#include "duration.hpp"
#include "ptr.hpp"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <tenure.h>
#include <utility>

namespace tenure {

/// A parameter that says whose entries these are. An `Object`'s end when it dies. Any other address
/// is only a name, and its entries have to be removed.
class Target {
public:
    Target(const Object *object) noexcept : address_(object), object_(object) {}
    Target(const void *address) noexcept : address_(address), object_(nullptr) {}

    template <class T>
    Target(const Ptr<T> &owner) noexcept : Target(static_cast<const Object *>(owner.get())) {}

private:
    friend class Scheduler;

    const void *address_;
    const Object *object_;
};

/// Describes a scheduler's timer: `Schedule(1s).after(5s).count(3)`.
class Schedule {
public:
    /// An interval of 0 means every frame.
    template <class Rep, class Period>
    Schedule(std::chrono::duration<Rep, Period> interval) noexcept : interval_(interval) {}

    /// The time to the first call. 0, the default, is one interval.
    Schedule &after(Duration delay) noexcept {
        delay_ = delay;
        return *this;
    }

    /// Calls in all. 0, the default, is no limit.
    Schedule &count(std::uint64_t calls) noexcept {
        count_ = calls;
        return *this;
    }

private:
    friend class Scheduler;

    Duration interval_, delay_;
    std::uint64_t count_ = 0;
};

/// Owns a reference to a scheduler; copies share it. Each method follows the `tn_scheduler_*`
/// function of its name. A callback takes nothing or its delta as `Seconds`, and may be move-only.
class Scheduler : public detail::Driver {
public:
    Scheduler() noexcept : Scheduler(detail::Reference(tn_scheduler_create())) {}

    /// Retains a scheduler from the C API.
    static Scheduler from_handle(tn_ref scheduler) noexcept {
        return Scheduler(detail::Reference(tn_retain(scheduler)));
    }

    /// Runs one frame. If callbacks throw, the rest still run, and then the first exception is
    /// rethrown. A NaN or infinite delta is a broken clock, so it is refused and not clamped.
    bool advance(Seconds delta) const {
        detail::Advance frame(driven());
        return frame.finish(tn_scheduler_advance(handle(), delta.count()) == TN_OK);
    }

    /// Calls `function` in every frame, in place of any update that the target has. Lower
    /// priorities run first.
    template <class Function>
    bool add_update(Target target, std::int32_t priority, Function &&function) const {
        tn_scheduler_update_spec spec = {};
        spec.priority = priority;
        return add(tn_scheduler_add_update, spec, target, std::forward<Function>(function));
    }

    /// Adds a timer, in place of any with the same target and key.
    template <class Function>
    bool add_timer(Target target, detail::Bytes key, const Schedule &schedule,
                   Function &&function) const {
        tn_scheduler_timer_spec spec = {};
        spec.interval = schedule.interval_.seconds();
        spec.delay = schedule.delay_.seconds();
        spec.count = schedule.count_;
        spec.key = key.data;
        spec.key_size = key.size;
        return add(tn_scheduler_add_timer, spec, target, std::forward<Function>(function));
    }

    bool restart_timer(Target target, detail::Bytes key, const Schedule &schedule) const noexcept {
        return tn_scheduler_restart_timer(handle(), target.address_, key.data, key.size,
                                          schedule.delay_.seconds(), schedule.interval_.seconds(),
                                          schedule.count_);
    }

    /// From any thread: has a frame call `function` after its timers.
    template <class Function>
    bool post(Function &&function) const {
        return post_through(tn_scheduler_post, std::forward<Function>(function));
    }

    std::size_t discard_posts() const noexcept { return tn_scheduler_discard_posts(handle()); }

    bool has_update(Target target) const noexcept {
        return tn_scheduler_has_update(handle(), target.address_, nullptr);
    }

    bool has_timer(Target target, detail::Bytes key) const noexcept {
        return tn_scheduler_has_timer(handle(), target.address_, key.data, key.size);
    }

    bool remove_update(Target target) const noexcept {
        return tn_scheduler_remove_update(handle(), target.address_);
    }

    bool remove_timer(Target target, detail::Bytes key) const noexcept {
        return tn_scheduler_remove_timer(handle(), target.address_, key.data, key.size);
    }

    std::size_t remove_target(Target target) const noexcept {
        return tn_scheduler_remove_target(handle(), target.address_);
    }

    bool pause(Target target) const noexcept {
        return tn_scheduler_pause_target(handle(), target.address_) == TN_OK;
    }

    bool resume(Target target) const noexcept {
        return tn_scheduler_resume_target(handle(), target.address_) == TN_OK;
    }

    bool is_paused(Target target) const noexcept {
        return tn_scheduler_is_target_paused(handle(), target.address_);
    }

    bool set_time_scale(double scale) const noexcept {
        return tn_scheduler_set_time_scale(handle(), scale) == TN_OK;
    }

    bool set_max_delta(Duration delta) const noexcept {
        return tn_scheduler_set_max_delta(handle(), delta.seconds()) == TN_OK;
    }

    bool set_max_catch_up(std::uint32_t calls) const noexcept {
        return tn_scheduler_set_max_catch_up(handle(), calls) == TN_OK;
    }

    bool set_fixed_step(Duration step) const noexcept {
        return tn_scheduler_set_fixed_step(handle(), step.seconds()) == TN_OK;
    }

    double time_scale() const noexcept { return tn_scheduler_time_scale(handle()); }
    double interpolation() const noexcept { return tn_scheduler_interpolation(handle()); }
    std::size_t update_count() const noexcept { return tn_scheduler_update_count(handle()); }
    std::size_t timer_count() const noexcept { return tn_scheduler_timer_count(handle()); }

private:
    explicit Scheduler(detail::Reference scheduler) noexcept : Driver(std::move(scheduler)) {}

    template <class Add, class Spec, class Function>
    bool add(Add add_entry, Spec spec, Target target, Function &&function) const {
        using Held = detail::CallbackFor<Function>;
        spec.size = sizeof spec;
        spec.target = target.address_;
        spec.owner = detail::handle_of(target.object_);
        spec.cleanup = Held::destroy;
        spec.callback = [](void *context, double delta) noexcept {
            Held::call_with(context, Seconds(delta));
        };
        return Held::hand_over(driven(), std::forward<Function>(function), [&](void *context) {
            spec.context = context;
            if (!context) spec.callback = nullptr;
            return add_entry(handle(), &spec) == TN_OK;
        });
    }
};

} // namespace tenure

#endif
