/* A scheduler's clock: deltas, caps, fixed steps and long waits. */
#include "fixture.h"

#include <float.h>
#include <math.h>

static void a_time_that_is_not_finite_changes_nothing(void) {
    const double bad[] = {NAN, INFINITY, -INFINITY};
    struct probe a = {.name = "a"};
    begin();
    add_timer(&a, 1, 0, 0);
    advance(0);
    advance(0.5);
    for (int i = 0; i < 3; i++) {
        tn_scheduler_timer_spec spec = timer_spec(&a, bad[i]);
        CHECK(tn_scheduler_advance(scheduler, bad[i]) == TN_ERROR_INVALID_ARGUMENT);
        CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "delta");
        tn_scheduler_set_time_scale(scheduler, bad[i]);
        CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "scale");
        tn_scheduler_set_max_delta(scheduler, bad[i]);
        CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "seconds");
        tn_scheduler_set_fixed_step(scheduler, bad[i]);
        CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "seconds");
        tn_scheduler_add_timer(scheduler, &spec);
        CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "interval");
        CHECK(!tn_scheduler_restart_timer(scheduler, &a, NULL, 0, bad[i], 1, 0));
        CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "delay");
    }
    CHECK(tn_scheduler_advance(scheduler, DBL_MAX) == TN_ERROR_LIMIT);
    CHECK_ERROR(TN_ERROR_LIMIT, "136 years");
    CHECK(saw(""));
    advance(0.5);
    CHECK(saw("a"));
    end();
}

static void time_never_runs_back(void) {
    struct probe a = {.name = "a"};
    begin();
    add_update(&a, 0);
    advance(-1);
    CHECK(saw("a") && a.delta == 0);
    tn_scheduler_set_time_scale(scheduler, -2);
    advance(-1);
    CHECK(saw("a") && a.delta == 0 && tn_scheduler_time_scale(scheduler) == -2);
    end();
}

static void frames_that_add_up_on_paper_reach_the_interval(void) {
    const int rates[] = {10, 24, 30, 60, 100, 144, 1000, 1024};
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++) {
        struct probe second = {.name = "s"}, frame = {.name = "f"};
        const double delta = 1.0 / rates[i];
        begin();
        add_timer(&second, 1, 0, 0);
        add_timer(&frame, delta, 0, 0);
        advance(0);
        for (int count = 1; count <= 3 * rates[i]; count++) {
            advance(delta);
            CHECK(saw(count % rates[i] ? "f" : "sf") && frame.delta == delta);
        }
        end();
    }
}

static void the_delta_is_capped_before_it_is_scaled(void) {
    struct probe a = {.name = "a"};
    begin();
    add_update(&a, 0);
    tn_scheduler_set_time_scale(scheduler, 2);
    tn_scheduler_set_max_delta(scheduler, 0.25);
    advance(5);
    CHECK(a.delta == 0.5);
    tn_scheduler_set_max_delta(scheduler, 0);
    advance(5);
    CHECK(a.delta == 10);
    end();
}

static void capped_catch_up_keeps_the_phase_and_the_count(void) {
    struct probe a = {.name = "a"};
    begin();
    tn_scheduler_set_max_catch_up(scheduler, 3);
    add_timer(&a, 1, 0, 5);
    advance(0);
    advance(86400.75);
    CHECK(saw("aaa"));
    advance(0.125);
    CHECK(saw(""));
    advance(0.125);
    CHECK(saw("a"));
    advance(9);
    CHECK(saw("a~a"));
    end();
}

static void fixed_steps_leave_a_fraction(void) {
    struct probe step = {.name = "s"}, timer = {.name = "t"};
    begin();
    add_update(&step, 0);
    add_timer(&timer, 0, 0, 0);
    CHECK(tn_scheduler_interpolation(scheduler) == 0);
    tn_scheduler_set_fixed_step(scheduler, 0.25);
    advance(0.125);
    CHECK(saw("") && tn_scheduler_interpolation(scheduler) == 0.5);
    advance(0.6875);
    CHECK(saw("ssst") && step.delta == 0.25 && timer.delta == 0.6875);
    CHECK(tn_scheduler_interpolation(scheduler) == 0.25);
    tn_scheduler_set_max_catch_up(scheduler, 2);
    advance(100);
    CHECK(saw("sst") && tn_scheduler_interpolation(scheduler) == 0.25);
    tn_scheduler_set_fixed_step(scheduler, 0);
    advance(3);
    CHECK(saw("st") && step.delta == 3);
    end();
}

static void a_delay_on_a_paused_target_starts_at_the_resume(void) {
    struct probe a = {.name = "a", .flags = TN_SCHEDULE_PAUSED};
    begin();
    add_timer(&a, 10, 1.5, 0);
    advance(100);
    tn_scheduler_resume_target(scheduler, &a);
    advance(0);
    advance(1.25);
    CHECK(saw(""));
    advance(0.25);
    CHECK(saw("a") && a.delta == 1.5);
    end();
}

static void a_wait_beyond_the_clock_never_ends(void) {
    struct probe a = {.name = "a"};
    begin();
    advance(1);
    add_timer(&a, DBL_MAX, 0, 0);
    for (int i = 0; i < 4; i++) advance(1e9);
    CHECK(saw("") && tn_scheduler_timer_count(scheduler) == 1);
    end();
}

/* Times are in 1/64 s. */
static struct counter {
    uint64_t interval, run_time, calls;
    bool paused;
} counters[500];
static const struct counter *latest;

static void count_in_order(void *context, double delta) {
    struct counter *counter = context;
    CHECK(counter >= latest && delta * 64 == (double)counter->interval);
    latest = counter;
    counter->calls++;
}

static uint64_t draw(uint64_t bound) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (state >> 33) % bound;
}

static void timers_of_every_length_fire_by_their_own_unpaused_time(void) {
    const size_t size = sizeof counters / sizeof *counters;
    begin();
    for (struct counter *counter = counters; counter < counters + size; counter++) {
        counter->interval = 32 + draw((uint64_t)1 << draw(21));
        tn_scheduler_timer_spec spec = {.size = sizeof spec,
                                        .interval = (double)counter->interval / 64,
                                        .target = counter,
                                        .callback = count_in_order,
                                        .context = counter};
        tn_scheduler_add_timer(scheduler, &spec);
    }
    advance(0);
    for (int frame = 0; frame < 2000; frame++) {
        const uint64_t delta = draw((uint64_t)1 << draw(13));
        struct counter *toggled = &counters[draw(size)];
        toggled->paused = !toggled->paused;
        (toggled->paused ? tn_scheduler_pause_target : tn_scheduler_resume_target)(scheduler,
                                                                                   toggled);
        latest = counters;
        advance((double)delta / 64);
        for (struct counter *counter = counters; counter < counters + size; counter++) {
            if (!counter->paused) counter->run_time += delta;
            CHECK(counter->calls == counter->run_time / counter->interval);
        }
    }
    end();
}

int main(void) {
    RUN(a_time_that_is_not_finite_changes_nothing);
    RUN(time_never_runs_back);
    RUN(frames_that_add_up_on_paper_reach_the_interval);
    RUN(the_delta_is_capped_before_it_is_scaled);
    RUN(capped_catch_up_keeps_the_phase_and_the_count);
    RUN(fixed_steps_leave_a_fraction);
    RUN(a_delay_on_a_paused_target_starts_at_the_resume);
    RUN(a_wait_beyond_the_clock_never_ends);
    RUN(timers_of_every_length_fire_by_their_own_unpaused_time);
    return 0;
}
