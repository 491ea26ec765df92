/* Posts, poll timeouts and the wake-up callback, on one thread and in virtual time. */
#include "fixture.h"

#include <limits.h>

static tn_ref queue;

static void post_another(void *name) {
    note(name);
    CHECK(tn_timers_now(queue) == MS);
    CHECK(tn_timers_post(queue, note, "b", note_cleanup) == TN_OK);
}

static void posts_come_first_and_their_own_posts_wait(void) {
    queue = tn_timers_create(0);
    CHECK(tn_timer_after(queue, 0, note_timer, "t"));
    CHECK(tn_timers_post(queue, post_another, "a", note_cleanup) == TN_OK);
    CHECK(tn_timers_advance(queue, MS) == 1 && took("a~at"));
    CHECK(tn_timers_timeout_ms(queue, MS) == 0);
    CHECK(tn_timers_advance(queue, MS) == 0 && took("b~b"));
    tn_release(queue);
}

static void a_reset_discards_posted_work_but_not_cancels(void) {
    queue = tn_timers_create(0);
    tn_timer_spec running = named_spec(0, "r"), posted = named_spec(0, "s");
    tn_timer doomed = tn_timer_start(queue, &running);
    CHECK(tn_timers_post(queue, note, "p", note_cleanup) == TN_OK);
    tn_timer ticket = tn_timers_post_start(queue, &posted);
    CHECK(tn_timers_post_cancel(queue, doomed) == TN_OK);
    CHECK(tn_timers_post_cancel(queue, queue) == TN_ERROR_WRONG_KIND);
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "expected a tn_timer");

    CHECK(tn_timers_discard_posts(queue) == 2 && took("~p~s~r"));
    CHECK(ticket && !tn_timer_cancel(queue, ticket) && stats_of(queue).backlog == 0);
    CHECK(tn_timers_advance(queue, SECOND) == 0 && took(""));
    tn_release(queue);
}

static void a_full_queue_refuses_and_keeps_nothing(void) {
    queue = tn_timers_create(0);
    tn_ref player = new_object();
    tn_timer_spec spec = named_spec(0, "x");
    spec.target = player;
    spec.flags = TN_TIMER_RETAIN_TARGET;
    CHECK(tn_timers_set_backlog_limit(queue, 1) == TN_OK);
    CHECK(tn_timers_post(queue, note, "a", NULL) == TN_OK);
    CHECK(tn_timers_post(queue, note, "x", note_cleanup) == TN_ERROR_LIMIT);
    CHECK_ERROR(TN_ERROR_LIMIT, "backlog");
    CHECK(!tn_timers_post_start(queue, &spec) && tn_retain_count(player) == 1);
    CHECK_ERROR(TN_ERROR_LIMIT, "backlog");
    tn_timers_advance(queue, 0);
    CHECK(took("a"));

    int calls = 0;
    CHECK(tn_timers_set_backlog_limit(queue, 0) == TN_OK);
    while (tn_timers_post(queue, count_call, &calls, NULL) == TN_OK) continue;
    CHECK_ERROR(TN_ERROR_LIMIT, "backlog");
    tn_timers_advance(queue, 0);
    CHECK(calls == 65536);
    tn_release(player);
    tn_release(queue);
}

static void an_ending_queue_cleans_up_its_posts_and_then_refuses(void) {
    queue = tn_timers_create(0);
    tn_timer_spec spec = named_spec(0, "b");
    spec.target = new_object();
    spec.flags = TN_TIMER_RETAIN_TARGET;
    CHECK(tn_timers_post(queue, note, "a", note_cleanup) == TN_OK);
    tn_timer timer = tn_timers_post_start(queue, &spec);
    tn_release(spec.target);
    CHECK(tn_is_alive(spec.target));
    tn_release(queue);
    CHECK(took("~a~b") && !tn_is_alive(spec.target));

    spec = named_spec(0, "x");
    CHECK(tn_timers_post(queue, note, "x", note_cleanup) == TN_ERROR_STALE);
    CHECK_ERROR(TN_ERROR_STALE, "tn_timers_post");
    CHECK(!tn_timers_post_start(queue, &spec));
    CHECK_ERROR(TN_ERROR_STALE, "tn_timers_post_start");
    CHECK(tn_timers_post_cancel(queue, timer) == TN_ERROR_STALE);
    CHECK_ERROR(TN_ERROR_STALE, "tn_timers_post_cancel");
    CHECK(tn_timers_stop(queue) == TN_ERROR_STALE);
    CHECK_ERROR(TN_ERROR_STALE, "tn_timers_stop");
    CHECK(took(""));
}

static void check_handle(void *handle, const tn_timer_event *event) {
    CHECK(event->timer == *(tn_timer *)handle);
    note("h");
}

