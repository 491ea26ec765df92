// The Scheduler of cocos2d-x 3.13 to 4.0, run by tenure's.
#ifndef TENURE_COCOS_BASE_CCSCHEDULER_H
#define TENURE_COCOS_BASE_CCSCHEDULER_H

#include "base/CCRef.h"

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <tenure/detail/engine_target_timers.hpp>
#include <tenure/detail/engine_timer.hpp>
#include <type_traits>

#ifndef TENURE_COCOS_STANDALONE
// Engine and game sources count on getting these from here.
#include "base/CCVector.h"
#include "base/uthash.h"
#include <mutex>
#endif

namespace cocos2d {

using ccSchedulerFunc = std::function<void(float)>;

class Scheduler;

// A timer that its user ticks with `update`.
class CC_DLL Timer : public tenure::detail::EngineTimer<Ref, Scheduler> {
protected:
    Timer() = default;
};

class CC_DLL TimerTargetSelector : public tenure::detail::SelectorTimer<Timer, Scheduler, Ref> {};

class CC_DLL TimerTargetCallback
    : public tenure::detail::CallbackTimer<Timer, Scheduler, const std::string &> {};

#if CC_ENABLE_SCRIPT_BINDING
class SchedulerScriptHandlerEntry;

class CC_DLL TimerScriptHandler : public Timer {
public:
    bool initWithScriptHandler(int handler, float seconds);
    int getScriptHandler() const { return _handler; }
    void trigger(float dt) override;

private:
    int _handler = 0;
};
#endif

// Runs updates, timers, script timers and posted functions, in that order, once a frame. It never
// retains a target. Any thread may use it.
class CC_DLL Scheduler : public Ref {
public:
    static const int PRIORITY_SYSTEM;
    static const int PRIORITY_NON_SYSTEM_MIN;

    Scheduler();
    Scheduler(const Scheduler &) = delete;
    Scheduler &operator=(const Scheduler &) = delete;
    ~Scheduler() override;

    // Runs a frame. If callbacks throw, the frame is finished and the first exception is rethrown.
    void update(float dt);
    float getTimeScale();
    void setTimeScale(float timeScale);

    // A timer fires `repeat` + 1 times, or for ever. One that exists keeps its old callback, and is
    // restarted or, before 3.16, only gets the new interval. `paused` counts only for a target's
    // first timer.
    void schedule(const ccSchedulerFunc &callback, void *target, float interval,
                  unsigned int repeat, float delay, bool paused, const std::string &key);
    void schedule(const ccSchedulerFunc &callback, void *target, float interval, bool paused,
                  const std::string &key);
    void schedule(SEL_SCHEDULE selector, Ref *target, float interval, unsigned int repeat,
                  float delay, bool paused);
    void schedule(SEL_SCHEDULE selector, Ref *target, float interval, bool paused);
    bool isScheduled(const std::string &key, const void *target) const;
    bool isScheduled(SEL_SCHEDULE selector, const Ref *target) const;
    void unschedule(const std::string &key, void *target);
    void unschedule(SEL_SCHEDULE selector, Ref *target);

    // Calls `target->update(dt)` in every frame, lowest priority first.
    template <class T>
    void scheduleUpdate(T *target, int priority, bool paused) {
        addUpdate(&callUpdate<T>, target, asRef(target, std::is_convertible<T *, Ref *>()),
                  priority, paused);
    }
    void unscheduleUpdate(void *target);

    void unscheduleAllForTarget(void *target);
    void unscheduleAll();
    // Removes every timer, the update of every target that had one, and the other updates from
    // `minPriority` up.
    void unscheduleAllWithMinPriority(int minPriority);

    void pauseTarget(void *target);
    void resumeTarget(void *target);
    bool isTargetPaused(void *target);
    std::set<void *> pauseAllTargets();
    // Pauses every timer, and the updates from `minPriority` up. Returns their targets.
    std::set<void *> pauseAllTargetsWithMinPriority(int minPriority);
    void resumeTargets(const std::set<void *> &targetsToResume);

    void performFunctionInCocosThread(std::function<void()> function);
    void removeAllFunctionsToBePerformedInCocosThread();

#if CC_ENABLE_SCRIPT_BINDING
    unsigned int scheduleScriptFunc(unsigned int handler, float interval, bool paused);
    void unscheduleScriptEntry(unsigned int scheduleScriptEntryID);
#endif

    // The older names, which 3.x still has.
    void scheduleSelector(SEL_SCHEDULE selector, Ref *target, float interval, unsigned int repeat,
                          float delay, bool paused) {
        schedule(selector, target, interval, repeat, delay, paused);
    }
    void scheduleSelector(SEL_SCHEDULE selector, Ref *target, float interval, bool paused) {
        schedule(selector, target, interval, paused);
    }
    template <class T>
    void scheduleUpdateForTarget(T *target, int priority, bool paused) {
        scheduleUpdate(target, priority, paused);
    }
    bool isScheduledForTarget(Ref *target, SEL_SCHEDULE selector) const {
        return isScheduled(selector, target);
    }
    void unscheduleSelector(SEL_SCHEDULE selector, Ref *target) { unschedule(selector, target); }
    void unscheduleUpdateForTarget(Ref *target) { unscheduleUpdate(target); }

    // The tn_ref of the scheduler underneath, for tn_scheduler_set_max_delta and the like.
    std::uint64_t getTenureScheduler() const { return _scheduler; }

protected:
    void schedulePerFrame(const ccSchedulerFunc &callback, void *target, int priority, bool paused);

private:
    static Ref *asRef(Ref *target, std::true_type) { return target; }
    static Ref *asRef(void *, std::false_type) { return nullptr; }

    template <class T>
    static void callUpdate(void *target, double dt) noexcept {
        try {
            static_cast<T *>(target)->update(static_cast<float>(dt));
        } catch (...) {
            keepException();
        }
    }

    // Saves the exception that is being handled for the scheduler's `update` to rethrow.
    static void keepException() noexcept;
    void addUpdate(void (*call)(void *, double), void *target, Ref *owner, int priority,
                   bool paused);

    const std::uint64_t _scheduler;
};

} // namespace cocos2d

#endif
