/* Objects, classes, pools and errors, through the shared library. */
#include "../check.h"

static char order[16];
static tn_ref watched;

static void note(char mark) { order[strlen(order)] = mark; }

static void note_data(void *data) { note(*(const char *)data); }

static tn_ref noting(const char *mark) {
    static tn_class cls;
    if (!cls) cls = tn_class_create("Noting", 0, note_data);
    return tn_object_wrap(cls, (void *)mark);
}

static bool order_was(const char *expected) {
    bool matches = strcmp(order, expected) == 0;
    memset(order, 0, sizeof order);
    return matches;
}

static void destroy_base(void *data) {
    CHECK(*(int *)data == 7 && !tn_is_alive(watched) && tn_try_retain(watched) == TN_NULL);
    CHECK(tn_object_forget(watched) == TN_OK && tn_live_count() == 0);
    note('b');
}

static void destroy_leaf(void *data) {
    *(int *)data = 7;
    note('l');
}

static void destructors_run_from_the_leaf_up_on_a_stale_handle(void) {
    char name[] = "Base";
    tn_class base = tn_class_create(name, 0, destroy_base);
    tn_class middle = tn_class_create("Middle", base, NULL);
    tn_class leaf = tn_class_create("Leaf", middle, destroy_leaf);
    name[0] = 'X';
    CHECK(strcmp(tn_class_name(base), "Base") == 0 && tn_class_parent(leaf) == middle);
    watched = tn_object_alloc(leaf, sizeof(int));
    CHECK(tn_object_class(watched) == leaf && tn_object_is_kind_of(watched, base));
    CHECK(!tn_object_is_kind_of(watched, tn_class_create("Base", 0, NULL)));
    CHECK(tn_release(watched) == TN_OK && order_was("lb"));
}

static void allocations_are_zeroed_and_aligned_when_reused(void) {
    tn_class cls = tn_class_create("Block", 0, NULL);
    for (size_t size = 0; size < 9000; size += 1 + size / 300) {
        for (int round = 0; round < 2; round++) {
            tn_ref block = tn_object_alloc(cls, size);
            unsigned char *bytes = tn_object_data(block);
            CHECK(bytes && (uintptr_t)bytes % 16 == 0);
            for (size_t i = 0; i < size; i++) CHECK(bytes[i] == 0);
            memset(bytes, 0xff, size);
            tn_release(block);
        }
    }
    CHECK(tn_object_alloc(cls, SIZE_MAX) == TN_NULL);
    CHECK_ERROR(TN_ERROR_NO_MEMORY, "Block");
}

static void a_stale_report_names_the_class_after_the_slot_is_reused(void) {
    tn_ref old = noting("a");
    tn_release(old);
    tn_ref queue = tn_timers_create(0);
    CHECK(tn_retain(old) == TN_NULL && tn_last_error() == TN_ERROR_STALE);
    CHECK_ERROR(TN_ERROR_STALE, "tn_retain: Noting 0x");
    CHECK(tn_release(old) == TN_ERROR_STALE);
    CHECK_ERROR(TN_ERROR_STALE, "already destroyed");
    CHECK(tn_retain_count(queue) == 1 && tn_release(queue) == TN_OK && order_was("a"));
    CHECK(tn_last_error() == TN_ERROR_STALE);
    tn_clear_error();
    CHECK(tn_last_error() == TN_OK);
}

static void forged_and_wrong_kind_handles_are_refused(void) {
    tn_ref first = noting("a"), second = noting("b"), queue = tn_timers_create(0);
    tn_pool pool = tn_pool_push();
    for (int bit = 0; bit < 64; bit++) {
        CHECK(tn_release(first ^ UINT64_C(1) << bit) == TN_ERROR_STALE);
        CHECK_ERROR(TN_ERROR_STALE, "tn_release");
    }
    CHECK(tn_object_forget(UINT64_MAX) == TN_ERROR_STALE);
    CHECK_ERROR(TN_ERROR_STALE, "never issued");
    CHECK(tn_autorelease(pool) == TN_NULL);
    CHECK_ERROR(TN_ERROR_STALE, "tn_pool");
    CHECK(tn_pool_pop(first) == TN_ERROR_WRONG_KIND);
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "expected a tn_pool");
    CHECK(tn_timers_count(first) == 0);
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "expected a tn_timers");
    CHECK(tn_object_data(queue) == NULL);
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "tn_object_data: tn_timers");
    CHECK(tn_object_forget(queue) == TN_ERROR_WRONG_KIND);
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "tn_object_forget");
    CHECK(tn_disown(first) == TN_ERROR_WRONG_KIND);
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "tn_disown");
    CHECK(tn_object_wrap(tn_object_class(queue), order) == TN_NULL);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "library's own class");
    CHECK(tn_class_create("Orphan", 999999, NULL) == 0);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "999999 is not a class");
    CHECK(tn_class_create(NULL, 0, NULL) == 0);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`name` is NULL");
    CHECK(tn_retain(TN_NULL) == TN_NULL && tn_autorelease(TN_NULL) == TN_NULL);
    CHECK(tn_release(TN_NULL) == TN_OK && tn_pool_pop(pool) == TN_OK);
    CHECK(tn_release(first) + tn_release(second) + tn_release(queue) == TN_OK && order_was("ab"));
}

