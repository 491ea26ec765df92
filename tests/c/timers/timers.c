/* Timer queues in virtual time, through the shared library. */
#include "../check.h"

#define MS UINT64_C(1000000)
#define SECOND (1000 * MS)
#define DAY (86400 * SECOND)

static tn_ref queue;
static tn_timer_event last;
static int calls, cleanups;

static void count_call(void *context, const tn_timer_event *event) {
    (void)context;
    last = *event;
    calls++;
}

static void count_cleanup(void *context) {
    (void)context;
    cleanups++;
}

static tn_timer_spec spec_for(tn_timer_fn callback, uint64_t delay, uint64_t interval) {
    tn_timer_spec spec = {.size = sizeof spec, .delay = delay, .interval = interval};
    spec.callback = callback;
    spec.cleanup = count_cleanup;
    return spec;
}

static tn_ref new_object(void) { return tn_object_wrap(tn_class_create("Npc", 0, NULL), NULL); }

static uint64_t bytes_held(void) {
    tn_timers_stats stats = {.size = sizeof stats};
    CHECK(tn_timers_get_stats(queue, &stats) == TN_OK);
    return stats.bytes;
}

static void an_old_id_never_hits_the_slots_next_timer(void) {
    tn_timer old = tn_timer_after(queue, 1, count_call, NULL);
    CHECK(tn_timer_pause(queue, old) && tn_timer_cancel(queue, old));
    tn_timer fired = tn_timer_after(queue, 1, count_call, NULL);
    CHECK(tn_timers_advance(queue, 1) == 1);
    tn_timer current = tn_timer_after(queue, 1, count_call, NULL);
    CHECK(!tn_timer_cancel(queue, old) && !tn_timer_cancel(queue, fired));
    CHECK(!tn_timer_restart(queue, fired, 9) && !tn_timer_is_paused(queue, current));
    for (int bit = 0; bit < 64; bit++) CHECK(!tn_timer_cancel(queue, current ^ UINT64_C(1) << bit));
    CHECK(tn_timers_advance(queue, 2) == 1 && last.timer == current && last.queue == queue);
}

static void an_old_id_stays_dead_after_a_shrink(void) {
    tn_timer old = tn_timer_after(queue, 1, count_call, NULL);
    CHECK(tn_timer_cancel(queue, old) && tn_timers_shrink(queue) == TN_OK);
    CHECK(tn_timer_after(queue, 1, count_call, NULL) != old && !tn_timer_cancel(queue, old));
}

static void another_queues_timer_counts_as_ended(void) {
    tn_timer own = tn_timer_after(queue, 1, count_call, NULL);
    for (int i = 0; i < 2000; i++) {
        tn_ref other = tn_timers_create(0);
        CHECK(!tn_timer_cancel(queue, tn_timer_after(other, 1, count_call, NULL)));
        tn_release(other);
    }
    CHECK(!tn_timer_cancel(queue, queue));
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "expected a tn_timer");
    CHECK(!tn_timer_cancel(queue, tn_pool_current()));
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "expected a tn_timer");
    CHECK(tn_timer_cancel(queue, own));
}

static void bad_specs_change_nothing(void) {
    struct {
        tn_timer_spec spec;
        uint64_t future;
    } larger = {spec_for(count_call, 1, 0), 1};
    larger.spec.size = sizeof larger;
    CHECK(tn_timer_start(queue, &larger.spec) == 0);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "does not know");
    tn_timer_spec spec = spec_for(count_call, 1, 0);
    spec.size--;
    CHECK(tn_timer_start(queue, &spec) == 0);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`spec->size` is");
    spec = spec_for(NULL, 1, 0);
    CHECK(tn_timer_start(queue, &spec) == 0);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`spec->callback` is NULL");
    spec.callback = count_call;
    spec.flags = 0x100;
    CHECK(tn_timer_start(queue, &spec) == 0);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "0x100");
    spec.flags = 0;
    tn_release(spec.target = new_object());
    CHECK(tn_timer_start(queue, &spec) == 0);
    CHECK_ERROR(TN_ERROR_STALE, "tn_timer_start: Npc");
    CHECK(tn_timer_start(queue, NULL) == 0);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`spec` is NULL");
    CHECK(tn_timers_reserve(queue, SIZE_MAX) == TN_ERROR_LIMIT);
    CHECK_ERROR(TN_ERROR_LIMIT, "at most");
    CHECK(tn_timers_next_deadline(TN_NULL) == TN_NEVER);
    CHECK_ERROR(TN_ERROR_STALE, "TN_NULL");
    CHECK(tn_timers_count(queue) == 0 && cleanups == 0);
    larger.future = 0;
    CHECK(tn_timer_start(queue, &larger.spec) != 0);
}

