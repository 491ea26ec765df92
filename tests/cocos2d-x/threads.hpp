// Workers, loaders and SDKs, which use the pools and the scheduler from threads of their own.
#pragma once

#include "support.hpp"

#include <atomic>
#include <thread>

namespace {

void elsewhere(const std::function<void()> &work) { std::thread(work).join(); }

void runFrames(Scheduler &scheduler, int frames) {
    for (int frame = 0; frame < frames; frame++) {
        scheduler.update(1);
        currentPool()->clear();
    }
}

// Has another thread do `work` in the middle of a frame, which waits for it.
void duringFrame(Scheduler &scheduler, const std::function<void()> &work) {
    struct First {
        const std::function<void()> &work;
        void update(float) const { elsewhere(work); }
    } first{work};
    scheduler.scheduleUpdate(&first, Scheduler::PRIORITY_SYSTEM, false);
    runFrames(scheduler, 1);
    scheduler.unscheduleUpdate(&first);
}

void a_workers_result_outlives_it_until_its_post_has_run() {
    journal.clear();
    Scheduler scheduler, other;
    elsewhere([&] {
        Enemy *result = new Enemy;
        result->autorelease();
        scheduler.performFunctionInCocosThread([=] { result->think(0); });
    });
    currentPool()->clear();
    runFrames(other, 2);
    scheduler.update(1);
    CHECK(takeJournal() == "t");
    currentPool()->clear();
    CHECK(takeJournal() == "~");
}

void only_the_frames_thread_drains_what_a_worker_left() {
    {
        AutoreleasePool scope;
        elsewhere([&] {
            CHECK(currentPool() != &scope);
            (new Enemy)->autorelease();
        });
    }
    elsewhere([] { currentPool()->clear(); });
    CHECK(journal.empty());
    currentPool()->clear();
    CHECK(takeJournal() == "~");
}

void a_discarded_post_holds_nothing_back() {
    Scheduler scheduler;
    elsewhere([&] {
        (new Enemy)->autorelease();
        scheduler.performFunctionInCocosThread([] { journal += "never"; });
    });
    scheduler.removeAllFunctionsToBePerformedInCocosThread();
    runFrames(scheduler, 1);
    CHECK(takeJournal() == "~");
}

void a_worker_that_never_drains_is_warned_once() {
    Enemy enemy;
    const auto fill = [&](int entries) {
        for (int entry = 0; entry < entries; entry++) enemy.retain(), enemy.autorelease();
    };
    fill(100001);
    elsewhere([&] {
        fill(100000);
        CHECK(reported.count == 0);
        fill(1);
        CHECK_ERROR(TN_OK, "100,000 entries");
        currentPool()->clear();
        fill(100001);
    });
    currentPool()->clear();
    CHECK(enemy.getReferenceCount() == 1);
}

void edits_from_another_thread_come_in_order_before_the_next_callback() {
    journal.clear();
    Enemy removed, paused, added;
    Scheduler scheduler;
    scheduler.scheduleUpdate(&removed, 0, false);
    scheduler.scheduleUpdate(&paused, 0, false);
    duringFrame(scheduler, [&] {
        scheduler.unscheduleUpdate(&removed);
        scheduler.pauseTarget(&paused);
        scheduler.schedule(note("never"), &added, 0, false, "reward");
        scheduler.unschedule("reward", &added);
        scheduler.schedule(note("reward "), &added, 0, 0, 0, false, "reward");
        scheduler.setTimeScale(2);
    });
    CHECK(journal.empty() && scheduler.getTimeScale() == 2);
    runFrames(scheduler, 2);
    CHECK(takeJournal() == "reward " && scheduler.isTargetPaused(&paused));
}

void a_later_call_sees_another_threads_edit() {
    journal.clear();
    Scheduler scheduler;
    runFrames(scheduler, 1);
    elsewhere([&] { scheduler.schedule(note("never"), &scheduler, 0, false, "timer"); });
    CHECK(scheduler.isScheduled("timer", &scheduler));
    scheduler.unschedule("timer", &scheduler);
    runFrames(scheduler, 2);
    CHECK(journal.empty());
}

void a_loader_may_destroy_a_node_at_any_time() {
    journal.clear();
    Scheduler scheduler;
    const auto spawn = [&] {
        Enemy *node = new Enemy;
        node->onDestroy = [&scheduler, node] { scheduler.unscheduleAllForTarget(node); };
        scheduler.scheduleUpdate(node, 0, false);
        scheduler.schedule(think, node, 0, false);
        scheduler.schedule(note("k"), node, 0, false, "key");
        return node;
    };
    Enemy *released = spawn(), *deleted = spawn();
    duringFrame(scheduler, [&] {
        released->release();
        delete deleted;
        spawn()->release();
    });
    elsewhere([&] { spawn()->release(); });
    runFrames(scheduler, 2);
    CHECK(takeJournal() == "~~~~" && scheduler.pauseAllTargets().empty());
}

void another_thread_may_pause_all_and_resume_those() {
    journal.clear();
    Enemy running, pausedAfterwards;
    Scheduler scheduler;
    scheduler.scheduleUpdate(&running, 0, false);
    std::set<void *> targets;
    duringFrame(scheduler, [&] { targets = scheduler.pauseAllTargets(); });
    scheduler.scheduleUpdate(&pausedAfterwards, 0, true);
    CHECK(journal.empty());
    scheduler.resumeTargets(targets);
    runFrames(scheduler, 1);
    CHECK(takeJournal() == "u");
}

void another_thread_gets_answers_while_the_game_is_parked() {
    Enemy enemy;
    Scheduler scheduler;
    scheduler.scheduleUpdate(&enemy, 0, true);
    scheduler.schedule(think, &enemy, 0, true);
    runFrames(scheduler, 2);
    elsewhere(
        [&] { CHECK(scheduler.isScheduled(think, &enemy) && scheduler.isTargetPaused(&enemy)); });
}

void a_question_that_a_frame_is_waiting_for_is_given_up() {
    Scheduler scheduler;
    duringFrame(scheduler, [&] { CHECK(!scheduler.isScheduled("timer", &scheduler)); });
    CHECK_ERROR(TN_ERROR_WRONG_THREAD, "another thread");
}

void the_thread_that_sets_a_scheduler_up_need_not_run_it() {
    journal.clear();
    Enemy enemy;
    Scheduler scheduler;
    for (int call = 0; call < 100; call++) scheduler.scheduleUpdate(&enemy, call, false);
    elsewhere([&] { scheduler.update(1); });
    runFrames(scheduler, 1);
    CHECK(takeJournal() == "uu");
}

void threads_that_race_with_frames_lose_nothing() {
    const int rounds = 2000;
    Scheduler scheduler;
    struct Counts {
        int posts = 0, timers = 0;
    } counts[2];
    std::atomic<int> senders(2);
    const auto send = [&](Counts *own) {
        for (int round = 0; round < rounds; round++) {
            const std::string key = std::to_string(round);
            scheduler.performFunctionInCocosThread([=] { CHECK(own->posts++ == round); });
            scheduler.schedule([](float) { CHECK(false); }, own, 1e6, false, key);
            scheduler.unschedule(key, own);
            scheduler.schedule([=](float) { own->timers++; }, own, 0, 0, 0, false, key);
        }
        senders--;
    };
    std::thread first(send, &counts[0]), second(send, &counts[1]);
    while (senders > 0) scheduler.update(0), std::this_thread::yield();
    first.join();
    second.join();
    runFrames(scheduler, 2);
    for (const Counts &each : counts) CHECK(each.posts == rounds && each.timers == rounds);
}

void run_thread_tests() {
    RUN(a_workers_result_outlives_it_until_its_post_has_run);
    RUN(only_the_frames_thread_drains_what_a_worker_left);
    RUN(a_discarded_post_holds_nothing_back);
    RUN(a_worker_that_never_drains_is_warned_once);
    RUN(edits_from_another_thread_come_in_order_before_the_next_callback);
    RUN(a_later_call_sees_another_threads_edit);
    RUN(a_loader_may_destroy_a_node_at_any_time);
    RUN(another_thread_may_pause_all_and_resume_those);
    RUN(another_thread_gets_answers_while_the_game_is_parked);
    RUN(a_question_that_a_frame_is_waiting_for_is_given_up);
    RUN(the_thread_that_sets_a_scheduler_up_need_not_run_it);
    RUN(threads_that_race_with_frames_lose_nothing);
    journal.clear();
}

} // namespace
