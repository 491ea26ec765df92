/* A simulated week of a server whose players come and go. After its first day, memory is flat. */
#define _DEFAULT_SOURCE
#include "../check.h"
#include "../memory/heap.h"

enum { PLAYERS = 1000, DAY = 24 * 60 * 60 };
static const uint64_t SECOND = 1000000000;

typedef struct {
    uint64_t id;
    tn_timer timeout;
} player;

static tn_class player_class;
static tn_ref players, by_id, queue, scheduler;
static uint64_t joined, destroyed, calls, contexts;

static uint64_t random_below(uint64_t limit) {
    static uint64_t state;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (state >> 33) % limit;
}

static void destroy_player(void *data) { (void)data, destroyed++; }
static void on_post(void *context) { (void)context, calls++; }
static void on_timer(void *context, const tn_timer_event *event) { (void)event, on_post(context); }
static void on_frame(void *context, double delta) { (void)delta, on_post(context); }
static void clean_up(void *context) { free(context), contexts--; }
static void *new_context(void) { return contexts++, malloc(24); }

/* Nothing unschedules a player: its timers and entries end because it dies. */
static void join(void) {
    tn_ref ref = tn_autorelease(tn_object_alloc(player_class, sizeof(player) + random_below(500)));
    player *joiner = tn_object_data(ref);
    joiner->id = ++joined;
    tn_array_append(players, ref);
    tn_dictionary_set(by_id, &joiner->id, sizeof joiner->id, ref);

    tn_timer_spec timer = {.size = sizeof timer, .target = ref, .callback = on_timer};
    timer.delay = 3600 * SECOND;
    joiner->timeout = tn_timer_start(queue, &timer);
    timer.delay = random_below(30 * DAY) * SECOND;
    tn_timers_post_start(queue, &timer);
    timer.delay = timer.interval = 60 * SECOND;
    timer.context = new_context(), timer.cleanup = clean_up;
    tn_timer_start(queue, &timer);

    tn_scheduler_timer_spec entry = {.size = sizeof entry, .owner = ref, .callback = on_frame};
    entry.target = (const void *)(uintptr_t)joined, entry.interval = 100;
    entry.context = new_context(), entry.cleanup = clean_up;
    tn_scheduler_add_timer(scheduler, &entry);
    tn_scheduler_update_spec update = {.size = sizeof update, .owner = ref, .callback = on_frame};
    update.target = entry.target, update.priority = (int32_t)random_below(5) - 2;
    if (joined % 10 == 0) tn_scheduler_add_update(scheduler, &update);
}

static void pass_a_second(void) {
    size_t index = random_below(PLAYERS);
    player *leaver = tn_object_data(tn_array_get(players, index));
    CHECK(tn_dictionary_remove(by_id, &leaver->id, sizeof leaver->id));
    tn_array_remove_unordered_at(players, index);
    join();

    tn_ref active = tn_array_get(players, random_below(PLAYERS));
    tn_timer_restart(queue, ((player *)tn_object_data(active))->timeout, 3600 * SECOND);
    CHECK(tn_array_mark(players, active));
    CHECK(tn_timer_cancel(queue, tn_timer_after(queue, 30 * SECOND, on_timer, NULL)));
    tn_array_append(tn_autorelease(tn_array_create()), active);
    tn_timers_post(queue, on_post, new_context(), clean_up);
    tn_scheduler_post(scheduler, on_post, new_context(), clean_up);

    tn_timers_advance(queue, tn_timers_now(queue) + SECOND);
    tn_scheduler_advance(scheduler, 1);
    tn_pool_drain();
    CHECK(reported.count == 0 && tn_live_count() == PLAYERS + 4);
}

static void memory_is_flat_for_a_week(void) {
    player_class = tn_class_create("Player", 0, destroy_player);
    players = tn_array_create(), by_id = tn_dictionary_create();
    queue = tn_timers_create(0), scheduler = tn_scheduler_create();
    while (joined < PLAYERS) join();
    tn_pool_drain();

    long first_peak = 0;
    for (int day = 1; day <= 7; day++) {
        long peak = 0;
        for (int second = 0; second < DAY; second++) {
            pass_a_second();
            if (heap_bytes > peak) peak = heap_bytes;
        }
        if (day == 1) first_peak = peak;
        printf("day %d: at most %ld bytes\n", day, peak);
        /* A leak of one byte for each player would exceed this. */
        CHECK(peak < first_peak + DAY);
    }
    tn_release(players), tn_release(by_id), tn_release(queue), tn_release(scheduler);
    CHECK(destroyed == joined && contexts == 0 && calls > 7 * DAY * 50);
}

int main(void) { RUN(memory_is_flat_for_a_week); }
