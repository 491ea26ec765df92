/* Budgets, spreading, the pull API and counters, in virtual time. */
#include "fixture.h"

#include <setjmp.h>

static uintptr_t next_expected;

static void check_turn(void *rank, const tn_timer_event *event) {
    (void)event;
    CHECK((uintptr_t)rank == next_expected++);
}

static tn_ref start_burst(uintptr_t count) {
    tn_ref queue = tn_timers_create(0);
    for (uintptr_t rank = 0; rank < count; rank++) {
        CHECK(tn_timer_after(queue, MS, check_turn, (void *)rank));
    }
    next_expected = 0;
    return queue;
}

static void a_budget_of_calls_leaves_the_rest_due_in_order(void) {
    tn_ref queue = start_burst(25000);
    CHECK(tn_timers_advance_within(queue, MS, 10000, 0) == 10000);
    CHECK(tn_timers_timeout_ms(queue, MS) == 0 && tn_timers_next_deadline(queue) == MS);
    CHECK(tn_timer_after(queue, 0, check_turn, (void *)(uintptr_t)25000));
    CHECK(tn_timers_advance_within(queue, SECOND, 10000, 0) == 10000);
    CHECK(tn_timers_advance_within(queue, SECOND, 10000, 0) == 5001);
    CHECK(tn_timers_timeout_ms(queue, SECOND) == -1);
    tn_release(queue);
}

static void the_smallest_time_budget_still_makes_progress(void) {
    tn_ref queue = start_burst(20000);
    for (int advances = 0; tn_timers_timeout_ms(queue, MS) == 0; advances++) {
        CHECK(advances < 21000);
        tn_timers_advance_within(queue, MS, 0, 1);
    }
    CHECK(next_expected == 20000);
    tn_release(queue);
}

static void work_for_a_millisecond(void *name) {
    for (uint64_t end = tn_now() + MS; tn_now() < end;) continue;
    note(name);
}

static void slow_timer(void *name, const tn_timer_event *event) {
    (void)event;
    work_for_a_millisecond(name);
}

static void a_time_budget_ends_the_advance_and_is_shared_with_posts(void) {
    tn_ref queue = tn_timers_create(0);
    for (int i = 0; i < 2; i++) {
        CHECK(tn_timer_after(queue, 0, slow_timer, "t"));
        CHECK(tn_timers_post(queue, work_for_a_millisecond, "p", NULL) == TN_OK);
    }
    CHECK(tn_timers_advance_within(queue, 0, 0, MS) == 1 && took("pt"));
    CHECK(tn_timers_advance_within(queue, 0, 0, MS) == 1 && took("pt"));
    tn_release(queue);
}

static void spreading_evens_out_the_ticks(void) {
    enum { PLAYERS = 100000, TICKS = 100 };
    tn_ref queue = tn_timers_create(0);
    int calls = 0;
    tn_timer_spec spec = spec_of(0, count_timer, &calls);
    spec.flags = TN_TIMER_SPREAD;
    spec.interval = TICKS * 50 * MS;
    for (int i = 0; i < PLAYERS; i++) CHECK(tn_timer_start(queue, &spec));
    for (uint64_t tick = 1; tick <= 2 * TICKS; tick++) {
        size_t made = tn_timers_advance(queue, tick * 50 * MS - 1);
        CHECK(made > PLAYERS / TICKS * 9 / 10 && made < PLAYERS / TICKS * 11 / 10);
    }
    CHECK(calls == 2 * PLAYERS);
    tn_release(queue);
}

static uint64_t spread_deadline(uint64_t seed) {
    tn_ref queue = tn_timers_create(0);
    CHECK(tn_timers_set_seed(queue, seed) == TN_OK);
    tn_timer_spec spec = spec_of(HOUR, note_timer, "");
    spec.flags = TN_TIMER_SPREAD;
    spec.interval = SECOND;
    CHECK(tn_timer_start(queue, &spec));
    uint64_t deadline = tn_timers_next_deadline(queue);
    CHECK(deadline >= HOUR && deadline < HOUR + SECOND);
    tn_release(queue);
    return deadline;
}

static void spreading_follows_the_seed(void) {
    CHECK(spread_deadline(7) == spread_deadline(7));
    CHECK(spread_deadline(7) != spread_deadline(8));
}