static void cancel_self(void *context, const tn_timer_event *event) {
    count_call(context, event);
    CHECK(tn_timer_cancel(queue, event->timer) && cleanups == 0);
}

static void a_timer_that_cancels_itself_while_catching_up_is_called_once(void) {
    tn_timer_spec spec = spec_for(cancel_self, SECOND / 60, SECOND / 60);
    spec.flags = TN_TIMER_CATCH_UP;
    tn_timer_start(queue, &spec);
    CHECK(tn_timers_advance(queue, 100 * MS) == 1 && cleanups == 1);
}

static void start_again(void *context, const tn_timer_event *event) {
    tn_timer_after(event->queue, 0, start_again, context);
}

static void cancel_the_others(void *others, const tn_timer_event *event) {
    CHECK(tn_timers_cancel_many(event->queue, others, 2) == 2 && tn_timers_count(queue) == 1);
}

static void what_a_callback_cancels_never_runs_though_it_is_due(void) {
    tn_timer others[2];
    tn_timer_after(queue, MS, cancel_the_others, others);
    others[0] = tn_timer_after(queue, MS, count_call, NULL);
    others[1] = tn_timer_after(queue, 2 * MS, count_call, NULL);
    tn_timer kept = tn_timer_after(queue, 3 * MS, count_call, NULL);
    CHECK(tn_timers_advance(queue, SECOND) == 2 && calls == 1 && last.timer == kept);
}

static void a_zero_delay_loop_runs_once_for_each_advance(void) {
    tn_timer_after(queue, 0, start_again, NULL);
    for (int i = 0; i < 3; i++) {
        CHECK(tn_timers_advance(queue, 5) == 1);
        CHECK(tn_timers_timeout_ms(queue, 5) == 0 && tn_timers_next_deadline(queue) == 5);
    }
}

static void release_target(void *context, const tn_timer_event *event) {
    count_call(context, event);
    CHECK(tn_release(event->target) == TN_OK && tn_is_alive(event->target));
}

static void a_weak_timer_ends_with_its_target(void) {
    tn_timer_spec spec = spec_for(release_target, 1, 1);
    spec.target = new_object();
    tn_timer_start(queue, &spec);
    tn_timer_start(queue, &spec);
    spec.delay = TN_NEVER;
    tn_timer_start(queue, &spec);
    CHECK(tn_timers_advance(queue, 1) == 1 && !tn_is_alive(spec.target));
    CHECK(tn_timers_count(queue) == 0 && cleanups == 3);
    CHECK(tn_timers_cancel_target(queue, spec.target) == 0);
}

static void a_retaining_timer_holds_its_target(void) {
    tn_timer_spec spec = spec_for(count_call, 1, 0);
    spec.flags = TN_TIMER_RETAIN_TARGET;
    spec.target = new_object();
    tn_timer_start(queue, &spec);
    CHECK(tn_release(spec.target) == TN_OK && tn_release(spec.target) == TN_ERROR_OVER_RELEASE);
    CHECK_ERROR(TN_ERROR_OVER_RELEASE, "Npc");
    CHECK(tn_timers_advance(queue, 1) == 1 && !tn_is_alive(spec.target) && cleanups == 1);

    spec.target = new_object();
    tn_timer_start(queue, &spec);
    tn_object_forget(spec.target);
    CHECK(tn_timers_advance(queue, 9) == 0 && cleanups == 2);
}

static void misbehave(void *context, const tn_timer_event *event) {
    count_call(context, event);
    CHECK(tn_timers_advance(queue, DAY) == 0);
    CHECK_ERROR(TN_ERROR_BUSY, "already advancing");
    CHECK(tn_disown(queue) == TN_ERROR_BUSY);
    CHECK_ERROR(TN_ERROR_BUSY, "tn_disown");
    CHECK(tn_release(queue) == TN_OK && tn_release(queue) == TN_ERROR_OVER_RELEASE);
    CHECK_ERROR(TN_ERROR_OVER_RELEASE, "tn_timers");
}

