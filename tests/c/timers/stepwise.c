/* The advance whose clock stops at each deadline, in queues of each size. */
#include "fixture.h"

static int idle_timers, steps_left;

static tn_ref new_queue(void) {
    tn_ref queue = tn_timers_create(0);
    for (int i = 0; i < idle_timers; i++) tn_timer_after(queue, HOUR, note_timer, "?");
    return queue;
}

static void take_step(void *context, const tn_timer_event *event) {
    CHECK(tn_timers_now(event->queue) == event->deadline);
    note("s");
    if (--steps_left > 0) tn_timer_after(event->queue, 150 * MS, take_step, context);
}

static void walk_at_once(void *context, const tn_timer_event *event) {
    tn_timer_after(event->queue, 0, take_step, context);
}

static void chained_timers_keep_their_order_across_a_stall(void) {
    tn_ref queue = new_queue();
    steps_left = 6;
    tn_timer_after(queue, 150 * MS, walk_at_once, NULL);
    tn_timer_after(queue, 700 * MS, note_timer, "B");
    CHECK(tn_timers_advance_stepwise(queue, SECOND, 0, 0) == 8 && took("ssssBss"));
    CHECK(tn_timers_now(queue) == SECOND);
    CHECK(tn_timers_advance_stepwise(queue, 0, 0, 0) == 0 && tn_timers_now(queue) == SECOND);
    tn_release(queue);
}

static void a_budget_leaves_the_clock_where_it_has_got_to(void) {
    tn_ref queue = new_queue();
    steps_left = 3;
    tn_timer_after(queue, 150 * MS, take_step, NULL);
    CHECK(tn_timers_advance_stepwise(queue, SECOND, 2, 0) == 2 && tn_timers_now(queue) == 300 * MS);
    CHECK(tn_timers_advance_stepwise(queue, SECOND, 2, 0) == 1 && tn_timers_now(queue) == SECOND);
    CHECK(took("sss"));
    tn_release(queue);
}

static void spin(void *calls, const tn_timer_event *event) {
    count_call(calls);
    tn_timer_restart(event->queue, event->timer, 0);
}

static void a_timer_that_restarts_itself_with_no_delay_cannot_hang_it(void) {
    tn_ref queue = new_queue();
    int spins = 0;
    tn_timer_after(queue, 0, spin, &spins);
    tn_timer_after(queue, 10 * MS, note_timer, "a");
    tn_timer_after(queue, 20 * MS, note_timer, "b");
    tn_timers_advance_stepwise(queue, SECOND, 0, 0);
    CHECK(took("ab") && spins == 16 + 3 && tn_timers_now(queue) == SECOND);
    tn_release(queue);
}

static void advance_again(void *context, const tn_timer_event *event) {
    (void)context;
    CHECK(tn_timers_advance_stepwise(event->queue, HOUR, 0, 0) == 0);
    CHECK_ERROR(TN_ERROR_BUSY, "already advancing");
}

static void it_reaches_the_end_of_time_and_does_not_nest(void) {
    tn_ref queue = tn_timers_create(0);
    tn_timer_after(queue, TN_NEVER, note_timer, "?");
    tn_timer_after(queue, 1, advance_again, NULL);
    CHECK(tn_timers_advance_stepwise(queue, TN_NEVER, 0, 0) == 1 && took(""));
    tn_release(queue);
}

int main(void) {
    for (idle_timers = 0; idle_timers < 10000; idle_timers = 70 * idle_timers + 70) {
        RUN(chained_timers_keep_their_order_across_a_stall);
        RUN(a_budget_leaves_the_clock_where_it_has_got_to);
        RUN(a_timer_that_restarts_itself_with_no_delay_cannot_hang_it);
    }
    RUN(it_reaches_the_end_of_time_and_does_not_nest);
    return 0;
}
