/* Grows each part until the process's memory is really used up, and then releases it. */
#define _DEFAULT_SOURCE
#include <malloc.h>
#include <sys/resource.h>

#include "../check.h"

enum { CAP = 48 << 20 };

static tn_class item_class;
static tn_ref item;
static size_t ended;

static void count_end(void *data) { (void)data, ended++; }
static void on_post(void *context) { (void)context; }
static void on_timer(void *context, const tn_timer_event *event) { (void)context, (void)event; }
static void on_frame(void *context, double delta) { (void)context, (void)delta; }

/* Each of these adds one thing to `holder`. Only some of them end with a call to `count_end`. */

static bool add_object(tn_ref array, size_t index) {
    tn_ref object = tn_object_alloc(item_class, index % 300);
    if (!object) return false;
    bool added = tn_array_append(array, object) == TN_OK;
    CHECK(tn_release(object) == TN_OK);
    ended -= !added;
    return added;
}

static bool add_key(tn_ref dictionary, size_t index) {
    return tn_dictionary_set(dictionary, &index, sizeof index, item) == TN_OK;
}

static bool add_pool_entry(tn_ref unused, size_t index) {
    (void)unused;
    if (index % 1000 == 0 && !tn_pool_push()) return false;
    if (tn_autorelease(tn_retain(item))) return true;
    CHECK(tn_release(item) == TN_OK);
    return false;
}

static bool add_timer(tn_ref queue, size_t index) {
    tn_timer_spec spec = {.size = sizeof spec, .callback = on_timer, .cleanup = count_end};
    spec.delay = index * 7919 % 1000003, spec.target = item;
    return tn_timer_start(queue, &spec) != 0;
}

static bool add_entry(tn_ref scheduler, size_t index) {
    tn_scheduler_timer_spec spec = {.size = sizeof spec, .callback = on_frame, .interval = 1};
    spec.target = (const void *)index, spec.owner = item, spec.cleanup = count_end;
    return tn_scheduler_add_timer(scheduler, &spec) == TN_OK;
}

static bool add_post(tn_ref scheduler, size_t index) {
    (void)index;
    return tn_scheduler_post(scheduler, on_post, NULL, count_end) == TN_OK;
}

static tn_ref create_queue(void) { return tn_timers_create(0); }

static const struct part {
    const char *name;
    tn_ref (*create)(void);
    bool (*add)(tn_ref holder, size_t index);
    bool counts_ends;
} parts[] = {
    {"keys", tn_dictionary_create, add_key, false},
    {"pool entries", tn_array_create, add_pool_entry, false},
    {"timers", create_queue, add_timer, true},
    {"scheduler entries", tn_scheduler_create, add_entry, true},
    {"posts", tn_scheduler_create, add_post, true},
    {"objects", tn_array_create, add_object, true},
};

/* Takes what is left, as a list, so that releasing finds no memory at all. */
static void **take_the_rest(void) {
    void **taken = NULL, **block;
    for (size_t size = CAP; size >= sizeof *block; size /= 2)
        while ((block = malloc(size))) *block = taken, taken = block;
    return taken;
}

static size_t fill_and_release(const struct part *part) {
    tn_ref holder = part->create();
    size_t added = ended = 0;
    while (part->add(holder, added)) added++;
    CHECK_ERROR(TN_ERROR_NO_MEMORY, "memory");
    CHECK(ended == 0);

    void **taken = take_the_rest();
    CHECK(tn_release(holder) == TN_OK && tn_pool_reset() == TN_OK && reported.count == 0);
    CHECK(ended == (part->counts_ends ? added : 0));
    CHECK(tn_live_count() == 1 && tn_retain_count(item) == 1);
    for (void **next; taken; taken = next) next = *taken, free(taken);
    return added;
}

int main(void) {
    setvbuf(stdout, NULL, _IONBF, 0);
    /* A threshold that moves would give the second round of each part another heap. */
    CHECK(mallopt(M_MMAP_THRESHOLD, 128 << 10) == 1);
    CHECK(setrlimit(RLIMIT_DATA, &(struct rlimit){CAP, CAP}) == 0);
    tn_set_error_handler(record_error, NULL);
    item_class = tn_class_create("Item", 0, count_end);
    item = tn_object_wrap(item_class, NULL);
    for (const struct part *part = parts; part < parts + sizeof parts / sizeof *parts; part++) {
        size_t first = fill_and_release(part), second = fill_and_release(part);
        printf("ok %zu %s fit, and then %zu\n", first, part->name, second);
        CHECK(first > 10000 && second > first / 10 * 9);
    }
}
