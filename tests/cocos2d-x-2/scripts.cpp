// The 2.2 drop-in with a script engine.
#include "../c/check.h"
#include "cocoa/CCAutoreleasePool.h"
#include "script_support/CCScriptSupport.h"

using namespace cocos2d;

namespace {

// Installs itself while it lives.
struct Engine : CCScriptEngineProtocol {
    Engine() { CCScriptEngineManager::sharedManager()->engine = this; }
    ~Engine() { CCScriptEngineManager::sharedManager()->engine = nullptr; }

    std::string takeCalls() {
        const std::string taken = calls.str();
        calls.str("");
        return taken;
    }
};

void runFrame(CCScheduler &scheduler, float dt) {
    scheduler.update(dt);
    CCPoolManager::sharedPoolManager()->pop();
}

void the_engine_hears_of_the_objects_that_it_knows() {
    Engine engine;
    (new CCObject)->release();
    CHECK(engine.takeCalls() == "");
    CCObject *known = new CCObject;
    known->m_nLuaID = 7;
    known->release();
    engine.type = kScriptTypeJavascript;
    (new CCObject)->release();
    CHECK(engine.takeCalls() == "object object ");
}

void script_timers_fire_newest_first_with_the_time_that_passed() {
    Engine engine;
    CCScheduler scheduler;
    scheduler.unscheduleScriptEntry(1);
    const unsigned first = scheduler.scheduleScriptFunc(1, 2, false);
    scheduler.scheduleScriptFunc(2, 0, false);
    scheduler.scheduleScriptFunc(3, 0, true);
    CHECK(scheduler.pauseAllTargets()->count() == 0);
    for (const float dt : {9.f, 1.f, 4.f, 1.f}) runFrame(scheduler, dt);
    CHECK(engine.takeCalls() == "2@1 2@4 1@5 2@1 ");
    scheduler.unscheduleScriptEntry(first);
    CHECK(engine.takeCalls() == "");
    runFrame(scheduler, 8);
    CHECK(engine.takeCalls() == "2@8 ~1 ");
    scheduler.unscheduleAllWithMinPriority(INT_MAX);
    CHECK(engine.takeCalls() == "~3 ~2 ");
}

void one_that_a_script_adds_waits_a_frame() {
    Engine engine;
    CCScheduler scheduler;
    scheduler.scheduleScriptFunc(1, 0, false);
    runFrame(scheduler, 1);
    engine.onSchedule = [&] { scheduler.scheduleScriptFunc(2, 0, false); };
    runFrame(scheduler, 1);
    engine.onSchedule = nullptr;
    for (int frame = 0; frame < 2; frame++) runFrame(scheduler, 1);
    CHECK(engine.takeCalls() == "1@1 1@1 2@1 1@1 ");
}

void unscheduling_all_from_a_script_ends_the_phase_but_not_the_frame() {
    Engine engine;
    CCObject target;
    CCScheduler scheduler;
    for (const unsigned handler : {1, 2, 3}) scheduler.scheduleScriptFunc(handler, 0, false);
    scheduler.scheduleUpdateForTarget(&target, 0, false);
    engine.onSchedule = [&] {
        scheduler.unscheduleAll();
        CHECK(target.retainCount() == 2);
    };
    for (int frame = 0; frame < 3; frame++) runFrame(scheduler, 1);
    CHECK(engine.takeCalls() == "3@1 ~2 ~1 ~3 " && target.isSingleReference());
}

void a_script_timer_can_be_ticked_by_hand() {
    Engine engine;
    CCTimer *timer = CCTimer::timerWithScriptHandler(4, 2);
    for (const float dt : {9.f, 1.f, 2.f, 2.f}) timer->update(dt);
    CHECK(engine.takeCalls() == "4@3 4@2 ");
    CCPoolManager::purgePoolManager();
}

} // namespace

int main() {
    RUN(the_engine_hears_of_the_objects_that_it_knows);
    RUN(script_timers_fire_newest_first_with_the_time_that_passed);
    RUN(one_that_a_script_adds_waits_a_frame);
    RUN(unscheduling_all_from_a_script_ends_the_phase_but_not_the_frame);
    RUN(a_script_timer_can_be_ticked_by_hand);
}
