/* A scheduler's entries: names, cleanups, owners, posts and misuse. */
#include "fixture.h"

static tn_ref new_player(void) { return tn_object_alloc(tn_class_create("Player", 0, NULL), 1); }

static void remove_itself(struct probe *probe) {
    tn_scheduler_remove_target(scheduler, probe);
    note("!", probe);
}

static void a_late_timer_that_removes_itself_is_called_once(void) {
    struct probe a = {.name = "a", .action = remove_itself},
                 b = {.name = "b", .action = remove_itself};
    begin();
    add_timer(&a, 1.0 / 60, 0, 0);
    advance(0);
    add_update(&b, 0);
    advance(0.1);
    CHECK(saw("b!b~ba!a~a"));
    end();
}

static void remove_the_other(struct probe *probe) {
    tn_scheduler_remove_target(scheduler, probe->other);
}

static void what_is_removed_while_due_never_runs(void) {
    struct probe b = {.name = "b"}, c = {.name = "c"};
    struct probe a = {.name = "a", .action = remove_the_other, .other = &b};
    begin();
    add_timer(&a, 2, 0, 0);
    add_timer(&b, 1, 0, 0);
    add_timer(&c, 2, 0, 0);
    advance(0);
    advance(2);
    CHECK(saw("a~bc") && tn_scheduler_timer_count(scheduler) == 2);
    end();
    CHECK(saw("~a~c"));
}

static void adding_again_replaces_the_callback(void) {
    struct probe a = {.name = "a"}, b = {.name = "b"}, c = {.name = "c"};
    tn_scheduler_timer_spec timer = timer_spec(&c, 1);
    tn_scheduler_update_spec update = update_spec(&c, 7);
    int32_t priority = 0;
    timer.target = update.target = &a;
    begin();
    add_timer(&a, 1, 0, 0);
    add_timer(&b, 1, 0, 0);
    tn_scheduler_add_timer(scheduler, &timer);
    advance(0);
    advance(1);
    CHECK(saw("~acb"));
    add_update(&a, 7);
    tn_scheduler_add_update(scheduler, &update);
    advance(0);
    CHECK(saw("~ac") && tn_scheduler_update_count(scheduler) == 1);
    CHECK(tn_scheduler_has_update(scheduler, &a, &priority) && priority == 7);
    CHECK(!tn_scheduler_has_update(scheduler, &b, NULL));
    end();
}

static const struct probe *latest;

static void check_order(struct probe *probe) {
    CHECK(probe > latest);
    latest = probe;
}

static void updates_added_out_of_order_are_found_and_sorted(void) {
    static struct probe probes[101];
    for (int count = 10; count <= 100; count += 90) {
        begin();
        for (int i = 0; i < count; i++) {
            const int priority = 1 + i * 7 % count;
            probes[priority] = (struct probe){.name = "x", .action = check_order};
            add_update(&probes[priority], priority);
        }
        tn_scheduler_pause_target(scheduler, &probes[2]);
        CHECK(tn_scheduler_remove_update(scheduler, &probes[8]) && saw("~x"));
        CHECK(tn_scheduler_is_target_paused(scheduler, &probes[2]));
        latest = probes;
        advance(1);
        CHECK(strlen(journal) == (size_t)count - 2 && latest == &probes[count]);
        CHECK(probes[2].delta == 0 && probes[8].delta == 0);
        end();
    }
}

static void keys_are_bytes_of_any_length(void) {
    static const char zeroes[100];
    struct probe a = {.name = ""};
    tn_scheduler_timer_spec spec = timer_spec(&a, 1);
    begin();
    spec.key = zeroes;
    for (spec.key_size = 0; spec.key_size < 100; spec.key_size++)
        tn_scheduler_add_timer(scheduler, &spec);
    CHECK(tn_scheduler_timer_count(scheduler) == 100);
    for (size_t size = 0; size < 100; size += 2)
        CHECK(tn_scheduler_remove_timer(scheduler, &a, zeroes, size));
    for (size_t size = 0; size <= 100; size++)
        CHECK(tn_scheduler_has_timer(scheduler, &a, zeroes, size) == (size % 2 == 1));
    CHECK(!tn_scheduler_remove_timer(scheduler, &a, "x", 1));
    CHECK(!tn_scheduler_restart_timer(scheduler, &a, "x", 1, 0, 1, 0));
    CHECK(tn_scheduler_remove_target_timers(scheduler, &a) == 50);
    end();
}