static void a_posted_timers_handle_works_at_once(void) {
    queue = tn_timers_create(SECOND);
    tn_timer handle;
    tn_timer_spec specs[] = {named_spec(0, "a"), named_spec(0, "b"), named_spec(0, "c"),
                             spec_of(MS, check_handle, &handle)};
    CHECK(tn_timer_cancel(queue, tn_timers_post_start(queue, &specs[0])) && took("~a"));
    CHECK(tn_timers_post_cancel(queue, tn_timers_post_start(queue, &specs[1])) == TN_OK);
    CHECK(tn_timer_restart(queue, tn_timers_post_start(queue, &specs[2]), 2 * MS));
    handle = tn_timers_post_start(queue, &specs[3]);
    CHECK(tn_timers_advance(queue, SECOND + MS) == 1 && took("~bh"));
    CHECK(!tn_timer_cancel(queue, handle) && tn_timers_post_cancel(queue, handle) == TN_OK);
    CHECK(tn_timers_advance(queue, SECOND + 2 * MS) == 1 && took("c~c"));
    tn_release(queue);
}

static void a_target_may_die_while_its_timer_is_in_the_post(void) {
    queue = tn_timers_create(0);
    tn_timer_spec spec = named_spec(0, "a");
    spec.target = new_object();
    CHECK(tn_timers_post_start(queue, &spec));
    tn_release(spec.target);
    CHECK(tn_timers_advance(queue, MS) == 0 && took("~a"));
    CHECK(!tn_timers_post_start(queue, &spec) && took(""));
    CHECK_ERROR(TN_ERROR_STALE, "tn_timers_post_start");
    tn_release(queue);
}

static void bad_arguments_are_refused(void) {
    queue = tn_timers_create(0);
    tn_ref player = new_object();
    CHECK(tn_timers_post(queue, NULL, "x", note_cleanup) == TN_ERROR_INVALID_ARGUMENT);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "function");
    CHECK(!tn_timers_post_start(queue, NULL));
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "spec");
    CHECK(tn_timers_set_wakeup(queue, NULL, "x", note_cleanup) == TN_ERROR_INVALID_ARGUMENT);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "wakeup");
    CHECK(tn_timers_run(queue, 4) == TN_ERROR_INVALID_ARGUMENT);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "mode");
    CHECK(tn_timers_post(player, note, "x", note_cleanup) == TN_ERROR_WRONG_KIND);
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "Player");
    CHECK(tn_timers_restart_many_at(queue, &(tn_timer){0}, 1, NULL) == 0);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "deadlines");
    CHECK(tn_timers_fd(player) == -1);
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "Player");
    CHECK(took(""));
    tn_release(player);
    tn_release(queue);
}

static void restart_at_once(void *context, const tn_timer_event *event) {
    (void)context;
    CHECK(tn_timer_restart(event->queue, event->timer, 0));
}

static void poll_timeouts_round_up(void) {
    queue = tn_timers_create(0);
    CHECK(tn_timers_timeout_ms(queue, 0) == -1);
    CHECK(tn_timer_after(queue, TN_NEVER, note_timer, "x") && tn_timers_timeout_ms(queue, 0) == -1);
    CHECK(tn_timer_after(queue, TN_NEVER - 1, note_timer, "x"));
    CHECK(tn_timers_timeout_ms(queue, 0) == INT_MAX);
    CHECK(tn_timer_after(queue, 2 * MS, restart_at_once, NULL));
    CHECK(tn_timers_timeout_ms(queue, MS - 1) == 2);
    CHECK(tn_timers_timeout_ms(queue, MS) == 1);
    CHECK(tn_timers_timeout_ms(queue, 2 * MS - 900 * US) == 1);
    CHECK(tn_timers_timeout_ms(queue, 2 * MS - 1) == 1);
    CHECK(tn_timers_timeout_ms(queue, 2 * MS) == 0 && tn_timers_timeout_ms(queue, HOUR) == 0);
    CHECK(tn_timers_advance(queue, 2 * MS) == 1 && tn_timers_timeout_ms(queue, 2 * MS) == 0);
    tn_release(queue);
}

static uint64_t asked_for;
static int wakeups;

static void record_wakeup(void *context, uint64_t deadline) {
    (void)context;
    asked_for = deadline;
    wakeups++;
}