static void a_hostile_class_name_stays_on_one_line(void) {
    tn_ref object = tn_object_wrap(tn_class_create("a\nb\xff%s{}", 0, NULL), NULL);
    tn_release(object);
    tn_release(object);
    CHECK_ERROR(TN_ERROR_STALE, "a\\nb\\xff%s{} 0x");
}

static void classes_beyond_the_handles_hint_work(void) {
    tn_class cls = 0;
    for (int i = 0; i < 5000; i++) cls = tn_class_create("Late", 0, note_data);
    tn_ref object = tn_object_wrap(cls, "z");
    CHECK(tn_object_class(object) == cls && tn_release(object) == TN_OK && order_was("z"));
    tn_release(object);
    CHECK_ERROR(TN_ERROR_STALE, "already destroyed");
}

static void a_count_stops_at_its_limit(void) {
    tn_ref object = noting("a");
    uint32_t count = 1;
    while (tn_retain(object)) count++;
    CHECK_ERROR(TN_ERROR_LIMIT, "33554431");
    CHECK(count == 33554431 && tn_retain_count(object) == count);
    CHECK(tn_release(object) == TN_OK && tn_retain(object) == object);
    CHECK(tn_object_forget(object) == TN_OK && order_was(""));
}

/* The free list gives the same slot back each time, until its generations are spent. */
static void a_spent_slot_is_retired(void) {
    const uint64_t slot_bits = (UINT64_C(1) << 27) - 1;
    tn_class cls = tn_class_create("Brief", 0, NULL);
    tn_ref first = tn_object_wrap(cls, NULL), last = first, next;
    while (tn_release(last), ((next = tn_object_wrap(cls, NULL)) ^ first) % (slot_bits + 1) == 0) {
        CHECK(next > last);
        last = next;
    }
    CHECK(last != first && !tn_is_alive(first) && !tn_is_alive(last));
    CHECK(tn_release(next) == TN_OK);
}

static int depth, deepest;
static size_t links_destroyed;

static void destroy_link(void *data) {
    if (++depth > deepest) deepest = depth;
    tn_release(((tn_ref *)data)[0]);
    tn_release(((tn_ref *)data)[1]);
    links_destroyed++;
    depth--;
}

static void a_long_chain_is_freed_in_bounded_stack(void) {
    tn_class cls = tn_class_create("Link", 0, destroy_link);
    tn_ref head = TN_NULL;
    for (int i = 0; i < 300000; i++) {
        tn_ref link = tn_object_alloc(cls, 2 * sizeof(tn_ref));
        tn_ref *children = tn_object_data(link);
        children[0] = head;
        children[1] = tn_object_alloc(cls, 2 * sizeof(tn_ref));
        head = link;
    }
    CHECK(tn_release(head) == TN_OK && links_destroyed == 600000 && deepest == 128);
}

static void over_releases_are_refused_and_destroy_once(void) {
    tn_ref object = tn_autorelease(noting("a"));
    CHECK(tn_release(object) == TN_ERROR_OVER_RELEASE && tn_retain_count(object) == 1);
    CHECK_ERROR(TN_ERROR_OVER_RELEASE, "tn_release: Noting");
    CHECK(tn_autorelease(object) == object && tn_pool_count() == 2);
    CHECK(tn_pool_drain() == TN_OK && order_was("a"));
    CHECK_ERROR(TN_ERROR_OVER_RELEASE, "tn_pool_drain: Noting");
}

static void autorelease_another(void *data) { tn_autorelease(noting(data)); }

