/* A queue inside a libuv loop. Players are loaded on libuv's thread pool, which starts a timer for
 * each, and the loop ends when all have regenerated. */
#define _GNU_SOURCE
#include "require.h"

#include <uv.h>

enum { PLAYERS = 20, FULL_HEALTH = 5 };

typedef struct Player {
    uv_work_t loading;
    int health;
} Player;

static tn_ref queue;
static uv_poll_t queue_watcher;
static uv_thread_t loop_thread;
static int healed;

static void on_queue_readable(uv_poll_t *watcher, int status, int events) {
    (void)watcher, (void)events;
    REQUIRE(status == 0);
    tn_pool pool = tn_pool_push();
    tn_timers_advance(queue, tn_now());
    tn_pool_pop(pool);
}

static void regenerate(void *context, const tn_timer_event *event) {
    Player *player = context;
    uv_thread_t thread = uv_thread_self();
    REQUIRE(uv_thread_equal(&thread, &loop_thread) && tn_now() >= event->deadline);
    if (++player->health == FULL_HEALTH && ++healed == PLAYERS) {
        uv_close((uv_handle_t *)&queue_watcher, NULL);
    }
}

/* On a thread of the pool. The post wakes the loop, so no uv_async_t is needed. */
static void load_player(uv_work_t *loading) {
    tn_timer_spec regeneration = {.size = sizeof regeneration,
                                  .flags = TN_TIMER_SPREAD,
                                  .interval = 10 * MILLISECOND,
                                  .count = FULL_HEALTH,
                                  .callback = regenerate,
                                  .context = loading->data};
    REQUIRE(tn_timers_post_start(queue, &regeneration));
}

int main(void) {
    alarm(TIME_LIMIT);
    uv_loop_t loop;
    REQUIRE(uv_loop_init(&loop) == 0);
    loop_thread = uv_thread_self();
    queue = tn_timers_create_realtime();
    REQUIRE(uv_poll_init(&loop, &queue_watcher, tn_timers_fd(queue)) == 0);
    REQUIRE(uv_poll_start(&queue_watcher, UV_READABLE, on_queue_readable) == 0);

    static Player players[PLAYERS];
    for (int i = 0; i < PLAYERS; i++) {
        players[i].loading.data = &players[i];
        REQUIRE(uv_queue_work(&loop, &players[i].loading, load_player, NULL) == 0);
    }
    uv_run(&loop, UV_RUN_DEFAULT);

    tn_timers_stats stats = {.size = sizeof stats};
    tn_timers_get_stats(queue, &stats);
    REQUIRE(stats.fired == PLAYERS * FULL_HEALTH && stats.live == 0);
    printf("%d players healed in %d calls\n", healed, (int)stats.fired);
    /* The watcher is closed by now, as it must be before the queue closes its descriptor. */
    tn_release(queue);
    REQUIRE(uv_loop_close(&loop) == 0);
    return 0;
}
