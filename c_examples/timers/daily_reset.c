/* A reset at 04:00 UTC each day, which survives steps of the wall clock.
 *
 * A queue's clock is monotonic, so a timer set for "in 9 hours" keeps that delay whatever happens
 * to the date. This one sleeps for a minute at most, and asks the wall clock which day it is. */
#include <stdio.h>
#include <stdlib.h>
#include <tenure.h>

#define SECOND UINT64_C(1000000000)

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, RESET_AT = 4 * HOUR };

typedef struct {
    /* Save it with the world, and a server that was down at 04:00 resets when it starts. */
    int64_t last_day;
    int resets;
} World;

static tn_ref queue;
static int64_t wall_clock_error;

/* A server has time(NULL) here. This clock follows the queue's, and can be stepped. */
static int64_t wall_clock(void) {
    return 20000 * (int64_t)DAY + (int64_t)(tn_timers_now(queue) / SECOND) + wall_clock_error;
}

static void check_the_date(void *context, const tn_timer_event *event) {
    World *world = context;
    const int64_t time = wall_clock() - RESET_AT, day = time / DAY, left = DAY - time % DAY;
    /* A step forward over several days gives one reset, and a step back repeats none. */
    if (day > world->last_day) {
        world->last_day = day;
        world->resets++;
    }
    tn_timer_restart(queue, event->timer, (uint64_t)(left < MINUTE ? left : MINUTE) * SECOND);
}

static World world = {.last_day = 19999};

static void expect_after(int seconds, int resets, const char *story) {
    tn_timers_advance_stepwise(queue, tn_timers_now(queue) + (uint64_t)seconds * SECOND, 0, 0);
    printf("%d resets: %s\n", world.resets, story);
    if (world.resets != resets) abort();
}

int main(void) {
    queue = tn_timers_create(7 * SECOND);
    tn_timer_after(queue, 0, check_the_date, &world);

    expect_after(RESET_AT - 8, 0, "it is 03:59:59");
    expect_after(1, 1, "it is 04:00:00");
    wall_clock_error -= HOUR;
    expect_after(2 * HOUR, 1, "the clock went back an hour, and passed 04:00 again");
    expect_after(23 * HOUR - 1, 1, "it is 03:59:59 by the new clock");
    expect_after(1, 2, "it is 04:00:00 by the new clock");
    wall_clock_error += 3 * DAY + HOUR;
    expect_after(MINUTE, 3, "a minute ago the clock went forward by three days and an hour");
    expect_after(DAY, 4, "another day has passed");
    tn_release(queue);
    return 0;
}