static void release_the_others_owner(struct probe *probe) {
    tn_release(probe->other->owner);
    probe->action = NULL;
}

static void an_update_may_end_a_later_ones_owner(void) {
    struct probe b = {.name = "b", .owner = new_player()}, c = {.name = "c"};
    struct probe a = {.name = "a", .action = release_the_others_owner, .other = &b};
    begin();
    add_update(&a, 0);
    add_update(&b, 0);
    add_update(&c, 0);
    CHECK(tn_retain_count(b.owner) == 1);
    advance(1);
    CHECK(saw("a~bc") && tn_scheduler_update_count(scheduler) == 2);
    end();
}

static void an_owner_ends_all_its_targets_even_far_from_due(void) {
    const tn_ref player = new_player();
    struct probe a = {.name = "x", .owner = player}, b = a, c = a, d = a;
    begin();
    add_timer(&a, 1e6, 0, 0);
    add_timer(&b, 1e6, 0, 0);
    add_timer(&c, 1e6, 0, 0);
    add_update(&d, 0);
    tn_scheduler_pause_target(scheduler, &d);
    CHECK(tn_scheduler_remove_target(scheduler, &b) == 1 && saw("~x"));
    advance(1);
    tn_release(player);
    advance(1);
    CHECK(saw("~x~x~x") && tn_scheduler_timer_count(scheduler) == 0);
    end();
}

static void a_death_is_not_lost_among_other_schedulers_deaths(void) {
    struct probe a = {.name = "a", .owner = new_player(), .flags = TN_SCHEDULE_REPORT_ORPHANS};
    const tn_ref other = tn_scheduler_create();
    begin();
    add_update(&a, 0);
    tn_release(a.owner);
    for (int i = 0; i < 5; i++) {
        struct probe b = {.name = "", .owner = new_player()};
        tn_scheduler_update_spec spec = update_spec(&b, 0);
        spec.cleanup = NULL;
        CHECK(tn_scheduler_add_update(other, &spec) == TN_OK);
        tn_release(b.owner);
    }
    advance(1);
    CHECK_ERROR(TN_ERROR_STALE, "Player");
    CHECK(saw("~a"));
    tn_release(other);
    end();
}

static bool note_target(void *keep_going, const void *target) {
    note("", target);
    return *(bool *)keep_going;
}

static void bulk_calls_respect_the_priority(void) {
    struct probe low = {.name = "l"}, high = {.name = "h"}, timer = {.name = "t"};
    bool keep_going = true;
    begin();
    add_update(&low, -1);
    add_update(&high, 0);
    add_timer(&timer, 0, 0, 0);
    advance(1);
    CHECK(saw("lh"));
    tn_scheduler_pause_all(scheduler, 0, note_target, &keep_going);
    advance(1);
    CHECK(saw("htl") && tn_scheduler_is_target_paused(scheduler, &high));
    tn_scheduler_resume_all(scheduler);
    CHECK(tn_scheduler_remove_all_updates(scheduler, 0) == 1);
    advance(1);
    CHECK(saw("~hlt"));
    add_timer(&low, 0, 0, 0);
    keep_going = false;
    tn_scheduler_for_each_timer_target(scheduler, note_target, &keep_going);
    CHECK(saw("t"));
    CHECK(tn_scheduler_remove_all_timers(scheduler) == 2);
    advance(1);
    CHECK(saw("~l~tl"));
    end();
}

static void on_post(void *probe) { on_call(probe, 0); }

static void post(struct probe *probe) {
    CHECK(tn_scheduler_post(scheduler, on_post, probe, on_cleanup) == TN_OK);
}

static void posts_are_cleaned_up_once_whatever_becomes_of_them(void) {
    struct probe a = {.name = "a"}, b = {.name = "b"};
    begin();
    post(&a);
    post(&b);
    advance(0);
    CHECK(saw("ab~a~b"));
    post(&a);
    CHECK(tn_scheduler_discard_posts(scheduler) == 1);
    advance(0);
    post(&b);
    end();
    CHECK(saw("~a~b"));
}

static void release_the_scheduler(struct probe *probe) {
    (void)probe;
    end();
}

