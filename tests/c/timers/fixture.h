/* Callbacks that write a log, for the tests of event loops and posts. */
#ifndef TENURE_TESTS_SERVERS_FIXTURE_H
#define TENURE_TESTS_SERVERS_FIXTURE_H

#include "../check.h"

#define US UINT64_C(1000)
#define MS (1000 * US)
#define SECOND (1000 * MS)
#define HOUR (3600 * SECOND)

static char noted[256];

/* Contexts are strings. */
static inline void note(void *name) { strcat(noted, name); }

static inline void note_timer(void *name, const tn_timer_event *event) {
    (void)event;
    note(name);
}

static inline void note_cleanup(void *name) {
    note("~");
    note(name);
}

/* Compares the log and clears it. */
static inline bool took(const char *expected) {
    bool is_equal = strcmp(noted, expected) == 0;
    if (!is_equal) fprintf(stderr, "noted \"%s\", expected \"%s\"\n", noted, expected);
    noted[0] = 0;
    return is_equal;
}

static inline void count_call(void *counter) { ++*(int *)counter; }

static inline void count_timer(void *counter, const tn_timer_event *event) {
    (void)event;
    count_call(counter);
}

static inline tn_timer_spec spec_of(uint64_t delay, tn_timer_fn callback, void *context) {
    tn_timer_spec spec = {.size = sizeof spec, .delay = delay, .callback = callback};
    spec.context = context;
    return spec;
}

/* A timer that notes its name, and then its cleanup. */
static inline tn_timer_spec named_spec(uint64_t delay, char *name) {
    tn_timer_spec spec = spec_of(delay, note_timer, name);
    spec.cleanup = note_cleanup;
    return spec;
}

static inline tn_timers_stats stats_of(tn_ref queue) {
    tn_timers_stats stats = {.size = sizeof stats};
    CHECK(tn_timers_get_stats(queue, &stats) == TN_OK);
    return stats;
}

static inline tn_ref new_object(void) {
    static tn_class plain;
    if (!plain) plain = tn_class_create("Player", 0, NULL);
    return tn_object_alloc(plain, 0);
}

#endif
