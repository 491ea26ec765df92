/* Marks, tables, cycles and graphs, none of which needs tracking. */
#include "fixture.h"

static bool list_class(void *limit, const char *name, size_t count) {
    size_t used = strlen(report);
    snprintf(report + used, sizeof report - used, "%s=%d ", name, (int)count);
    return --*(int *)limit > 0;
}

static bool release_it(void *context, tn_ref element) {
    (void)context;
    return tn_release(element) == TN_OK;
}

static size_t cycles_since(tn_ref mark) {
    size_t found = 99;
    CHECK(tn_report_cycles(mark, keep_report, NULL, &found) == TN_OK);
    return found;
}

static void classes_are_sorted_by_count_and_then_by_name(void) {
    const char *names[] = {"Orc", "Bat", "Elf", "Orc"};
    int limit = 99;
    for (int i = 0; i < 4; i++) create(define(names[i]));

    report[0] = 0;
    CHECK(tn_live_for_each_class(TN_NULL, list_class, &limit) == TN_OK);
    CHECK(strcmp(report, "Orc=2 Bat=1 Elf=1 ") == 0);
    report[0] = 0, limit = 1;
    CHECK(tn_live_for_each_class(TN_NULL, list_class, &limit) == TN_OK);
    CHECK(strcmp(report, "Orc=2 ") == 0);

    CHECK(tn_report_live(TN_NULL, keep_report, NULL) == TN_OK);
    CHECK(strcmp(report, "4 live objects\n        2  Orc\n        1  Bat\n        1  Elf") == 0);
    CHECK(tn_live_for_each(TN_NULL, release_it, NULL) == TN_OK);
}

static void a_mark_hides_older_objects_but_not_the_heirs_of_their_slots(void) {
    tn_class old = define("Old"), fresh = define("Fresh");
    tn_ref stays = create(old), goes = create(old), mark = tn_live_mark(), later = tn_live_mark();
    size_t found = 0;
    tn_release(goes);
    create(fresh);
    tn_release(create(fresh));

    CHECK(tn_report_leaks(mark, keep_report, NULL, &found) == TN_OK && found == 1);
    CHECK(strcmp(report, "1 live object made since the mark\n        1  Fresh") == 0);
    CHECK(tn_live_for_each(mark, release_it, NULL) == TN_OK);
    CHECK(tn_is_alive(stays) && tn_is_alive(later));
    tn_release(stays), tn_release(mark), tn_release(later);
}

static void a_report_with_no_writer_goes_to_the_handler_as_no_error(void) {
    tn_clear_error();
    CHECK(tn_report_live(TN_NULL, NULL, NULL) == TN_OK && tn_last_error() == TN_OK);
    CHECK_ERROR(TN_OK, "0 live objects");
}

static void a_cycle_counts_only_once_nothing_outside_keeps_it(void) {
    tn_ref array = tn_array_create(), dictionary = tn_dictionary_create();
    tn_ref owner = create(define("Owner")), mark;
    tn_array_append(array, dictionary);
    tn_dictionary_set_int(dictionary, 1, array);
    *member_of(owner) = array;
    tn_autorelease(dictionary);
    CHECK(cycles_since(TN_NULL) == 0);
    tn_release(owner);
    CHECK(cycles_since(TN_NULL) == 0);
    tn_pool_drain();
    CHECK(cycles_since(TN_NULL) == 1);
    CHECK(says(" -> tn_array 0x") && says(" -> tn_dictionary 0x"));
    CHECK(tn_retain_count(array) == 1 && tn_retain_count(dictionary) == 1);

    mark = tn_live_mark();
    CHECK(cycles_since(mark) == 0);
    tn_release(mark);
    tn_array_remove_at(array, 0);
}

static void ignore_timer(void *context, const tn_timer_event *event) { (void)context, (void)event; }

static void only_a_retaining_timer_closes_a_cycle(void) {
    tn_ref zone = create(define("Zone")), queue = tn_timers_create(0);
    tn_timer_spec spec = {.size = sizeof spec, .target = zone, .callback = ignore_timer};
    tn_timer retaining;
    *member_of(zone) = queue;
    tn_timer_start(queue, &spec);
    CHECK(cycles_since(TN_NULL) == 0);
    spec.flags = TN_TIMER_RETAIN_TARGET;
    retaining = tn_timer_start(queue, &spec);
    tn_release(zone);
    CHECK(cycles_since(TN_NULL) == 1 && says(" -> Zone 0x") && says(" -> tn_timers 0x"));
    tn_timer_cancel(queue, retaining);
}