static void pulling_hands_out_timers_without_calling_them(void) {
    tn_ref queue = tn_timers_create(0), player = new_object();
    tn_timer_spec first = named_spec(MS, "a"), second = named_spec(2 * MS, "b");
    first.target = player;
    second.interval = MS;
    tn_timer one = tn_timer_start(queue, &first), other = tn_timer_start(queue, &second);
    CHECK(tn_timers_post(queue, note, "p", NULL) == TN_OK);
    CHECK(tn_timers_begin_pull(queue, 4 * MS) == TN_OK && took("p"));

    tn_due_timer due = {.size = sizeof due};
    CHECK(tn_timers_pull(queue, &due) && due.event.timer == one && due.event.target == player);
    CHECK(due.callback == note_timer && due.context == first.context && due.event.deadline == MS);
    tn_release(player);
    CHECK(tn_is_alive(player) && took(""));
    CHECK(tn_timer_after(queue, 0, note_timer, "c"));

    CHECK(tn_timers_pull(queue, &due) && due.event.timer == other && due.event.missed == 2);
    CHECK(!tn_is_alive(player) && took("~a"));
    CHECK(tn_timer_cancel(queue, other) && took(""));
    CHECK(!tn_timers_pull(queue, &due) && took("~b"));
    CHECK(tn_timers_advance(queue, 4 * MS) == 1 && took("c"));
    tn_release(queue);
}

static jmp_buf script_error;

static void pull_and_raise(tn_ref queue) {
    tn_due_timer due = {.size = sizeof due};
    CHECK(tn_timers_begin_pull(queue, SECOND) == TN_OK);
    while (tn_timers_pull(queue, &due)) {
        note(due.context);
        if (*(char *)due.context == '!') longjmp(script_error, 1);
    }
}

static bool raises(tn_ref queue) {
    if (setjmp(script_error)) return true;
    pull_and_raise(queue);
    return false;
}

static void a_longjmp_out_of_a_pull_loses_nothing(void) {
    tn_ref queue = tn_timers_create(0);
    char *names[] = {"a", "!", "b", "!", "c", "!", "d"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        tn_timer_spec spec = named_spec(i, names[i]);
        CHECK(tn_timer_start(queue, &spec));
    }
    CHECK(raises(queue) && took("a~a!"));
    CHECK(tn_timers_timeout_ms(queue, SECOND) == 0 && tn_timers_count(queue) == 5);
    CHECK(raises(queue) && took("~!b~b!"));
    CHECK(tn_timers_advance_within(queue, SECOND, 1, 0) == 1 && took("~!c~c"));
    CHECK(raises(queue) && took("!"));
    tn_release(queue);
    CHECK(took("~!~d"));
}

static void counters_add_up(void) {
    tn_ref queue = tn_timers_create(0), player = new_object();
    uint64_t empty_bytes = stats_of(queue).bytes;
    tn_timer_spec repeating = spec_of(10 * MS, note_timer, "r"), tied = named_spec(HOUR, "t");
    repeating.interval = 10 * MS;
    tied.target = player;
    CHECK(tn_timer_start(queue, &repeating) && tn_timer_start(queue, &tied));
    tn_timer once = tn_timer_after(queue, 40 * MS, note_timer, "o");
    CHECK(tn_timer_cancel(queue, tn_timer_after(queue, MS, note_timer, "x")));
    CHECK(tn_timers_post(queue, note, "p", NULL) == TN_OK);
    CHECK(stats_of(queue).live == 3 && stats_of(queue).backlog == 1);

    tn_release(player);
    CHECK(tn_timers_advance(queue, 45 * MS) == 2 && took("pro~t"));
    CHECK(!tn_timer_cancel(queue, once));
    tn_timers_stats stats = stats_of(queue);
    CHECK(stats.live == 1 && stats.backlog == 0 && stats.fired == 2 && stats.cancelled == 2);
    CHECK(stats.missed == 3 && stats.worst_lateness == 35 * MS && stats.bytes > empty_bytes);

    CHECK(tn_timers_reset_stats(queue) == TN_OK);
    stats = stats_of(queue);
    CHECK(stats.live == 1 && stats.fired + stats.cancelled + stats.missed == 0);
    CHECK(stats.worst_lateness == 0);
    tn_release(queue);
}

static void memory_follows_the_live_timeouts(void) {
    tn_ref queue = tn_timers_create(0);
    uint64_t early_bytes = 0;
    for (uint64_t round = 0; round < 100000; round++) {
        tn_timer_spec spec = spec_of(30 * SECOND, note_timer, "x");
        tn_timer local = tn_timer_start(queue, &spec), posted = tn_timers_post_start(queue, &spec);
        CHECK(tn_timers_advance(queue, round * MS) == 0);
        CHECK(tn_timer_cancel(queue, local) && tn_timers_post_cancel(queue, posted) == TN_OK);
        if (round == 100) early_bytes = stats_of(queue).bytes;
    }
    CHECK(stats_of(queue).bytes <= 2 * early_bytes);
    tn_release(queue);
}

int main(void) {
    RUN(a_budget_of_calls_leaves_the_rest_due_in_order);
    RUN(the_smallest_time_budget_still_makes_progress);
    RUN(a_time_budget_ends_the_advance_and_is_shared_with_posts);
    RUN(spreading_evens_out_the_ticks);
    RUN(spreading_follows_the_seed);
    RUN(pulling_hands_out_timers_without_calling_them);
    RUN(a_longjmp_out_of_a_pull_loses_nothing);
    RUN(counters_add_up);
    RUN(memory_follows_the_live_timeouts);
    return 0;
}
