/* What belongs to a domain, and how a thread enters and leaves. One thread is enough to see it. */
#include "../check.h"

static bool enter(tn_ref domain) { return tn_domain_enter(domain) == TN_OK; }
static bool leave(tn_ref domain) { return tn_domain_leave(domain) == TN_OK; }

/* From outside `domain`: whether being inside is what it takes to use `thing`. */
static bool belongs_to(tn_ref domain, tn_ref thing) {
    const bool from_outside = tn_try_claim(thing);
    CHECK(enter(domain));
    const bool from_inside = tn_try_claim(thing);
    CHECK(leave(domain));
    return from_inside && !from_outside;
}

static tn_ref make_inside(tn_ref domain, tn_ref (*make)(void)) {
    CHECK(enter(domain));
    const tn_ref thing = tn_autorelease(make());
    CHECK(leave(domain));
    return thing;
}

static tn_ref new_domain(void) { return tn_autorelease(tn_domain_create()); }
static tn_ref new_array(void) { return tn_autorelease(tn_array_create()); }
static void drain(void) { CHECK(tn_pool_drain() == TN_OK); }

static void what_is_made_inside_is_refused_outside(void) {
    tn_ref (*const makers[])(void) = {tn_array_create, tn_dictionary_create,
                                      tn_timers_create_realtime, tn_scheduler_create};
    const tn_ref domain = new_domain(), own = new_array();
    for (size_t i = 0; i < sizeof makers / sizeof *makers; i++)
        CHECK(belongs_to(domain, make_inside(domain, makers[i])));

    const tn_ref array = make_inside(domain, tn_array_create);
    CHECK(tn_array_append(array, own) == TN_ERROR_WRONG_THREAD);
    CHECK_ERROR(TN_ERROR_WRONG_THREAD, "tn_domain_enter");
    CHECK(tn_disown(array) == TN_ERROR_WRONG_THREAD);
    CHECK_ERROR(TN_ERROR_WRONG_THREAD, "tenure::Domain");
    CHECK(belongs_to(domain, array));
    CHECK(enter(domain) && tn_array_append(own, array) == TN_OK && leave(domain));
    CHECK(tn_array_count(own) == 1);
    drain();
}

static void entries_are_counted_and_retain_the_domain(void) {
    const tn_ref domain = tn_domain_create(), array = make_inside(domain, tn_array_create);
    CHECK(enter(domain) && tn_domain_try_enter(domain) && tn_release(domain) == TN_OK);
    CHECK(leave(domain) && tn_is_alive(domain) && tn_array_clear(array) == TN_OK);
    CHECK(leave(domain) && !tn_is_alive(domain));

    /* The next domain has the dead one's place, but not its things. */
    const tn_ref next = new_domain();
    CHECK(!belongs_to(next, array) && tn_try_claim(array));
    drain();
}

static void things_go_to_the_domain_entered_last(void) {
    const tn_ref a = new_domain(), b = new_domain(), loose = new_array();
    CHECK(tn_disown(loose) == TN_OK && enter(a) && enter(b));
    const tn_ref in_b = new_array();
    CHECK(enter(a));
    const tn_ref in_a = new_array();
    CHECK(leave(a) && leave(a));
    CHECK(!tn_try_claim(in_a) && tn_array_count(loose) == 0);
    CHECK(leave(b));
    CHECK(belongs_to(a, in_a) && belongs_to(b, in_b) && belongs_to(b, loose));
    CHECK(enter(b) && tn_disown(loose) == TN_OK && leave(b) && tn_try_claim(loose));
    drain();
}

static void moving_a_thing_in_takes_what_is_nested_in_it(void) {
    const tn_ref map = new_domain(), next_map = new_domain(), world = new_domain();
    const tn_ref bags = tn_autorelease(tn_dictionary_create()), bag = new_array();
    const tn_ref loose = new_array(), prices = make_inside(world, tn_array_create);
    const tn_ref item = tn_autorelease(tn_object_alloc(tn_class_create("Item", 0, NULL), 1));
    const tn_ref contents[] = {bags, loose, item, loose, prices, world};
    CHECK(tn_dictionary_set_int(bags, 1, bag) == TN_OK && tn_disown(loose) == TN_OK);
    for (size_t i = 0; i < sizeof contents / sizeof *contents; i++)
        CHECK(tn_array_append(bag, contents[i]) == TN_OK);

    CHECK(tn_domain_adopt(map, bags) == TN_OK);
    CHECK(belongs_to(map, bags) && belongs_to(map, bag) && belongs_to(map, loose));
    CHECK(tn_domain_adopt(next_map, bags) == TN_ERROR_WRONG_THREAD);
    CHECK_ERROR(TN_ERROR_WRONG_THREAD, "tn_domain_adopt: tn_dictionary");

    CHECK(enter(world) && enter(map) && tn_domain_adopt(next_map, bags) == TN_OK);
    CHECK(leave(world) && leave(map));
    CHECK(belongs_to(next_map, bags) && belongs_to(next_map, loose) && belongs_to(world, prices));
    CHECK(enter(next_map) && tn_array_clear(bag) == TN_OK && leave(next_map));
    drain();
}