static void an_advance_outlasts_the_release_of_its_queue(void) {
    tn_timer_spec later = spec_for(count_call, 2, 1);
    tn_timer_after(queue, 1, misbehave, NULL);
    tn_timer_start(queue, &later);
    CHECK(tn_timers_advance(queue, 2) == 2 && !tn_is_alive(queue) && cleanups == 1);
    queue = TN_NULL;
}

static void the_clock_may_jump_but_never_runs_back(void) {
    tn_timer_spec spec = spec_for(count_call, MS, MS);
    tn_timer plain = tn_timer_start(queue, &spec);
    CHECK(tn_timers_advance(queue, DAY) == 1 && last.missed == DAY / MS - 1);
    CHECK(tn_timers_advance(queue, 0) == 0 && tn_timers_now(queue) == DAY);
    CHECK(tn_timer_cancel(queue, plain));
    spec.flags = TN_TIMER_CATCH_UP;
    tn_timer_start(queue, &spec);
    CHECK(tn_timers_advance(queue, 2 * DAY) == 1001 && last.deadline == 2 * DAY);
}

static void near_timers_are_on_time_at_every_boundary_beside_a_distant_one(void) {
    tn_timer never = tn_timer_after(queue, TN_NEVER, count_call, NULL);
    tn_timer_after(queue, TN_NEVER - 1, count_call, NULL);
    for (int power = 2; power < 64; power++) {
        uint64_t boundary = UINT64_C(1) << power;
        CHECK(tn_timers_advance(queue, boundary - 2) == 0);
        CHECK(tn_timers_next_deadline(queue) == TN_NEVER - 1);
        for (uint64_t delay = 1; delay <= 3; delay++)
            tn_timer_after(queue, delay, count_call, NULL);
        for (uint64_t now = boundary - 1; now <= boundary + 1; now++)
            CHECK(tn_timers_advance(queue, now) == 1 && last.deadline == now);
    }
    CHECK(tn_timers_advance(queue, TN_NEVER) == 1 && tn_timer_cancel(queue, never));
    tn_timer_after(queue, 0, count_call, NULL);
    CHECK(tn_timers_advance(queue, TN_NEVER) == 0 && tn_timers_next_deadline(queue) == TN_NEVER);
}

static void memory_follows_the_live_timers(void) {
    uint64_t settled = 0;
    for (uint64_t i = 0; i < 400000; i++) {
        tn_timer timeout = tn_timer_after(queue, 30 * SECOND + i, count_call, NULL);
        if (i % 2) CHECK(tn_timers_next_deadline(queue) == 30 * SECOND + i);
        CHECK(tn_timer_cancel(queue, timeout));
        if (i == 10000) settled = bytes_held();
    }
    CHECK(bytes_held() == settled);
    CHECK(tn_timers_reserve(queue, 100000) == TN_OK);
    uint64_t reserved = bytes_held();
    for (uint64_t i = 0; i < 100000; i++) tn_timer_after(queue, i * MS, count_call, NULL);
    CHECK(bytes_held() == reserved && reserved <= 72 * 100000);
    CHECK(tn_timers_advance(queue, DAY) == 100000 && tn_timers_shrink(queue) == TN_OK);
    CHECK(bytes_held() <= settled);
}

/* A large queue unlists cancelled timers in batches, and moves distant ones closer as it ticks. */
static void distant_timers_may_be_cancelled_between_idle_ticks(void) {
    enum { TIMERS = 30000, TICKS = 299 };
    static tn_timer timers[TIMERS];
    int left = TIMERS;
    for (int i = 0; i < TIMERS; i++)
        timers[i] = tn_timer_after(queue, 300 * SECOND, count_call, NULL);
    for (uint64_t tick = 1; tick <= TICKS; tick++) {
        for (uint64_t i = tick - 1; i < TIMERS; i += 1000, left--)
            CHECK(tn_timer_cancel(queue, timers[i]));
        CHECK(tn_timers_advance(queue, tick * SECOND) == 0);
    }
    CHECK(tn_timers_advance(queue, 300 * SECOND) == (size_t)left && tn_timers_count(queue) == 0);
}

