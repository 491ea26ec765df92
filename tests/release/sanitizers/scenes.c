/* What a C program does, rightly and wrongly, for its own sanitizers to judge. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <sched.h>

#include "../../c/check.h"

typedef struct request {
    long status, spare;
} request;

static tn_class request_class;
static tn_ref shared, kept[3];
static long total;

/* Puts the threads in an order that TSan knows nothing of, so that only the library can tell it. */
static int turn;
static void pass_turn(void) { __atomic_fetch_add(&turn, 1, __ATOMIC_RELAXED); }
static void await_turn(int number) {
    while (__atomic_load_n(&turn, __ATOMIC_RELAXED) < number) sched_yield();
}

static void add_status(void *data) { total += ((request *)data)->status; }
static tn_ref create(void) { return tn_object_alloc(request_class, sizeof(request)); }
static request *data_of(tn_ref object) { return (request *)tn_object_data(object); }

static void *run_first(void *work) {
    (*(void (**)(void))work)();
    pass_turn();
    await_turn(2);
    return NULL;
}

static void in_turn(void (*on_other_thread)(void), void (*then_here)(void)) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run_first, &on_other_thread) == 0);
    await_turn(1);
    then_here();
    pass_turn();
    CHECK(pthread_join(thread, NULL) == 0);
}

static void write_status(void) { data_of(shared)->status = 200; }
static void release(void) { CHECK(tn_release(shared) == TN_OK); }
static void write_and_release(void) { write_status(), release(); }

static void last_release(void) {
    shared = tn_retain(create());
    in_turn(write_and_release, release);
    CHECK(total == 200);
}

static void write_and_drain(void) {
    write_status();
    CHECK(tn_autorelease(shared) == shared && tn_pool_drain() == TN_OK);
}

static void pool(void) {
    shared = tn_retain(create());
    in_turn(write_and_drain, release);
    CHECK(total == 200);
}

static void write_as_sole_owner(void) {
    CHECK(tn_retain_count(shared) == 1);
    write_and_release();
}

static void sole_owner(void) {
    shared = tn_retain(create());
    in_turn(write_and_release, write_as_sole_owner);
}

static void upgrade_and_write(void) {
    CHECK(tn_try_retain(shared) == shared);
    write_and_release();
}

static void weak(void) {
    shared = create();
    in_turn(upgrade_and_write, upgrade_and_write);
    release();
    CHECK(total == 200);
}

static void fill_and_disown(void) {
    for (int i = 0; i < 100; i++) {
        tn_ref element = create();
        CHECK(tn_array_append(shared, element) == TN_OK && tn_release(element) == TN_OK);
        data_of(element)->status = 1;
    }
    CHECK(tn_disown(shared) == TN_OK);
}

static void read_and_fill(void) {
    CHECK(data_of(tn_array_get(shared, 99))->status == 1);
    fill_and_disown();
    release();
}

static void disown(void) {
    CHECK(tn_disown(shared = tn_array_create()) == TN_OK);
    in_turn(fill_and_disown, read_and_fill);
    CHECK(total == 200);
}

static request *message(void) {
    request *made = (request *)malloc(sizeof *made);
    made->status = 100;
    return made;
}

static void post_to_both(void) {
    CHECK(tn_timers_post(kept[0], add_status, message(), free) == TN_OK);
    CHECK(tn_scheduler_post(kept[1], add_status, message(), free) == TN_OK);
}

static void advance_both(void) {
    tn_timers_advance(kept[0], 1);
    tn_scheduler_advance(kept[1], 1);
}

static void posts(void) {
    kept[0] = tn_timers_create(0);
    kept[1] = tn_scheduler_create();
    in_turn(post_to_both, advance_both);
    CHECK(total == 200);
}

/* Each thread grows the tables that the other one allocated. */
static void define_and_report(void) {
    for (int i = 0; i < 100; i++) {
        char name[16];
        snprintf(name, sizeof name, "name%d", i);
        CHECK(tn_selector_named(name) != 0);
        CHECK(tn_object_alloc(tn_class_create(name, 0, NULL), 8) != TN_NULL);
    }
    tn_set_error_handler(NULL, NULL);
    CHECK(tn_report_leaks(TN_NULL, NULL, NULL, NULL) == TN_OK);
}

static void books(void) { in_turn(define_and_report, define_and_report); }

enum { ZONES = 8 };
static tn_ref zones[ZONES], players[ZONES];

static void never_called(void *context, const tn_timer_event *event) { (void)context, (void)event; }

static void watch_in(int zone) {
    tn_timer_spec spec = {.size = sizeof spec, .callback = never_called, .target = players[zone]};
    CHECK(tn_timer_start(zones[zone], &spec));
}

static void watch_in_first(void) {
    zones[0] = tn_timers_create(0);
    watch_in(0);
}

static void watch_in_rest(void) {
    for (int zone = 1; zone < ZONES; zone++) watch_in(zone);
}

/* The threads share no queue and no target, only the library's list of watchers. */
static void watchers(void) {
    for (int zone = 0; zone < ZONES; zone++) players[zone] = create();
    for (int zone = 1; zone < ZONES; zone++) zones[zone] = tn_timers_create(0);
    in_turn(watch_in_first, watch_in_rest);
}

/* Both have a reference, and making objects or counting them orders nothing. */
static void count_and_write(void) {
    CHECK(tn_retain(shared) == shared);
    write_status();
    CHECK(tn_release(create()) == TN_OK);
    release();
}

static void race(void) {
    shared = create();
    request_class = tn_class_create("Plain", 0, NULL);
    in_turn(count_and_write, count_and_write);
}

static void dead_data(void) {
    shared = create();
    volatile request *data = data_of(shared);
    release();
    total = data->status;
}

/* LSan cannot follow these handles, and must not be left to think that their data has leaked. */
static void handles(void) {
    kept[0] = create();
    kept[1] = tn_object_wrap(request_class, message());
    kept[2] = tn_array_create();
    CHECK(tn_array_append(kept[2], kept[0]) == TN_OK);
}

static void own_base_class(void) {
    tn_set_error_handler(record_error, NULL);
    CHECK(tn_class_set_held_by_pointer(12345) == TN_ERROR_INVALID_ARGUMENT);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "12345 is not a class");
    CHECK(tn_class_set_held_by_pointer(request_class) == TN_OK);
    CHECK(tn_object_wrap(tn_class_create("Derived", request_class, NULL), message()) != TN_NULL);
}

#define SCENE(name)                                                                                \
    { #name, name }

static struct scene {
    const char *name;
    void (*play)(void);
} scenes[] = {SCENE(last_release), SCENE(pool),      SCENE(sole_owner), SCENE(weak),
              SCENE(disown),       SCENE(posts),     SCENE(books),      SCENE(watchers),
              SCENE(race),         SCENE(dead_data), SCENE(handles),    SCENE(own_base_class)};

static void *play(void *scene) {
    request_class = tn_class_create("Request", 0, add_status);
    ((struct scene *)scene)->play();
    return NULL;
}

/* On a thread, so that no stale pointer is left on a stack for LSan to find. */
int main(int argc, char **argv) {
    struct scene *scene = scenes;
    CHECK(argc == 2);
    while (strcmp(scene->name, argv[1]) != 0)
        CHECK(++scene < scenes + sizeof scenes / sizeof *scenes);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, play, scene) == 0 && pthread_join(thread, NULL) == 0);
}
