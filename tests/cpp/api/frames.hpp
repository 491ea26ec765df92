// The frame scheduler.
#include "../support.hpp"

#include <limits>
#include <thread>

namespace frames {

using tenure::Schedule;
using tenure::Scheduler;
using tenure::Seconds;

void a_frame_runs_updates_then_timers_then_posts() {
    Scheduler scheduler;
    const int first = 0, second = 0;
    CHECK(scheduler.add_timer(&first, "tick", Schedule(seconds(1)).count(2), Logs('t')));
    CHECK(scheduler.add_update(&second, 5, Logs('b')));
    CHECK(scheduler.add_update(&first, -5, Logs('a')));
    CHECK(scheduler.advance(seconds(0)) && happened("ab"));
    std::thread([scheduler] { scheduler.post(Logs('p')); }).join();
    CHECK(scheduler.advance(seconds(3)) && happened("abttTpP"));
    CHECK(scheduler.post(Logs('q')) && scheduler.discard_posts() == 1 && happened("Q"));

    CHECK(scheduler.pause(&first) && scheduler.is_paused(&first));
    CHECK(scheduler.advance(seconds(1)) && happened("b") && scheduler.resume(&first));
    CHECK(scheduler.remove_update(&second) && scheduler.remove_target(&first) == 1);
    CHECK(happened("BA"));
}

void timers_are_named_by_target_and_key() {
    Scheduler scheduler;
    const int target = 0;
    scheduler.add_timer(&target, "key", seconds(1), Logs('a'));
    scheduler.add_timer(&target, std::string("key"), seconds(1), Logs('b'));
    CHECK(happened("A") && scheduler.timer_count() == 1 && !scheduler.has_timer(&target, "ke"));
    CHECK(scheduler.restart_timer(&target, "key", Schedule(seconds(1)).after(seconds(5))));
    CHECK(scheduler.advance(seconds(0)) && scheduler.advance(seconds(4)) && happened(""));
    CHECK(scheduler.advance(seconds(1)) && scheduler.remove_timer(&target, "key"));
    CHECK(happened("bB"));
}

void an_object_is_one_target_by_any_pointer_and_takes_its_entries_along() {
    Scheduler scheduler;
    tenure::Ptr<Sprite> sprite = tenure::create<Sprite>('s');
    scheduler.add_update(sprite.get(), 0, Logs('a'));
    CHECK(scheduler.has_update(sprite) && scheduler.has_update(static_cast<Node *>(sprite.get())));
    sprite.reset();
    CHECK(scheduler.advance(seconds(1)) && happened("sA") && scheduler.update_count() == 0);
}

void deltas_are_capped_scaled_and_stepped() {
    Scheduler scheduler;
    Seconds total(0);
    scheduler.add_update(&total, 0, [&](Seconds delta) { total += delta; });
    CHECK(scheduler.set_max_delta(milliseconds(500)) && scheduler.set_time_scale(2));
    CHECK(scheduler.advance(seconds(5)) && total == seconds(1) && scheduler.time_scale() == 2);
    CHECK(scheduler.set_fixed_step(milliseconds(500)) && scheduler.set_max_catch_up(4));
    CHECK(scheduler.advance(milliseconds(375)) && total == milliseconds(1500));
    CHECK(scheduler.interpolation() == 0.5);
}

void intervals_clamp_and_a_broken_delta_is_refused() {
    const Seconds nan(std::numeric_limits<double>::quiet_NaN());
    const Seconds infinity(std::numeric_limits<double>::infinity());
    Scheduler scheduler;
    CHECK(scheduler.add_timer(&nan, "", nan, Logs('a')));
    CHECK(scheduler.add_timer(&infinity, "", infinity, Logs('b')));
    CHECK(scheduler.advance(seconds(-1)) && scheduler.advance(std::chrono::hours(24 * 365)));
    CHECK(!scheduler.advance(nan) && happened("a"));
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "tn_scheduler_advance");
    CHECK(scheduler.remove_target(&nan) + scheduler.remove_target(&infinity) == 2);
    CHECK(happened("AB"));
}

void run() {
    RUN(a_frame_runs_updates_then_timers_then_posts);
    RUN(timers_are_named_by_target_and_key);
    RUN(an_object_is_one_target_by_any_pointer_and_takes_its_entries_along);
    RUN(deltas_are_capped_scaled_and_stepped);
    RUN(intervals_clamp_and_a_broken_delta_is_refused);
}

} // namespace frames