static void a_pop_takes_what_destructors_add_and_a_drain_does_not(void) {
    tn_class cls = tn_class_create("Testator", 0, autorelease_another);
    tn_pool pool = tn_pool_push();
    tn_autorelease(tn_object_wrap(cls, "a"));
    CHECK(tn_pool_drain() == TN_OK && order_was("") && tn_pool_count() == 1);
    tn_pool inner = tn_pool_push();
    tn_autorelease(tn_object_wrap(cls, "b"));
    CHECK(tn_pool_pop(pool) == TN_OK && order_was("ba"));
    CHECK(tn_pool_pop(inner) == TN_ERROR_STALE);
    CHECK_ERROR(TN_ERROR_STALE, "closed pool");
    CHECK(tn_pool_pop(tn_pool_current()) == TN_ERROR_INVALID_ARGUMENT);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "base pool");
}

/* A search from the top for each pool would take minutes here. */
static void a_deep_stack_of_pools_is_popped_at_once(void) {
    tn_class cls = tn_class_create("Pooled", 0, NULL);
    tn_pool outermost = tn_pool_push();
    for (int i = 0; i < 500000; i++)
        CHECK(tn_autorelease(tn_object_wrap(cls, NULL)) && tn_pool_push());
    CHECK(tn_pool_pop(outermost) == TN_OK && tn_live_count() == 0);
}

static bool note_entry(void *context, tn_ref entry) {
    (void)context;
    note_data(tn_object_data(entry));
    return true;
}

static void an_outer_pool_can_be_filled_searched_and_drained(void) {
    tn_pool outer = tn_pool_current(), inner = tn_pool_push();
    tn_ref a = noting("a"), gone = noting("x");
    CHECK(tn_pool_add(outer, a) + tn_pool_add(outer, gone) + tn_pool_add(outer, noting("b")) == 0);
    tn_object_forget(gone);
    CHECK(tn_pool_contains(outer, a) && tn_pool_contains(0, a) && !tn_pool_contains(inner, a));
    CHECK(!tn_pool_contains(outer, gone));
    CHECK(tn_pool_for_each(outer, note_entry, NULL) == TN_OK && order_was("ab"));
    CHECK(tn_pool_drain_given(outer) == TN_OK && order_was("ab") && tn_pool_current() == inner);
    tn_autorelease(noting("c"));
    tn_autorelease(noting("d"));
    CHECK(tn_pool_drain_newest_first(inner) == TN_OK && order_was("dc"));
    tn_pool_add(outer, noting("e"));
    tn_autorelease(noting("f"));
    CHECK(tn_pool_reset() == TN_OK && order_was("fe") && tn_pool_current() == outer);
}

static void fail_again(void *context, tn_status status, const char *message) {
    record_error(context, status, message);
    tn_class_name(0);
}

static void an_error_inside_the_handler_is_not_reported_again(void) {
    tn_set_error_handler(fail_again, NULL);
    CHECK(tn_release(12345) == TN_ERROR_STALE && tn_last_error() == TN_ERROR_STALE);
    CHECK_ERROR(TN_ERROR_STALE, "0x3039");
}

static void names_and_versions(void) {
    CHECK(strcmp(tn_status_name(TN_ERROR_OVER_RELEASE), "TN_ERROR_OVER_RELEASE") == 0);
    CHECK(strcmp(tn_status_name(-1), "unknown status") == 0 && tn_version() == TN_VERSION);
    char version[32];
    snprintf(version, sizeof version, "%d.%d.%d", TN_VERSION_MAJOR, TN_VERSION_MINOR,
             TN_VERSION_PATCH);
    CHECK(strcmp(tn_version_string(), version) == 0);
}

int main(void) {
    RUN(destructors_run_from_the_leaf_up_on_a_stale_handle);
    RUN(allocations_are_zeroed_and_aligned_when_reused);
    RUN(a_stale_report_names_the_class_after_the_slot_is_reused);
    RUN(forged_and_wrong_kind_handles_are_refused);
    RUN(a_hostile_class_name_stays_on_one_line);
    RUN(a_count_stops_at_its_limit);
    RUN(a_spent_slot_is_retired);
    RUN(a_long_chain_is_freed_in_bounded_stack);
    RUN(over_releases_are_refused_and_destroy_once);
    RUN(a_pop_takes_what_destructors_add_and_a_drain_does_not);
    RUN(a_deep_stack_of_pools_is_popped_at_once);
    RUN(an_outer_pool_can_be_filled_searched_and_drained);
    RUN(an_error_inside_the_handler_is_not_reported_again);
    RUN(names_and_versions);
    RUN(classes_beyond_the_handles_hint_work);
    return 0;
}