static void a_subclass_is_listed_by_its_ancestors_too(void) {
    tn_ref child = create(tn_class_create("Child", define("Parent"), NULL));
    *member_of(child) = child;
    CHECK(cycles_since(TN_NULL) == 1 && says("cycle: Child 0x"));
    *member_of(child) = TN_NULL;
    tn_release(child);
}

static void a_ring_of_a_million_is_searched_in_bounded_stack(void) {
    tn_class link = define("Link");
    tn_ref first = create(link), last = first;
    for (int i = 1; i < 1000000; i++) last = *member_of(last) = create(link);
    *member_of(last) = first;
    tn_retain(last);
    CHECK(cycles_since(TN_NULL) == 0);
    tn_release(last);
    CHECK(cycles_since(TN_NULL) == 1 && says("(999976 more) -> Link 0x"));
    *member_of(last) = TN_NULL;
    tn_release(first);
}

static void names_are_plain_text_in_the_table_and_in_the_graph(void) {
    tn_ref odd = create(define("a\"];\\N&lt;%s\n\033\xff"));
    *member_of(odd) = odd;
    tn_report_live(TN_NULL, keep_report, NULL);
    CHECK(says("a\"];\\N&lt;%s\\n\\u{1b}\\xff"));
    CHECK(tn_report_graph(TN_NULL, keep_report, NULL) == TN_OK);
    CHECK(says("[label=\"a\\\"];\\\\N&amp;lt;%s\\\\n\\\\u{1b}\\\\xff\\n0x"));
    CHECK(says("n0 -> n0 [color=red"));
    *member_of(odd) = TN_NULL;
    tn_release(odd);
}

static void a_graph_since_a_mark_shows_the_old_holders_of_new_objects(void) {
    tn_ref holder = create(define("Cache")), other = create(define("Other"));
    tn_ref mark = tn_live_mark();
    *member_of(holder) = create(define("Image"));
    tn_report_graph(mark, keep_report, NULL);
    CHECK(says("Cache") && says("style=dashed") && says("Image") && says(" -> "));
    CHECK(!says("Other") && !says("red") && !says("tn_mark"));
    tn_release(holder), tn_release(other), tn_release(mark);
}

static void report_from_a_lister(void *data, tn_visitor visit, void *context) {
    (void)data;
    visit(context, UINT64_MAX);
    CHECK(tn_report_live(TN_NULL, keep_report, NULL) == TN_ERROR_BUSY);
}

static void bad_arguments_are_errors(void) {
    tn_class cls = tn_class_create("Nosy", 0, NULL);
    tn_ref object = create(cls), mark = tn_live_mark();
    size_t found = 99;
    tn_release(mark);
    CHECK(tn_report_leaks(mark, keep_report, NULL, &found) == TN_ERROR_STALE && found == 99);
    CHECK_ERROR(TN_ERROR_STALE, "tn_report_leaks: tn_mark");
    tn_report_cycles(object, keep_report, NULL, NULL);
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "expected a tn_mark");
    tn_report_graph(TN_NULL, NULL, NULL);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`write`");
    tn_live_for_each(TN_NULL, NULL, NULL);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`visit`");
    tn_live_for_each_class(TN_NULL, NULL, NULL);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`visit`");
    tn_class_set_lister(cls, NULL);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`lister`");
    tn_report_history(12345, keep_report, NULL);
    CHECK_ERROR(TN_ERROR_STALE, "never issued");

    tn_class_set_lister(cls, report_from_a_lister);
    CHECK(cycles_since(TN_NULL) == 0);
    CHECK_ERROR(TN_ERROR_BUSY, "another report");
    tn_release(object);
}

int main(void) {
    tn_track("0");
    RUN(classes_are_sorted_by_count_and_then_by_name);
    RUN(a_mark_hides_older_objects_but_not_the_heirs_of_their_slots);
    RUN(a_report_with_no_writer_goes_to_the_handler_as_no_error);
    RUN(a_cycle_counts_only_once_nothing_outside_keeps_it);
    RUN(only_a_retaining_timer_closes_a_cycle);
    RUN(a_subclass_is_listed_by_its_ancestors_too);
    RUN(names_are_plain_text_in_the_table_and_in_the_graph);
    RUN(a_graph_since_a_mark_shows_the_old_holders_of_new_objects);
    RUN(bad_arguments_are_errors);
    RUN(a_ring_of_a_million_is_searched_in_bounded_stack);
    return 0;
}
