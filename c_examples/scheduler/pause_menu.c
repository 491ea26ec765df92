/* A game that is paused under a running menu, and then resumed in slow motion.
 *
 * The world has a scheduler of its own, which is one update of the screen's. Pausing that update
 * stops the whole world, and the world's time scale does not touch the menu. */
#include <stdio.h>
#include <string.h>
#include <tenure.h>

struct world {
    tn_ref scheduler;
    double distance;
    int waves;
};

static void run_world(void *context, double delta) {
    tn_scheduler_advance(((struct world *)context)->scheduler, delta);
}

static void walk(void *context, double delta) { ((struct world *)context)->distance += 4 * delta; }

static void count(void *counter, double delta) {
    (void)delta;
    ++*(int *)counter;
}

static void on_every_frame(tn_ref scheduler, void *target, tn_frame_fn callback) {
    tn_scheduler_update_spec spec = {
        .size = sizeof spec, .target = target, .callback = callback, .context = target};
    tn_scheduler_add_update(scheduler, &spec);
}

static void count_every(tn_ref scheduler, double interval, const char *key, int *counter) {
    tn_scheduler_timer_spec spec = {.size = sizeof spec,
                                    .interval = interval,
                                    .target = counter,
                                    .key = key,
                                    .key_size = strlen(key),
                                    .callback = count,
                                    .context = counter};
    tn_scheduler_add_timer(scheduler, &spec);
}

static void play_two_seconds(tn_ref screen, const char *title, const struct world *world,
                             const int *blinks) {
    for (int frame = 0; frame < 120; frame++) tn_scheduler_advance(screen, 1.0 / 60);
    printf("%-12s walked %4.1f m, %d waves, %2d cursor blinks\n", title, world->distance,
           world->waves, *blinks);
}

int main(void) {
    tn_ref screen = tn_scheduler_create();
    struct world world = {.scheduler = tn_scheduler_create()};
    int blinks = 0;

    tn_scheduler_set_max_delta(screen, 0.1); /* a long stall must not fast-forward the game */
    on_every_frame(screen, &world, run_world);
    on_every_frame(world.scheduler, &world, walk);
    count_every(world.scheduler, 0.5, "wave", &world.waves);
    tn_scheduler_advance(screen, 0); /* a timer's time starts with the first frame that sees it */
    play_two_seconds(screen, "playing", &world, &blinks);

    tn_scheduler_pause_target(screen, &world);
    count_every(screen, 0.25, "blink", &blinks);
    tn_scheduler_advance(screen, 0);
    play_two_seconds(screen, "in the menu", &world, &blinks);

    tn_scheduler_remove_target(screen, &blinks);
    tn_scheduler_resume_target(screen, &world);
    tn_scheduler_set_time_scale(world.scheduler, 0.25);
    play_two_seconds(screen, "slow motion", &world, &blinks);

    tn_release(screen);
    tn_release(world.scheduler);
    return world.waves == 5 && blinks == 8 && tn_last_error() == TN_OK ? 0 : 1;
}
