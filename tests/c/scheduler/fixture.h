/* Probes that write down their calls and cleanups, for the scheduler's tests. */
#ifndef TENURE_TESTS_SCHEDULER_FIXTURE_H
#define TENURE_TESTS_SCHEDULER_FIXTURE_H

#include "../check.h"

static tn_ref scheduler;
static char journal[1024];

/* It is its own target. A call is written as its name, and a cleanup as "~" and its name. */
struct probe {
    const char *name;
    void (*action)(struct probe *probe);
    struct probe *other;
    tn_ref owner;
    uint32_t flags;
    double delta;
};

static inline void note(const char *prefix, const struct probe *probe) {
    size_t length = strlen(journal);
    snprintf(journal + length, sizeof journal - length, "%s%s", prefix, probe->name);
}

/* Whether the journal reads `expected`. It is emptied either way. */
static inline bool saw(const char *expected) {
    bool same = strcmp(journal, expected) == 0;
    if (!same) fprintf(stderr, "the journal reads \"%s\"\n", journal);
    journal[0] = 0;
    return same;
}

static inline void on_call(void *context, double delta) {
    struct probe *probe = context;
    probe->delta = delta;
    note("", probe);
    if (probe->action) probe->action(probe);
}

static inline void on_cleanup(void *probe) { note("~", probe); }

static inline tn_scheduler_update_spec update_spec(struct probe *probe, int32_t priority) {
    tn_scheduler_update_spec spec = {.size = sizeof spec,
                                     .flags = probe->flags,
                                     .priority = priority,
                                     .owner = probe->owner,
                                     .target = probe,
                                     .callback = on_call,
                                     .context = probe,
                                     .cleanup = on_cleanup};
    return spec;
}

static inline tn_scheduler_timer_spec timer_spec(struct probe *probe, double interval) {
    tn_scheduler_timer_spec spec = {.size = sizeof spec,
                                    .flags = probe->flags,
                                    .interval = interval,
                                    .owner = probe->owner,
                                    .target = probe,
                                    .callback = on_call,
                                    .context = probe,
                                    .cleanup = on_cleanup};
    return spec;
}

static inline void add_update(struct probe *probe, int32_t priority) {
    tn_scheduler_update_spec spec = update_spec(probe, priority);
    CHECK(tn_scheduler_add_update(scheduler, &spec) == TN_OK);
}

static inline void add_timer(struct probe *probe, double interval, double delay, uint64_t count) {
    tn_scheduler_timer_spec spec = timer_spec(probe, interval);
    spec.delay = delay;
    spec.count = count;
    CHECK(tn_scheduler_add_timer(scheduler, &spec) == TN_OK);
}

static inline void advance(double delta) { CHECK(tn_scheduler_advance(scheduler, delta) == TN_OK); }

static inline void begin(void) {
    scheduler = tn_scheduler_create();
    journal[0] = 0;
}

static inline void end(void) { CHECK(tn_release(scheduler) == TN_OK); }

#endif
