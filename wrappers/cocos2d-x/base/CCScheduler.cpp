#include "base/CCScheduler.h"

#include <climits>
#include <cstring>
#include <exception>
#include <tenure.h>
#include <tenure/detail/binding.hpp>
#include <tenure/detail/exceptions.hpp>
#include <utility>

#if CC_ENABLE_SCRIPT_BINDING
#include "base/CCScriptSupport.h"
#endif

namespace cocos2d {
namespace {

using tenure::detail::Advance;
using tenure::detail::LastRelease;

// A callback, and the scheduler whose frame gets its exception.
template <class Function>
struct Callback {
    tn_ref scheduler;
    Function function;
};

template <class Function>
void callWithDelta(void *context, double dt) noexcept {
    auto &callback = *static_cast<Callback<Function> *>(context);
    Advance::guard(callback.scheduler, [&] { callback.function(static_cast<float>(dt)); });
}

using Post = Callback<std::function<void()>>;

void callPosted(void *context) noexcept {
    Post &post = *static_cast<Post *>(context);
    Advance::guard(post.scheduler, post.function);
}

template <class Context>
void destroy(void *context) noexcept {
    delete static_cast<Context *>(context);
}

struct Targets {
    std::set<void *> collected;
    tenure::detail::FirstException thrown;
};

bool collectTarget(void *context, const void *target) noexcept {
    Targets &targets = *static_cast<Targets *>(context);
    targets.thrown.call([&] { targets.collected.insert(const_cast<void *>(target)); });
    return true;
}

// A target that empties itself from its own timer keeps its place and its pause for the timers
// that it adds next. One that is being destroyed must leave neither to the next object there.
void clearTarget(tn_ref scheduler, const void *target) {
    if (LastRelease::is_under_way(target)) {
        tn_scheduler_remove_target(scheduler, target);
    } else {
        tn_scheduler_remove_update(scheduler, target);
        tn_scheduler_remove_target_timers(scheduler, target);
    }
}

bool clearVisitedTarget(void *scheduler, const void *target) noexcept {
    clearTarget(*static_cast<tn_ref *>(scheduler), target);
    return true;
}

struct SelectorCall {
    Ref *target;
    SEL_SCHEDULE selector;
    explicit operator bool() const { return target && selector; }
    void operator()(float dt) const { (target->*selector)(dt); }
};

// A selector's timer is named by its bytes, after a zero that no text key starts with.
class SelectorKey {
public:
    explicit SelectorKey(SEL_SCHEDULE selector) {
        std::memcpy(_bytes + 1, &selector, sizeof selector);
    }
    const char *data() const { return _bytes; }
    size_t size() const { return sizeof _bytes; }

private:
    char _bytes[1 + sizeof(SEL_SCHEDULE)] = {};
};

// Older code casts objects of other classes to Ref to get a selector called.
const Ref *genuine(const Ref *target) {
    if (!target || LastRelease::is_under_way(target)) return target;
    const tn_ref handle = target->getTenureRef();
    return tn_is_alive(handle) && tn_object_data(handle) == target ? target : nullptr;
}

// What update and timer specs share. Stock code would call a Ref that died while scheduled.
template <class Spec>
Spec specFor(const void *target, const Ref *owner, bool paused) {
    Spec spec = {};
    spec.size = sizeof spec;
    spec.flags = (paused ? TN_SCHEDULE_PAUSED : 0) | (owner ? TN_SCHEDULE_REPORT_ORPHANS : 0);
    spec.target = target;
    spec.owner = owner ? owner->getTenureRef() : TN_NULL;
    return spec;
}

template <class Function, class Key>
void scheduleTimer(tn_ref scheduler, const Function &function, const void *target, const Ref *owner,
                   const Key &key, float interval, unsigned int repeat, float delay, bool paused) {
    const uint64_t count = repeat == CC_REPEAT_FOREVER ? 0 : uint64_t(repeat) + 1;
    if (tn_scheduler_has_timer(scheduler, target, key.data(), key.size())) {
        tn_scheduler_restart_timer(scheduler, target, key.data(), key.size(), delay, interval,
                                   count);
        return;
    }
    auto spec = specFor<tn_scheduler_timer_spec>(target, owner, paused);
    spec.key = key.data();
    spec.key_size = key.size();
    spec.interval = interval;
    spec.delay = delay;
    spec.count = count;
    spec.callback = function ? callWithDelta<Function> : nullptr; // Null is refused and reported.
    spec.context = new Callback<Function>{scheduler, function};
    spec.cleanup = destroy<Callback<Function>>;
    if (tn_scheduler_add_timer(scheduler, &spec) != TN_OK) spec.cleanup(spec.context);
}

// Some platforms make the director on one thread and run it on another.
tn_ref createUnowned(uint32_t maxCatchUp) {
    const tn_ref scheduler = tn_scheduler_create();
    tn_scheduler_set_max_catch_up(scheduler, maxCatchUp);
    tn_disown(scheduler);
    return scheduler;
}

#if CC_ENABLE_SCRIPT_BINDING
using Script = Callback<SchedulerScriptHandlerEntry *>;

void callScript(void *context, double dt) noexcept {
    const Script &script = *static_cast<Script *>(context);
    Timer *timer = script.function->getTimer();
    Advance::guard(script.scheduler, [=] { timer->trigger(static_cast<float>(dt)); });
}

void releaseScript(void *context) noexcept {
    static_cast<Script *>(context)->function->release();
    destroy<Script>(context);
}

const void *scriptTarget(unsigned int entryId) {
    return reinterpret_cast<const void *>(uintptr_t(entryId));
}
#endif

} // namespace

const int Scheduler::PRIORITY_SYSTEM = INT_MIN;
const int Scheduler::PRIORITY_NON_SYSTEM_MIN = INT_MIN + 1;

#if CC_ENABLE_SCRIPT_BINDING
Scheduler::Scheduler() : _scheduler(createUnowned(0)), _scriptScheduler(createUnowned(1)) {}
#else
Scheduler::Scheduler() : _scheduler(createUnowned(0)) {}
#endif

// Emptied first, so that a frame under way calls nothing more, and so that the destructors of
// callbacks can still use this scheduler.
Scheduler::~Scheduler() {
    unscheduleAll();
    removeAllFunctionsToBePerformedInCocosThread();
    tn_release(_scheduler);
#if CC_ENABLE_SCRIPT_BINDING
    tn_release(_scriptScheduler);
#endif
}

// A callback may destroy this object, so no member is read once the frame has begun.
void Scheduler::update(float dt) {
    Advance frame(_scheduler);
#if CC_ENABLE_SCRIPT_BINDING
    const tn_ref scripts = _scriptScheduler;
    tn_status status = tn_scheduler_advance(_scheduler, dt);
    if (status == TN_OK && tn_is_alive(scripts)) status = tn_scheduler_advance(scripts, dt);
    frame.finish(status);
#else
    frame.finish(tn_scheduler_advance(_scheduler, dt));
#endif
}

void Scheduler::keepException(const Update &update) noexcept {
    Advance::deliver(update.scheduler, std::current_exception());
}

float Scheduler::getTimeScale() { return static_cast<float>(tn_scheduler_time_scale(_scheduler)); }

void Scheduler::setTimeScale(float timeScale) {
    tn_scheduler_set_time_scale(_scheduler, timeScale);
#if CC_ENABLE_SCRIPT_BINDING
    tn_scheduler_set_time_scale(_scriptScheduler, getTimeScale());
#endif
}

void Scheduler::schedule(const ccSchedulerFunc &callback, void *target, float interval,
                         unsigned int repeat, float delay, bool paused, const std::string &key) {
    scheduleTimer(_scheduler, callback, target, nullptr, key, interval, repeat, delay, paused);
}

void Scheduler::schedule(const ccSchedulerFunc &callback, void *target, float interval, bool paused,
                         const std::string &key) {
    schedule(callback, target, interval, CC_REPEAT_FOREVER, 0, paused, key);
}

void Scheduler::schedule(SEL_SCHEDULE selector, Ref *target, float interval, unsigned int repeat,
                         float delay, bool paused) {
    scheduleTimer(_scheduler, SelectorCall{target, selector}, target, genuine(target),
                  SelectorKey(selector), interval, repeat, delay, paused);
}

void Scheduler::schedule(SEL_SCHEDULE selector, Ref *target, float interval, bool paused) {
    schedule(selector, target, interval, CC_REPEAT_FOREVER, 0, paused);
}

bool Scheduler::isScheduled(const std::string &key, const void *target) const {
    return tn_scheduler_has_timer(_scheduler, target, key.data(), key.size());
}

bool Scheduler::isScheduled(SEL_SCHEDULE selector, const Ref *target) const {
    const SelectorKey key(selector);
    return tn_scheduler_has_timer(_scheduler, target, key.data(), key.size());
}

void Scheduler::unschedule(const std::string &key, void *target) {
    tn_scheduler_remove_timer(_scheduler, target, key.data(), key.size());
}

void Scheduler::unschedule(SEL_SCHEDULE selector, Ref *target) {
    const SelectorKey key(selector);
    tn_scheduler_remove_timer(_scheduler, target, key.data(), key.size());
}

void Scheduler::addUpdate(void (*call)(void *, double), void *target, Ref *owner, int priority,
                          bool paused) {
    int32_t current = 0;
    if (tn_scheduler_has_update(_scheduler, target, &current) && current == priority) return;
    auto spec = specFor<tn_scheduler_update_spec>(target, owner, paused);
    spec.priority = priority;
    spec.callback = target ? call : nullptr;
    spec.context = new Update{target, _scheduler};
    spec.cleanup = destroy<Update>;
    if (tn_scheduler_add_update(_scheduler, &spec) != TN_OK) spec.cleanup(spec.context);
}

void Scheduler::unscheduleUpdate(void *target) { tn_scheduler_remove_update(_scheduler, target); }

void Scheduler::unscheduleAllForTarget(void *target) { clearTarget(_scheduler, target); }

void Scheduler::unscheduleAll() { unscheduleAllWithMinPriority(PRIORITY_SYSTEM); }

void Scheduler::unscheduleAllWithMinPriority(int minPriority) {
    tn_ref scheduler = _scheduler;
#if CC_ENABLE_SCRIPT_BINDING
    tn_scheduler_remove_all_timers(_scriptScheduler);
#endif
    // The destructor of a callback may destroy this object.
    tn_retain(scheduler);
    const tn_status listed =
        tn_scheduler_for_each_timer_target(scheduler, clearVisitedTarget, &scheduler);
    if (listed == TN_ERROR_NO_MEMORY) tn_scheduler_remove_all_timers(scheduler);
    tn_scheduler_remove_all_updates(scheduler, minPriority);
    tn_release(scheduler);
}

void Scheduler::pauseTarget(void *target) { tn_scheduler_pause_target(_scheduler, target); }

void Scheduler::resumeTarget(void *target) { tn_scheduler_resume_target(_scheduler, target); }

bool Scheduler::isTargetPaused(void *target) {
    return tn_scheduler_is_target_paused(_scheduler, target);
}

std::set<void *> Scheduler::pauseAllTargets() {
    return pauseAllTargetsWithMinPriority(PRIORITY_SYSTEM);
}

std::set<void *> Scheduler::pauseAllTargetsWithMinPriority(int minPriority) {
    Targets targets;
    tn_scheduler_pause_all(_scheduler, minPriority, collectTarget, &targets);
    targets.thrown.rethrow();
    return std::move(targets.collected);
}

void Scheduler::resumeTargets(const std::set<void *> &targetsToResume) {
    for (void *target : targetsToResume) resumeTarget(target);
}

void Scheduler::performFunctionInCocosThread(std::function<void()> function) {
    Post *post = new Post{_scheduler, std::move(function)};
    if (tn_scheduler_post(_scheduler, callPosted, post, destroy<Post>) != TN_OK) delete post;
}

void Scheduler::removeAllFunctionsToBePerformedInCocosThread() {
    tn_scheduler_discard_posts(_scheduler);
}

#if CC_ENABLE_SCRIPT_BINDING
unsigned int Scheduler::scheduleScriptFunc(unsigned int handler, float interval, bool paused) {
    auto *entry = SchedulerScriptHandlerEntry::create(int(handler), interval, paused);
    const auto entryId = static_cast<unsigned int>(entry->getEntryId());
    auto spec = specFor<tn_scheduler_timer_spec>(scriptTarget(entryId), nullptr, paused);
    spec.interval = interval;
    spec.callback = callScript;
    spec.context = new Script{_scheduler, entry};
    spec.cleanup = releaseScript;
    entry->retain();
    if (tn_scheduler_add_timer(_scriptScheduler, &spec) != TN_OK) releaseScript(spec.context);
    return entryId;
}

void Scheduler::unscheduleScriptEntry(unsigned int scheduleScriptEntryID) {
    tn_scheduler_remove_target(_scriptScheduler, scriptTarget(scheduleScriptEntryID));
}

bool TimerScriptHandler::initWithScriptHandler(int handler, float) {
    _handler = handler;
    return true;
}

void TimerScriptHandler::trigger(float dt) {
    ScriptEngineProtocol *engine = ScriptEngineManager::getInstance()->getScriptEngine();
    if (!engine || _handler == 0) return;
    SchedulerScriptData arguments(_handler, dt);
    ScriptEvent tick(kScheduleEvent, &arguments);
    engine->sendEvent(&tick);
}
#endif

} // namespace cocos2d