static void nesting_of_any_depth_moves(void) {
    const tn_ref domain = new_domain(), outermost = new_array();
    tn_ref innermost = outermost;
    for (int i = 0; i < 50000; i++) {
        const tn_ref inner = new_array();
        CHECK(tn_array_append(innermost, inner) == TN_OK);
        innermost = inner;
    }
    CHECK(tn_domain_adopt(domain, outermost) == TN_OK && belongs_to(domain, innermost));
    drain();
}

static void nothing_moves_while_a_part_is_in_a_pass(void) {
    const tn_ref domain = new_domain(), outer = new_array(), inner = new_array();
    CHECK(tn_array_append(outer, inner) == TN_OK);
    const tn_pass pass = tn_pass_begin(inner);
    CHECK(tn_domain_adopt(domain, outer) == TN_ERROR_BUSY);
    CHECK_ERROR(TN_ERROR_BUSY, "is running a pass");
    CHECK(tn_try_claim(outer) && tn_try_claim(inner) && tn_pass_end(inner, pass) == TN_OK);
    drain();
}

static bool try_to_leave(void *domain, tn_ref element) {
    CHECK(enter(*(tn_ref *)domain) && leave(*(tn_ref *)domain) && !leave(*(tn_ref *)domain));
    CHECK_ERROR(TN_ERROR_BUSY, "outside their callbacks");
    CHECK(tn_try_claim(element));
    return false;
}

static void a_callback_cannot_leave_but_a_pulled_pass_can_wait_outside(void) {
    tn_ref domain = new_domain();
    CHECK(enter(domain));
    const tn_ref array = new_array(), element = new_array();
    CHECK(tn_array_append(array, element) == TN_OK);
    CHECK(tn_array_for_each(array, try_to_leave, &domain) == TN_OK);

    const tn_pass pass = tn_pass_begin(array);
    CHECK(leave(domain) && tn_pass_next(array, pass, NULL) == TN_NULL);
    CHECK_ERROR(TN_ERROR_WRONG_THREAD, "tn_pass_next");
    CHECK(enter(domain) && tn_pass_next(array, pass, NULL) == element);
    CHECK(tn_pass_end(array, pass) == TN_OK && leave(domain));
    drain();
}

static void ignore_text(void *context, const char *text) { (void)context, (void)text; }

static void a_report_reads_an_empty_domain_and_takes_nothing(void) {
    const tn_ref domain = new_domain(), ring = tn_array_create();
    size_t cycles = 0;
    CHECK(tn_array_append(ring, ring) == TN_OK && tn_release(ring) == TN_OK);
    CHECK(tn_domain_adopt(domain, ring) == TN_OK);
    CHECK(tn_report_cycles(TN_NULL, ignore_text, NULL, &cycles) == TN_OK && cycles == 1);
    CHECK(belongs_to(domain, ring));
    CHECK(enter(domain) && tn_array_clear(ring) == TN_OK && leave(domain));
    drain();
}

static void bad_input_is_refused(void) {
    const tn_ref domain = new_domain(), array = new_array(), dead = tn_domain_create();
    CHECK(tn_release(dead) == TN_OK);
    const struct {
        tn_ref handle;
        tn_status status;
    } cases[] = {{TN_NULL, TN_ERROR_STALE}, {dead, TN_ERROR_STALE}, {array, TN_ERROR_WRONG_KIND}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        CHECK(tn_domain_enter(cases[i].handle) == cases[i].status);
        CHECK_ERROR(cases[i].status, "tn_domain_enter");
        CHECK(!tn_domain_try_enter(cases[i].handle));
        CHECK_ERROR(cases[i].status, "tn_domain_try_enter");
        CHECK(tn_domain_leave(cases[i].handle) == cases[i].status);
        CHECK_ERROR(cases[i].status, "tn_domain_leave");
        CHECK(tn_domain_adopt(cases[i].handle, array) == cases[i].status);
        CHECK_ERROR(cases[i].status, "tn_domain_adopt");
    }
    CHECK(tn_domain_adopt(domain, dead) == TN_ERROR_STALE);
    CHECK_ERROR(TN_ERROR_STALE, "tn_domain");
    CHECK(tn_domain_adopt(domain, domain) == TN_ERROR_WRONG_KIND);
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "has no owner");
    CHECK(tn_disown(domain) == TN_ERROR_WRONG_KIND);
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "has no owner");
    CHECK(tn_domain_leave(domain) == TN_ERROR_WRONG_THREAD);
    CHECK_ERROR(TN_ERROR_WRONG_THREAD, "one leave for each enter");
    CHECK(tn_retain_count(domain) == 1 && tn_retain_count(array) == 1);
    drain();
}

int main(void) {
    RUN(what_is_made_inside_is_refused_outside);
    RUN(entries_are_counted_and_retain_the_domain);
    RUN(things_go_to_the_domain_entered_last);
    RUN(moving_a_thing_in_takes_what_is_nested_in_it);
    RUN(nesting_of_any_depth_moves);
    RUN(nothing_moves_while_a_part_is_in_a_pass);
    RUN(a_callback_cannot_leave_but_a_pulled_pass_can_wait_outside);
    RUN(a_report_reads_an_empty_domain_and_takes_nothing);
    RUN(bad_input_is_refused);
    return 0;
}
