/* Two zones, each a thread with a queue, hand a player back and forth. A poison that is running
 * out goes with the player, and takes effect in whichever zone the player has reached by then. */
#define _POSIX_C_SOURCE 200809L
#include "require.h"

#include <pthread.h>

enum { CROSSINGS = 6 };

typedef struct Zone {
    const char *name;
    tn_ref queue;
    struct Zone *neighbour;
    pthread_t thread;
} Zone;

/* Only the thread of `zone` touches a player. */
typedef struct Player {
    tn_ref handle;
    Zone *zone;
    int crossings;
    tn_timer poison;
    uint64_t poison_left; /* while crossing; TN_NEVER if there is none */
    uint64_t poisoned_until;
    int poisonings;
} Player;

static Zone zones[2] = {{.name = "forest", .neighbour = &zones[1]},
                        {.name = "harbour", .neighbour = &zones[0]}};

static void arrive(void *context);

static tn_timer start(Player *player, uint64_t delay, tn_timer_fn callback) {
    tn_timer_spec spec = {.size = sizeof spec,
                          .delay = delay,
                          .target = player->handle,
                          .callback = callback,
                          .context = player};
    tn_timer timer = tn_timer_start(player->zone->queue, &spec);
    REQUIRE(timer);
    return timer;
}

static void poison_strikes(void *context, const tn_timer_event *event) {
    Player *player = context;
    REQUIRE(event->queue == player->zone->queue && tn_now() >= player->poisoned_until);
    player->poisonings++;
    printf("the poison strikes in the %s\n", player->zone->name);
}

static void release_player(void *context) { tn_release(((Player *)context)->handle); }

static void leave(void *context, const tn_timer_event *event) {
    Player *player = context;
    bool is_poisoned = tn_timer_remaining(event->queue, player->poison, &player->poison_left);
    if (!is_poisoned) player->poison_left = TN_NEVER;
    /* Timers belong to a queue: end them here, and start them again there. */
    tn_timers_cancel_target(event->queue, player->handle);

    if (player->crossings++ >= CROSSINGS && !is_poisoned) {
        REQUIRE(player->poisonings == 1);
        tn_release(player->handle);
        for (int i = 0; i < 2; i++) tn_timers_stop(zones[i].queue);
        return;
    }
    /* The post has a reference of its own, which its cleanup gives up even if the zone ends. */
    player->zone = player->zone->neighbour;
    tn_retain(player->handle);
    REQUIRE(tn_timers_post(player->zone->queue, arrive, player, release_player) == TN_OK);
}

static void arrive(void *context) {
    Player *player = context;
    printf("the player enters the %s\n", player->zone->name);
    bool is_poisoned = player->poison_left != TN_NEVER;
    player->poison = is_poisoned ? start(player, player->poison_left, poison_strikes) : 0;
    start(player, 10 * MILLISECOND, leave);
}

static void *run_zone(void *zone) {
    REQUIRE(tn_timers_run(((Zone *)zone)->queue, TN_RUN_UNTIL_STOPPED) == TN_OK);
    REQUIRE(tn_last_error() == TN_OK);
    return NULL;
}

int main(void) {
    alarm(TIME_LIMIT);
    for (int i = 0; i < 2; i++) {
        zones[i].queue = tn_timers_create_realtime();
        REQUIRE(tn_disown(zones[i].queue) == TN_OK);
        REQUIRE(pthread_create(&zones[i].thread, NULL, run_zone, &zones[i]) == 0);
    }

    tn_ref handle = tn_object_alloc(tn_class_create("Player", 0, NULL), sizeof(Player));
    REQUIRE(handle);
    Player *player = tn_object_data(handle);
    *player = (Player){.handle = handle, .zone = &zones[0], .poison_left = 35 * MILLISECOND};
    player->poisoned_until = tn_now() + player->poison_left;
    REQUIRE(tn_timers_post(zones[0].queue, arrive, player, NULL) == TN_OK);

    for (int i = 0; i < 2; i++) REQUIRE(pthread_join(zones[i].thread, NULL) == 0);
    for (int i = 0; i < 2; i++) tn_release(zones[i].queue);
    REQUIRE(tn_live_count() == 0);
    return 0;
}
