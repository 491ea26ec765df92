/* Describing and listing timers, and the changes that a game's rules make to them. */
#include "fixture.h"

static tn_timer_info info_of(tn_ref queue, tn_timer timer) {
    tn_timer_info info = {.size = sizeof info};
    CHECK(tn_timer_get_info(queue, timer, &info) && info.timer == timer);
    return info;
}

static void a_timer_is_described_even_when_it_is_overdue(void) {
    tn_ref queue = tn_timers_create(0), target = new_object();
    tn_timer_spec spec = spec_of(10, note_timer, "a");
    spec.interval = 5, spec.count = 4, spec.target = target, spec.flags = TN_TIMER_CATCH_UP;
    tn_timer timer = tn_timer_start(queue, &spec);
    CHECK(tn_timers_advance_within(queue, 100, 1, 0) == 1 && took("a"));
    tn_timer_info info = info_of(queue, timer);
    CHECK(info.deadline == 15 && info.remaining == 0 && info.interval == 5 && info.count == 3);
    CHECK(info.target == target && info.context == spec.context && info.callback == note_timer);
    CHECK(info.flags == TN_TIMER_CATCH_UP && !info.has_payload && !info.is_paused &&
          !info.selector);

    spec = spec_of(7, note_timer, NULL);
    timer = tn_timer_start_with_payload(queue, &spec, "buff", 5);
    tn_timer_pause(queue, timer);
    info = info_of(queue, timer);
    CHECK(info.is_paused && info.deadline == TN_NEVER && info.remaining == 7 && info.count == 1);
    CHECK(info.has_payload && strcmp((char *)info.payload, "buff") == 0 && !info.context);
    tn_release(queue), tn_release(target);
}

static void only_a_pending_timer_is_described(void) {
    tn_ref queue = tn_timers_create(0);
    tn_timer_spec spec = spec_of(3, note_timer, "a");
    tn_timer posted = tn_timers_post_start(queue, &spec);
    CHECK(info_of(queue, posted).deadline == 3 && tn_timer_cancel(queue, posted));
    tn_timer_info info = {.size = sizeof info, .interval = 9};
    CHECK(!tn_timer_get_info(queue, posted, &info) && info.interval == 9);
    CHECK(!tn_timer_set_interval(queue, posted, 1));
    info.size = 4;
    CHECK(!tn_timer_get_info(queue, posted, &info));
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "info->size");
    CHECK(!tn_timer_get_info(queue, posted, NULL));
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`info` is NULL");
    tn_release(queue);
}

static tn_timer start_on(tn_ref queue, tn_ref target, uint64_t delay, char *name) {
    tn_timer_spec spec = spec_of(delay, note_timer, name);
    spec.target = target;
    return tn_timer_start(queue, &spec);
}

static bool note_listed(void *context, const tn_timer_info *info) {
    (void)context;
    note(info->context);
    return true;
}

static tn_timer doomed;

static bool edit_while_listing(void *queue, const tn_timer_info *info) {
    tn_timer_cancel(*(tn_ref *)queue, doomed);
    tn_timer_restart(*(tn_ref *)queue, info->timer, HOUR);
    tn_timer_after(*(tn_ref *)queue, 0, note_timer, "new");
    return note_listed(NULL, info);
}

static void a_listing_is_in_order_and_survives_edits(void) {
    tn_ref queue = tn_timers_create(0), target = new_object();
    tn_timer_pause(queue, start_on(queue, target, 1, "p"));
    doomed = start_on(queue, target, 9, "c");
    start_on(queue, TN_NULL, 5, "a");
    start_on(queue, target, 5, "b");
    CHECK(tn_timers_for_each(queue, target, note_listed, NULL) == TN_OK && took("bcp"));
    CHECK(tn_timers_for_each(queue, TN_NULL, note_listed, NULL) == TN_OK && took("abcp"));
    CHECK(tn_timers_for_each(queue, TN_NULL, edit_while_listing, &queue) == TN_OK && took("abp"));
    tn_release(target);
    CHECK(tn_timers_for_each(queue, target, note_listed, NULL) == TN_OK && took(""));
    CHECK(tn_timers_for_each(queue, TN_NULL, NULL, NULL) == TN_ERROR_INVALID_ARGUMENT);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`visit` is NULL");
    CHECK(tn_timers_for_each(queue, 12345, note_listed, NULL) == TN_ERROR_STALE);
    CHECK_ERROR(TN_ERROR_STALE, "never issued");
    tn_release(queue);
}

static void haste_changes_the_later_calls_and_keeps_the_count(void) {
    tn_ref queue = tn_timers_create(0);
    tn_timer_spec spec = spec_of(10, note_timer, "a");
    spec.interval = 10, spec.count = 3;
    tn_timer timer = tn_timer_start(queue, &spec);
    CHECK(tn_timer_set_interval(queue, timer, 2) && tn_timers_next_deadline(queue) == 10);
    CHECK(tn_timers_advance_stepwise(queue, 14, 0, 0) == 3 && took("aaa"));
    CHECK(tn_timers_count(queue) == 0);

    timer = tn_timer_after(queue, 1, note_timer, "b");
    CHECK(tn_timer_set_interval(queue, timer, HOUR) && tn_timers_advance(queue, 15) == 1);
    CHECK(tn_timer_set_interval(queue, timer, 0) && tn_timers_advance(queue, 15 + HOUR) == 1);
    CHECK(took("bb") && tn_timers_count(queue) == 0);
    tn_release(queue);
}

static void a_stun_delays_a_targets_timers_in_their_order(void) {
    tn_ref queue = tn_timers_create(0), target = new_object();
    tn_timer first = start_on(queue, target, 1, "b"), paused = start_on(queue, target, 2, "p");
    start_on(queue, target, 5, "a");
    start_on(queue, TN_NULL, 6, "x");
    tn_timer_restart(queue, first, 5), tn_timer_pause(queue, paused);
    CHECK(tn_timers_delay_target(queue, target, 10) == 3 && info_of(queue, paused).remaining == 12);
    CHECK(tn_timers_advance(queue, 14) == 1 && tn_timers_advance(queue, 15) == 2 && took("xab"));
    CHECK(tn_timers_delay_target(queue, TN_NULL, 10) == 0);
    CHECK_ERROR(TN_ERROR_STALE, "TN_NULL");
    tn_release(queue), tn_release(target);
}

int main(void) {
    RUN(a_timer_is_described_even_when_it_is_overdue);
    RUN(only_a_pending_timer_is_described);
    RUN(a_listing_is_in_order_and_survives_edits);
    RUN(haste_changes_the_later_calls_and_keeps_the_count);
    RUN(a_stun_delays_a_targets_timers_in_their_order);
    return 0;
}
