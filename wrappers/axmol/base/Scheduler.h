// Axmol's Scheduler, run by tenure's.
#ifndef TENURE_AXMOL_BASE_SCHEDULER_H
#define TENURE_AXMOL_BASE_SCHEDULER_H

#include "base/Object.h"

#include <climits>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <tenure/detail/engine_target_timers.hpp>
#include <tenure/detail/engine_timer.hpp>

#ifndef TENURE_AXMOL_STANDALONE
// Engine and game sources count on getting these from here.
#include "base/Vector.h"
#include "base/axstd.h"
#include <mutex>
#endif

namespace ax {

using ccSchedulerFunc = std::function<void(float)>;

// It follows the rules of cocos2d-x 4.0's, except that an update which is added by an update or a
// timer waits for the next frame.
class AX_DLL Scheduler : public Object {
public:
    static constexpr int PRIORITY_SYSTEM = INT_MIN;
    static constexpr int PRIORITY_NON_SYSTEM_MIN = INT_MIN + 1;

    Scheduler();
    Scheduler(const Scheduler &) = delete;
    Scheduler &operator=(const Scheduler &) = delete;
    ~Scheduler() override;

    void update(float dt);
    float getTimeScale();
    void setTimeScale(float timeScale);

    void schedule(const ccSchedulerFunc &callback, void *target, float interval,
                  unsigned int repeat, float delay, bool paused, std::string_view key);
    void schedule(const ccSchedulerFunc &callback, void *target, float interval, bool paused,
                  std::string_view key);
    bool isScheduled(std::string_view key, const void *target) const;
    void unschedule(std::string_view key, void *target);

    void schedule(SEL_SCHEDULE selector, Object *target, float interval, unsigned int repeat,
                  float delay, bool paused);
    void schedule(SEL_SCHEDULE selector, Object *target, float interval, bool paused);
    bool isScheduled(SEL_SCHEDULE selector, const Object *target) const;
    void unschedule(SEL_SCHEDULE selector, Object *target);

    template <class T>
    void scheduleUpdate(T *target, int priority, bool paused) {
        const auto call = [](void *own, double dt) noexcept {
            try {
                static_cast<T *>(own)->update(static_cast<float>(dt));
            } catch (...) {
                keepException();
            }
        };
        Object *owner = nullptr;
        if constexpr (std::is_convertible_v<T *, Object *>) owner = target;
        addUpdate(call, target, owner, priority, paused);
    }
    void unscheduleUpdate(void *target);

    void unscheduleAllForTarget(void *target);
    void unscheduleAll() { unscheduleAllWithMinPriority(PRIORITY_SYSTEM); }
    void unscheduleAllWithMinPriority(int minPriority);

    void pauseTarget(void *target);
    void resumeTarget(void *target);
    bool isTargetPaused(void *target);
    std::set<void *> pauseAllTargets() { return pauseAllTargetsWithMinPriority(PRIORITY_SYSTEM); }
    std::set<void *> pauseAllTargetsWithMinPriority(int minPriority);
    void resumeTargets(const std::set<void *> &targets);

    void runOnAxmolThread(std::function<void()> action);
    void removeAllPendingActions();
    // Their older names.
    void performFunctionInCocosThread(std::function<void()> action) {
        runOnAxmolThread(std::move(action));
    }
    void removeAllFunctionsToBePerformedInCocosThread() { removeAllPendingActions(); }

#if AX_ENABLE_SCRIPT_BINDING
    unsigned int scheduleScriptFunc(unsigned int handler, float interval, bool paused);
    void unscheduleScriptEntry(unsigned int id);
#endif

    // The tn_ref of the scheduler underneath, for tn_scheduler_set_max_delta and the like.
    std::uint64_t getTenureScheduler() const { return _scheduler; }

protected:
    void schedulePerFrame(const ccSchedulerFunc &callback, void *target, int priority, bool paused);

private:
    // Saves the exception that is being handled for `update` to rethrow.
    static void keepException() noexcept;
    void addUpdate(void (*call)(void *, double), void *target, Object *owner, int priority,
                   bool paused);

    const std::uint64_t _scheduler;
};

// A timer that its user ticks with `update`.
class AX_DLL Timer : public tenure::detail::EngineTimer<Object, Scheduler> {
protected:
    Timer() = default;
};

class AX_DLL TimerTargetSelector : public tenure::detail::SelectorTimer<Timer, Scheduler, Object> {
};

class AX_DLL TimerTargetCallback
    : public tenure::detail::CallbackTimer<Timer, Scheduler, std::string_view> {};

#if AX_ENABLE_SCRIPT_BINDING
class SchedulerScriptHandlerEntry;

class AX_DLL TimerScriptHandler : public Timer {
public:
    bool initWithScriptHandler(int handler, float seconds);
    int getScriptHandler() const { return _handler; }
    void trigger(float dt) override;

private:
    int _handler = 0;
};
#endif

} // namespace ax

#endif
