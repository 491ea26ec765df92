/* A minute of an MMO zone in virtual time.  Usage: mmo_zone [TIMERS]
 *
 * Each player has three timers: regeneration, a buff and an idle timeout. All three name the player
 * as their target, so logging out is one release. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <tenure.h>

#define MILLISECOND UINT64_C(1000000)
#define SECOND (1000 * MILLISECOND)
#define TICK (50 * MILLISECOND)
#define TICKS 1200
#define IDLE_LIMIT (45 * SECOND)
#define TIMERS_PER_PLAYER 3

typedef struct {
    tn_ref *seat; /* the zone's reference to this player */
    tn_timer idle_timeout;
    int health;
    bool is_buffed;
} Player;

static tn_class player_class;
static tn_ref queue;
static uint64_t logins, logouts, timeouts;

static uint64_t random_below(uint64_t bound) {
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (state >> 16) % bound;
}

static void log_out(tn_ref *seat) {
    tn_release(*seat);
    *seat = TN_NULL;
    logouts++;
}

static void regenerate(void *context, const tn_timer_event *event) {
    Player *player = context;
    player->health += (int)(1 + event->missed) * (player->is_buffed ? 2 : 1);
}

/* A one-shot that restarts itself, because each stretch has its own length. */
static void toggle_buff(void *context, const tn_timer_event *event) {
    Player *player = context;
    player->is_buffed = !player->is_buffed;
    tn_timer_restart(event->queue, event->timer, 10 * SECOND + random_below(50 * SECOND));
}

static void drop_idle_player(void *context, const tn_timer_event *event) {
    (void)event;
    timeouts++;
    log_out(((Player *)context)->seat);
}

static tn_timer start(Player *player, tn_timer_fn callback, uint64_t delay, uint64_t interval) {
    tn_timer_spec spec = {.size = sizeof spec, .delay = delay, .interval = interval};
    spec.flags = TN_TIMER_SPREAD; /* players who log in together regenerate apart */
    spec.target = *player->seat;
    spec.callback = callback;
    spec.context = player;
    return tn_timer_start(queue, &spec);
}

static void log_in(tn_ref *seat, uint64_t idle_for) {
    *seat = tn_object_alloc(player_class, sizeof(Player));
    Player *player = tn_object_data(*seat);
    if (!player) exit(EXIT_FAILURE);
    player->seat = seat;
    start(player, regenerate, 0, 10 * SECOND);
    start(player, toggle_buff, random_below(60 * SECOND), 0);
    player->idle_timeout = start(player, drop_idle_player, IDLE_LIMIT - idle_for, 0);
    logins++;
}

/* What a packet from one seat does. */
static void receive(tn_ref *seat) {
    if (*seat == TN_NULL) {
        log_in(seat, 0);
    } else if (random_below(50) == 0) {
        log_out(seat);
    } else {
        const Player *player = tn_object_data(*seat);
        tn_timer_restart(queue, player->idle_timeout, IDLE_LIMIT);
    }
}

int main(int argc, char **argv) {
    char *rest = "";
    long timers = argc > 1 ? strtol(argv[1], &rest, 10) : 30000;
    if (argc > 2 || *rest || timers < TIMERS_PER_PLAYER || timers > 100000000) {
        fprintf(stderr, "usage: mmo_zone [TIMERS], with 3 to 100000000 timers\n");
        return 2;
    }
    size_t seat_count = ((size_t)timers + TIMERS_PER_PLAYER - 1) / TIMERS_PER_PLAYER;
    tn_ref *seats = calloc(seat_count, sizeof *seats);
    if (!seats) return EXIT_FAILURE;
    player_class = tn_class_create("Player", 0, NULL);
    queue = tn_timers_create(0);
    for (size_t i = 0; i < seat_count; i++) log_in(&seats[i], random_below(IDLE_LIMIT));
    printf("%" PRIu64 " players, %" PRIu64 " timers\n", logins, (uint64_t)tn_timers_count(queue));

    uint64_t fired = 0, total = 0, worst = 0;
    for (uint64_t tick = 1; tick <= TICKS; tick++) {
        uint64_t began = tn_now();
        for (size_t i = 0; i <= seat_count / 300; i++) receive(&seats[random_below(seat_count)]);
        fired += tn_timers_advance(queue, tick * TICK);
        uint64_t took = tn_now() - began;
        total += took;
        if (took > worst) worst = took;
    }
    printf("%d ticks of 50 ms: %" PRIu64 " timers fired; %" PRIu64 " logins, %" PRIu64
           " logouts (%" PRIu64 " idle)\n",
           TICKS, fired, logins, logouts, timeouts);
    printf("tick: mean %.1f us, worst %.1f us\n", (double)total / TICKS / 1e3, (double)worst / 1e3);

    bool adds_up = tn_timers_count(queue) == (logins - logouts) * TIMERS_PER_PLAYER;
    for (size_t i = 0; i < seat_count; i++) tn_release(seats[i]);
    tn_release(queue);
    free(seats);
    return adds_up && fired > 0 && tn_live_count() == 0 && tn_last_error() == TN_OK ? 0 : 1;
}
