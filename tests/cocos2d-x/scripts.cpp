// The wrapper as the engine builds it: with its log, and with script bindings on.
#include "../c/check.h"
#include "base/CCAutoreleasePool.h"
#include "base/CCConsole.h"
#include "base/CCScriptSupport.h"

using namespace cocos2d;

namespace {

struct Plain : Ref {};

// Installs itself while it lives.
struct Engine : ScriptEngineProtocol {
    Engine() { ScriptEngineManager::getInstance()->engine = this; }
    ~Engine() { ScriptEngineManager::getInstance()->engine = nullptr; }

    std::string takeCalls() {
        const std::string taken = calls.str();
        calls.str("");
        return taken;
    }
};

void a_pool_dumps_its_entries_to_the_log() {
    AutoreleasePool pool("level");
    (new Plain)->autorelease();
    tn_autorelease(tn_array_create());
    pool.dump();
    for (const char *part : {"\"level\"", "Plain", "tn_array, count 1"})
        CHECK(logged().find(part) != std::string::npos);
}

void a_copy_is_unknown_to_scripts() {
    Plain original;
    original._luaID = 7;
    Plain copy(original);
    CHECK(copy._ID != original._ID && copy._luaID == 0);
    copy = original;
    CHECK(copy._ID != original._ID && copy._luaID == 0);
}

void the_engine_hears_of_the_objects_that_it_knows() {
    Engine engine;
    (new Plain)->release();
    CHECK(engine.takeCalls() == "");
    Plain *known = new Plain;
    known->_luaID = 7;
    known->release();
    CHECK(engine.takeCalls() == "object ");
    engine.type = kScriptTypeJavascript;
    (new Plain)->release();
    CHECK(engine.takeCalls() == "proxy object ");
}

void script_timers_follow_the_scale_and_ignore_pauses() {
    Engine engine;
    Scheduler scheduler;
    const unsigned first = scheduler.scheduleScriptFunc(1, 0.5f, false);
    scheduler.scheduleScriptFunc(2, 0, false);
    scheduler.scheduleScriptFunc(3, 0, true);
    PoolManager::getInstance()->getCurrentPool()->clear();
    scheduler.update(0);
    CHECK(scheduler.pauseAllTargets().empty());
    scheduler.setTimeScale(2);
    scheduler.update(1);
    CHECK(engine.takeCalls() == "2@2 1@0.5 ");
    scheduler.unscheduleScriptEntry(first);
    scheduler.update(1);
    CHECK(engine.takeCalls() == "2@2 ");
    scheduler.unscheduleAll();
    scheduler.update(1);
    CHECK(engine.takeCalls() == "");
}

void a_script_timer_pays_off_a_stall_one_call_a_frame() {
    Engine engine;
    Scheduler scheduler;
    scheduler.scheduleScriptFunc(1, 1, false);
    PoolManager::getInstance()->getCurrentPool()->clear();
    scheduler.update(0);
    scheduler.update(3);
    CHECK(engine.takeCalls() == "1@1 ");
    for (int frame = 0; frame < 5; frame++) scheduler.update(0);
    CHECK(engine.takeCalls() == "1@1 1@1 ");
}

void script_timers_run_between_timers_and_posts() {
    Engine engine;
    Scheduler scheduler;
    const auto addScript = [&](float) { scheduler.scheduleScriptFunc(2, 0, false); };
    scheduler.scheduleScriptFunc(1, 0, false);
    scheduler.schedule([&](float) { engine.calls << "timer "; }, &engine, 0, false, "note");
    scheduler.schedule(addScript, &engine, 0, 0, 0, false, "add");
    scheduler.update(1);
    scheduler.performFunctionInCocosThread([&] { engine.calls << "post "; });
    scheduler.update(1);
    scheduler.update(1);
    CHECK(engine.takeCalls() == "timer 1@1 post timer 2@1 1@1 ");
    PoolManager::getInstance()->getCurrentPool()->clear();
}

void an_unscheduled_entry_is_released_by_the_next_frame() {
    Scheduler scheduler;
    const size_t before = tn_live_count();
    for (const bool paused : {false, true}) {
        const unsigned id = scheduler.scheduleScriptFunc(1, 100, paused);
        PoolManager::getInstance()->getCurrentPool()->clear();
        scheduler.update(1);
        scheduler.unscheduleScriptEntry(id);
        scheduler.unscheduleScriptEntry(id);
        CHECK(tn_live_count() > before);
        scheduler.update(1);
        CHECK(tn_live_count() == before);
    }
}

void a_callback_may_destroy_a_scheduler_with_script_timers() {
    Engine engine;
    Scheduler *scheduler = new Scheduler;
    scheduler->scheduleScriptFunc(1, 0, false);
    PoolManager::getInstance()->getCurrentPool()->clear();
    scheduler->update(1);
    scheduler->performFunctionInCocosThread([=] { scheduler->release(); });
    scheduler->update(1);
    CHECK(engine.takeCalls() == "1@1 ");
}

} // namespace

int main() {
    RUN(a_pool_dumps_its_entries_to_the_log);
    RUN(a_copy_is_unknown_to_scripts);
    RUN(the_engine_hears_of_the_objects_that_it_knows);
    RUN(script_timers_follow_the_scale_and_ignore_pauses);
    RUN(a_script_timer_pays_off_a_stall_one_call_a_frame);
    RUN(script_timers_run_between_timers_and_posts);
    RUN(an_unscheduled_entry_is_released_by_the_next_frame);
    RUN(a_callback_may_destroy_a_scheduler_with_script_timers);
}