static void a_frame_outlives_the_last_release(void) {
    struct probe a = {.name = "a", .action = release_the_scheduler}, b = {.name = "b"};
    begin();
    add_update(&a, 0);
    add_update(&b, 0);
    advance(0);
    CHECK(saw("ab~a~b") && !tn_is_alive(scheduler));
}

static void add_the_other(struct probe *probe) {
    probe->action = NULL;
    add_update(probe->other, 1);
}

static void a_chain_of_new_updates_runs_in_one_frame(void) {
    struct probe c = {.name = "c"}, last = {.name = "z"};
    struct probe b = {.name = "b", .action = add_the_other, .other = &c};
    struct probe a = {.name = "a", .action = add_the_other, .other = &b};
    struct probe first = {.name = "f", .action = add_the_other, .other = &last};
    struct probe root = {.name = "r", .action = add_the_other, .other = &a};
    begin();
    add_update(&root, 0);
    add_update(&first, 0);
    advance(0);
    /* Nothing followed b when its call began, so c waits. */
    CHECK(saw("rfazb"));
    end();
}

static void swap_with_the_other(struct probe *probe) {
    tn_scheduler_update_spec spec = update_spec(probe->other, 0);
    spec.cleanup = NULL;
    tn_scheduler_remove_update(scheduler, probe);
    tn_scheduler_add_update(scheduler, &spec);
}

static void updates_that_keep_adding_each_other_let_the_frame_end(void) {
    struct probe ring[4];
    for (int i = 0; i < 4; i++)
        ring[i] = (struct probe){.name = "", .action = swap_with_the_other, .other = &ring[i ^ 1]};
    begin();
    add_update(&ring[0], 0);
    add_update(&ring[2], 0);
    advance(0);
    CHECK(tn_scheduler_update_count(scheduler) == 2);
    end();
}

static void advance_again(struct probe *probe) {
    (void)probe;
    CHECK(tn_scheduler_advance(scheduler, 1) == TN_ERROR_BUSY);
}

static void misuse_is_refused_and_runs_no_cleanup(void) {
    struct probe a = {.name = "a", .owner = new_player(), .action = advance_again};
    const tn_ref stranger = new_player();
    tn_scheduler_timer_spec spec = timer_spec(&a, 1);
    begin();
    add_update(&a, 0);

    CHECK(tn_scheduler_add_timer(stranger, &spec) == TN_ERROR_WRONG_KIND);
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "tn_scheduler");
    spec.owner = stranger;
    tn_scheduler_add_timer(scheduler, &spec);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "one owner");
    tn_release(stranger);
    tn_scheduler_add_timer(scheduler, &spec);
    CHECK_ERROR(TN_ERROR_STALE, "Player");
    spec.owner = TN_NULL;
    spec.flags = 4;
    tn_scheduler_add_timer(scheduler, &spec);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "flags");
    spec.callback = NULL;
    tn_scheduler_add_timer(scheduler, &spec);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "callback");
    spec.key_size = 1;
    tn_scheduler_add_timer(scheduler, &spec);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "key");
    spec.size = 8;
    tn_scheduler_add_timer(scheduler, &spec);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "size");
    tn_scheduler_add_update(scheduler, NULL);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "spec");
    tn_scheduler_post(scheduler, NULL, &a, on_cleanup);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "function");
    advance(1);
    CHECK_ERROR(TN_ERROR_BUSY, "frame");

    CHECK(saw("a") && tn_scheduler_timer_count(scheduler) == 0);
    end();
    tn_release(a.owner);
}

int main(void) {
    RUN(a_late_timer_that_removes_itself_is_called_once);
    RUN(what_is_removed_while_due_never_runs);
    RUN(adding_again_replaces_the_callback);
    RUN(updates_added_out_of_order_are_found_and_sorted);
    RUN(keys_are_bytes_of_any_length);
    RUN(an_update_may_end_a_later_ones_owner);
    RUN(an_owner_ends_all_its_targets_even_far_from_due);
    RUN(a_death_is_not_lost_among_other_schedulers_deaths);
    RUN(bulk_calls_respect_the_priority);
    RUN(posts_are_cleaned_up_once_whatever_becomes_of_them);
    RUN(a_frame_outlives_the_last_release);
    RUN(a_chain_of_new_updates_runs_in_one_frame);
    RUN(updates_that_keep_adding_each_other_let_the_frame_end);
    RUN(misuse_is_refused_and_runs_no_cleanup);
    return 0;
}
