/* tn_timers_run on one thread. Only lower bounds on time are checked. */
#include "fixture.h"

static tn_ref queue;

static void check_not_early(void *counter, const tn_timer_event *event) {
    CHECK(tn_now() >= event->deadline);
    count_call(counter);
}

static void the_loop_runs_until_it_is_empty(void) {
    queue = tn_timers_create_realtime();
    CHECK(tn_timers_run(queue, TN_RUN_UNTIL_EMPTY) == TN_OK);
    int calls = 0;
    for (uint64_t i = 0; i < 100; i++) {
        CHECK(tn_timer_after(queue, i * 7919 % 20000 * US, check_not_early, &calls));
    }
    tn_timer_spec spec = spec_of(0, check_not_early, &calls);
    spec.interval = 900 * US;
    spec.count = 5;
    CHECK(tn_timers_post_start(queue, &spec));
    CHECK(tn_timers_run(queue, TN_RUN_UNTIL_EMPTY) == TN_OK && calls == 105);
    tn_release(queue);
}

static void single_passes_wait_only_if_asked(void) {
    queue = tn_timers_create_realtime();
    CHECK(tn_timers_run(queue, TN_RUN_ONCE) == TN_OK);
    CHECK(tn_timer_after(queue, HOUR, note_timer, "x"));
    CHECK(tn_timers_run(queue, TN_RUN_NO_WAIT) == TN_OK && took(""));
    CHECK(tn_timer_after(queue, 2 * MS, note_timer, "a"));
    CHECK(tn_timers_run(queue, TN_RUN_ONCE) == TN_OK && took("a"));
    CHECK(tn_timers_post(queue, note, "p", NULL) == TN_OK);
    CHECK(tn_timers_run(queue, TN_RUN_ONCE) == TN_OK && took("p"));
    tn_release(queue);
}

static void stop_on_third_call(void *counter, const tn_timer_event *event) {
    if (++*(int *)counter == 3) CHECK(tn_timers_stop(event->queue) == TN_OK);
}

static void a_stop_ends_one_run(void) {
    queue = tn_timers_create_realtime();
    CHECK(tn_timers_stop(queue) == TN_OK && tn_timers_stop(queue) == TN_OK);
    CHECK(tn_timers_run(queue, TN_RUN_UNTIL_STOPPED) == TN_OK);
    int calls = 0;
    tn_timer_spec spec = spec_of(0, stop_on_third_call, &calls);
    spec.interval = 1;
    CHECK(tn_timer_start(queue, &spec));
    CHECK(tn_timers_run(queue, TN_RUN_UNTIL_STOPPED) == TN_OK && calls == 3);
    tn_release(queue);
}

static void post_and_stop(void *name) {
    note(name);
    CHECK(tn_timers_post(queue, post_and_stop, name, note_cleanup) == TN_OK);
    CHECK(tn_timers_stop(queue) == TN_OK);
}

static void what_was_posted_before_a_stop_is_carried_out(void) {
    queue = tn_timers_create_realtime();
    CHECK(tn_timers_post(queue, post_and_stop, "p", NULL) == TN_OK);
    CHECK(tn_timers_run(queue, TN_RUN_UNTIL_STOPPED) == TN_OK && took("pp~p"));
    tn_release(queue);
    CHECK(took("~p"));
}

static void autorelease_another(void *latest, const tn_timer_event *event) {
    CHECK(!tn_is_alive(*(tn_ref *)latest));
    *(tn_ref *)latest = tn_autorelease(new_object());
    if (stats_of(queue).fired < 3) CHECK(tn_timer_restart(queue, event->timer, 0));
}

static void each_pass_drains_a_pool_of_its_own(void) {
    queue = tn_timers_create_realtime();
    tn_pool outer = tn_pool_push();
    tn_ref callers = tn_autorelease(new_object()), latest = TN_NULL;
    CHECK(tn_timer_after(queue, 0, autorelease_another, &latest));
    CHECK(tn_timers_run(queue, TN_RUN_UNTIL_EMPTY) == TN_OK && stats_of(queue).fired == 3);
    CHECK(!tn_is_alive(latest) && tn_is_alive(callers) && tn_pool_current() == outer);
    tn_pool_pop(outer);
    tn_release(queue);
}

static void autorelease_target(void *context, const tn_timer_event *event) {
    (void)context;
    tn_autorelease(event->target);
}