/* Each new timer becomes the earliest, so the cancelled ones lie below the top of the order. */
static void cancelled_timers_do_not_pile_up_behind_a_live_one(void) {
    tn_timer previous = 0;
    for (uint64_t i = 0; i < 200000; i++) {
        tn_timer current = tn_timer_after(queue, SECOND - i, count_call, NULL);
        CHECK(tn_timers_next_deadline(queue) == SECOND - i);
        CHECK(tn_timer_cancel(queue, previous) == (i > 0));
        previous = current;
    }
    CHECK(bytes_held() < 400000 && tn_timers_advance(queue, SECOND) == 1);
}

static int64_t add_context(void *context, tn_ref object, void *data, void *argument) {
    (void)object, (void)data;
    *(int *)argument += *(int *)context;
    return 0;
}

static void a_timer_sends_the_targets_current_override(void) {
    int total = 0, one = 1, ten = 10;
    tn_selector tick = tn_selector_named("tick");
    tn_class base = tn_class_create("Base", 0, NULL), boss = tn_class_create("Boss", base, NULL);
    tn_timer_spec spec = spec_for(NULL, 1, 1);
    spec.context = &total;
    CHECK(tn_timer_start_send(queue, &spec, tick) == 0);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "a target and no callback");
    spec.target = tn_object_wrap(boss, NULL);
    CHECK(tn_timer_start_send(queue, &spec, tick) != 0 && tn_timers_advance(queue, 1) == 1);
    CHECK_ERROR(TN_ERROR_NO_METHOD, "'tick'");
    tn_class_set_method(base, tick, add_context, &one);
    tn_timers_advance(queue, 2);
    tn_class_set_method(boss, tick, add_context, &ten);
    tn_timers_advance(queue, 3);
    tn_release(spec.target);
    CHECK(tn_timers_advance(queue, 4) == 0 && total == 11 && cleanups == 1);
}

static void a_chain_of_queues_is_freed_in_bounded_stack(void) {
    tn_timer_spec spec = spec_for(count_call, 1, 0);
    spec.flags = TN_TIMER_RETAIN_TARGET;
    for (int i = 0; i < 400; i++) {
        spec.target = queue;
        tn_timer_start(queue = tn_timers_create(0), &spec);
        tn_release(spec.target);
    }
    CHECK(tn_release(queue) == TN_OK && cleanups == 400);
    queue = TN_NULL;
}

static void (*current_test)(void);

static void with_a_new_queue(void) {
    queue = tn_timers_create(0);
    calls = cleanups = 0;
    current_test();
    CHECK(tn_release(queue) == TN_OK);
}

#define RUN_WITH_QUEUE(test)                                                                       \
    do {                                                                                           \
        printf("%s: ", #test);                                                                     \
        current_test = test;                                                                       \
        RUN(with_a_new_queue);                                                                     \
    } while (0)

int main(void) {
    RUN_WITH_QUEUE(an_old_id_never_hits_the_slots_next_timer);
    RUN_WITH_QUEUE(an_old_id_stays_dead_after_a_shrink);
    RUN_WITH_QUEUE(another_queues_timer_counts_as_ended);
    RUN_WITH_QUEUE(bad_specs_change_nothing);
    RUN_WITH_QUEUE(a_timer_that_cancels_itself_while_catching_up_is_called_once);
    RUN_WITH_QUEUE(what_a_callback_cancels_never_runs_though_it_is_due);
    RUN_WITH_QUEUE(a_zero_delay_loop_runs_once_for_each_advance);
    RUN_WITH_QUEUE(a_weak_timer_ends_with_its_target);
    RUN_WITH_QUEUE(a_retaining_timer_holds_its_target);
    RUN_WITH_QUEUE(an_advance_outlasts_the_release_of_its_queue);
    RUN_WITH_QUEUE(the_clock_may_jump_but_never_runs_back);
    RUN_WITH_QUEUE(near_timers_are_on_time_at_every_boundary_beside_a_distant_one);
    RUN_WITH_QUEUE(memory_follows_the_live_timers);
    RUN_WITH_QUEUE(distant_timers_may_be_cancelled_between_idle_ticks);
    RUN_WITH_QUEUE(cancelled_timers_do_not_pile_up_behind_a_live_one);
    RUN_WITH_QUEUE(a_timer_sends_the_targets_current_override);
    RUN_WITH_QUEUE(a_chain_of_queues_is_freed_in_bounded_stack);
    return 0;
}