static void the_wakeup_callback_follows_the_earliest_deadline(void) {
    queue = tn_timers_create(SECOND);
    CHECK(tn_timers_set_wakeup(queue, record_wakeup, "w", note_cleanup) == TN_OK);
    CHECK(wakeups == 1 && asked_for == TN_NEVER);
    CHECK(tn_timer_after(queue, 5 * MS, note_timer, "a") && asked_for == SECOND + 5 * MS);
    tn_timer moved = tn_timer_after(queue, 9 * MS, note_timer, "b");
    CHECK(wakeups == 2);
    CHECK(tn_timer_restart(queue, moved, 3 * MS) && asked_for == SECOND + 3 * MS);
    CHECK(tn_timer_pause(queue, moved));
    CHECK(tn_timers_advance(queue, SECOND + MS) == 0 && asked_for == SECOND + 5 * MS);
    CHECK(tn_timer_resume(queue, moved) && asked_for == SECOND + 4 * MS);
    CHECK(tn_timers_restart_many(queue, &moved, 1, MS) == 1 && asked_for == SECOND + 2 * MS);
    CHECK(tn_timers_post(queue, note, "p", NULL) == TN_OK && asked_for == 0);
    CHECK(tn_timers_advance_within(queue, HOUR, 1, 0) == 1 && asked_for <= HOUR);
    CHECK(tn_timers_advance(queue, HOUR) == 1 && asked_for == TN_NEVER && took("pba"));

    CHECK(tn_timers_set_wakeup(queue, NULL, NULL, NULL) == TN_OK && took("~w"));
    CHECK(tn_timer_after(queue, 0, note_timer, "x") && asked_for == TN_NEVER);
    CHECK(tn_timers_set_wakeup(queue, record_wakeup, "v", note_cleanup) == TN_OK);
    CHECK(asked_for == HOUR);
    tn_release(queue);
    CHECK(took("~v"));
}

static void remove_self(void *name, uint64_t deadline) {
    (void)deadline;
    CHECK(tn_timers_set_wakeup(queue, NULL, NULL, NULL) == TN_OK);
    note(name);
}

static void a_wakeup_callback_is_not_cleaned_up_while_it_runs(void) {
    queue = tn_timers_create(0);
    CHECK(tn_timers_set_wakeup(queue, remove_self, "w", note_cleanup) == TN_OK && took("w~w"));
    tn_release(queue);
}

static void an_abandoned_pull_still_asks_for_a_wakeup(void) {
    queue = tn_timers_create(SECOND);
    CHECK(tn_timers_set_wakeup(queue, record_wakeup, NULL, NULL) == TN_OK);
    CHECK(tn_timer_after(queue, MS, note_timer, "a") && tn_timer_after(queue, MS, note_timer, "b"));
    tn_due_timer due = {.size = sizeof due};
    asked_for = TN_NEVER; /* the host's own timer has gone off */
    CHECK(tn_timers_begin_pull(queue, SECOND + MS) == TN_OK && tn_timers_pull(queue, &due));
    CHECK(asked_for <= SECOND + MS);
    CHECK(tn_timers_pull(queue, &due) && !tn_timers_pull(queue, &due) && asked_for == TN_NEVER);
    tn_release(queue);
}

static void a_million_distant_timers_need_few_wakeups(void) {
    queue = tn_timers_create(0);
    for (uint64_t i = 0; i < 1000000; i++) {
        CHECK(tn_timer_after(queue, 60 * SECOND + i * 7919 % 1000000 * MS, note_timer, "x"));
    }
    CHECK(tn_timers_set_wakeup(queue, record_wakeup, NULL, NULL) == TN_OK);
    for (int advances = 0; asked_for < 10 * SECOND; advances++) {
        CHECK(advances < 5 && tn_timers_advance(queue, asked_for) == 0);
    }
    CHECK(asked_for <= 60 * SECOND);
    tn_release(queue);
}

static void pull_all(void) {
    tn_due_timer due = {.size = sizeof due};
    CHECK(tn_timers_begin_pull(queue, 0) == TN_OK);
    while (tn_timers_pull(queue, &due)) due.callback(due.context, &due.event);
}

static void run_a_modal_loop(void *name) {
    note(name);
    pull_all();
    CHECK(tn_timers_advance(queue, 0) == 0);
    CHECK_ERROR(TN_ERROR_BUSY, "already advancing");
    note(")");
}

static void a_function_posted_to_a_pulled_queue_may_pull_too(void) {
    queue = tn_timers_create(0);
    tn_timer_after(queue, 0, note_timer, "t");
    tn_timers_post(queue, run_a_modal_loop, "(", NULL);
    tn_timers_post(queue, note, "p", NULL);
    pull_all();
    CHECK(took("(pt)"));
    tn_release(queue);
}

int main(void) {
    RUN(a_function_posted_to_a_pulled_queue_may_pull_too);
    RUN(posts_come_first_and_their_own_posts_wait);
    RUN(a_reset_discards_posted_work_but_not_cancels);
    RUN(a_full_queue_refuses_and_keeps_nothing);
    RUN(an_ending_queue_cleans_up_its_posts_and_then_refuses);
    RUN(a_posted_timers_handle_works_at_once);
    RUN(a_target_may_die_while_its_timer_is_in_the_post);
    RUN(bad_arguments_are_refused);
    RUN(poll_timeouts_round_up);
    RUN(the_wakeup_callback_follows_the_earliest_deadline);
    RUN(a_wakeup_callback_is_not_cleaned_up_while_it_runs);
    RUN(a_million_distant_timers_need_few_wakeups);
    RUN(an_abandoned_pull_still_asks_for_a_wakeup);
    return 0;
}