static void the_loop_does_not_wait_for_a_dead_targets_timer(void) {
    queue = tn_timers_create_realtime();
    tn_timer_spec spec = spec_of(0, autorelease_target, NULL);
    spec.interval = HOUR;
    spec.target = new_object();
    CHECK(tn_timer_start(queue, &spec));
    CHECK(tn_timers_run(queue, TN_RUN_UNTIL_EMPTY) == TN_OK && !tn_is_alive(spec.target));
    tn_release(queue);
}

static void run_again_and_release(void *name) {
    CHECK(tn_timers_run(queue, TN_RUN_NO_WAIT) == TN_ERROR_BUSY);
    CHECK_ERROR(TN_ERROR_BUSY, "tn_timers_run");
    CHECK(tn_release(queue) == TN_OK);
    note(name);
}

static void a_callback_may_release_the_queue_but_not_run_it(void) {
    queue = tn_timers_create_realtime();
    CHECK(tn_timers_post(queue, run_again_and_release, "p", NULL) == TN_OK);
    CHECK(tn_timer_after(queue, MS, note_timer, "t"));
    CHECK(tn_timers_run(queue, TN_RUN_UNTIL_EMPTY) == TN_OK && took("pt") && !tn_is_alive(queue));
}

static uint64_t earliest_allowed;

static void check_full_delay(void *name, const tn_timer_event *event) {
    CHECK(event->deadline >= earliest_allowed && tn_now() >= event->deadline);
    note(name);
}

static void block_and_then_start(void *name) {
    for (uint64_t end = tn_now() + 10 * MS; tn_now() < end;) continue;
    earliest_allowed = tn_now() + 10 * MS;
    tn_timer_spec spec = spec_of(10 * MS, check_full_delay, name);
    CHECK(tn_timer_start(queue, &spec) && tn_timers_post_start(queue, &spec));
    CHECK(tn_timer_after(queue, 10 * MS, check_full_delay, name));
    CHECK(tn_timer_restart(queue, tn_timer_after(queue, 0, check_full_delay, name), 10 * MS));
}

static void a_delay_counts_from_the_call_after_the_thread_was_blocked(void) {
    queue = tn_timers_create_realtime();
    block_and_then_start("a");
    CHECK(tn_timers_run(queue, TN_RUN_UNTIL_EMPTY) == TN_OK && took("aaaa"));
    CHECK(tn_timers_post(queue, block_and_then_start, "b", NULL) == TN_OK);
    CHECK(tn_timers_run(queue, TN_RUN_UNTIL_EMPTY) == TN_OK && took("bbbb"));
    tn_release(queue);
}

static void a_clock_that_jumps_past_delays_gets_one_warning(void) {
    while (tn_now() < 2 * SECOND) continue;
    queue = tn_timers_create(0);
    tn_timer_after(queue, MS, note_timer, "a");
    CHECK(tn_timers_run(queue, TN_RUN_UNTIL_EMPTY) == TN_OK && took("a"));
    CHECK_ERROR(TN_OK, "tn_timers_create_realtime");
    tn_timer_after(queue, MS, note_timer, "b");
    CHECK(tn_timers_run(queue, TN_RUN_UNTIL_EMPTY) == TN_OK && took("b"));
    tn_release(queue);

    tn_timer_spec absolute = spec_of(tn_now(), note_timer, "c");
    absolute.flags = TN_TIMER_ABSOLUTE;
    tn_timer_start(queue = tn_timers_create(0), &absolute);
    CHECK(tn_timers_run(queue, TN_RUN_UNTIL_EMPTY) == TN_OK && took("c"));
    tn_release(queue);
}

int main(void) {
    RUN(a_clock_that_jumps_past_delays_gets_one_warning);
    RUN(the_loop_runs_until_it_is_empty);
    RUN(single_passes_wait_only_if_asked);
    RUN(a_stop_ends_one_run);
    RUN(each_pass_drains_a_pool_of_its_own);
    RUN(the_loop_does_not_wait_for_a_dead_targets_timer);
    RUN(a_callback_may_release_the_queue_but_not_run_it);
    RUN(a_delay_counts_from_the_call_after_the_thread_was_blocked);
    RUN(what_was_posted_before_a_stop_is_carried_out);
    return 0;
}
