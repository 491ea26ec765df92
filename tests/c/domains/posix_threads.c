/* Threads that take turns in a domain, sleep in it, end in it and fork in it. */
#include "../check.h"

#include <poll.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#define HOUR UINT64_C(3600000000000)

enum { WORKERS = 4, TURNS = 2000 };

static tn_ref domain, array, queue;
static int calls;

static void enter(void) { CHECK(tn_domain_enter(domain) == TN_OK); }
static void leave(void) { CHECK(tn_domain_leave(domain) == TN_OK); }
static void count_post(void *context) { (void)context, calls++; }
static void count_call(void *context, const tn_timer_event *e) { (void)e, count_post(context); }

static pthread_t start(void *(*body)(void *), void *argument) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, argument) == 0);
    return thread;
}

static void join(pthread_t thread) { CHECK(pthread_join(thread, NULL) == 0); }

static void set_up(void) {
    calls = 0;
    domain = tn_domain_create();
    enter();
    array = tn_array_create();
    queue = tn_timers_create_realtime();
    leave();
}

static void tear_down(void) {
    CHECK(tn_release(array) == TN_OK && tn_release(queue) == TN_OK && tn_release(domain) == TN_OK);
}

static void *take_turns(void *unused) {
    for (int turn = 0; turn < TURNS; turn++) {
        CHECK(!tn_try_claim(array) && tn_timers_post(queue, count_post, NULL, NULL) == TN_OK);
        if (turn % 2 || !tn_domain_try_enter(domain)) enter();
        const size_t count = tn_array_count(array);
        const tn_ref nested = tn_array_create();
        CHECK(count == 0 || tn_array_clear(tn_array_get(array, count - 1)) == TN_OK);
        CHECK(tn_array_append(array, nested) == TN_OK && tn_release(nested) == TN_OK);
        CHECK(tn_timer_after(queue, 0, count_call, NULL) != 0);
        CHECK(tn_timers_advance(queue, tn_now()) == 1);
        leave();
    }
    return unused;
}

static void workers_take_turns_and_post_from_outside(void) {
    pthread_t workers[WORKERS];
    set_up();
    for (int i = 0; i < WORKERS; i++) workers[i] = start(take_turns, NULL);
    for (int i = 0; i < WORKERS; i++) join(workers[i]);
    enter();
    CHECK(tn_array_count(array) == WORKERS * TURNS && calls == 2 * WORKERS * TURNS);
    leave();
    tear_down();
}

static void *knock(void *unused) {
    CHECK(!tn_domain_try_enter(domain) && reported.count == 0);
    CHECK(tn_domain_leave(domain) == TN_ERROR_WRONG_THREAD);
    CHECK_ERROR(TN_ERROR_WRONG_THREAD, "on the same thread");
    CHECK(tn_array_clear(array) == TN_ERROR_WRONG_THREAD);
    CHECK_ERROR(TN_ERROR_WRONG_THREAD, "not inside");
    return unused;
}

static void a_thread_inside_keeps_others_out(void) {
    set_up();
    enter();
    join(start(knock, NULL));
    CHECK(tn_array_clear(array) == TN_OK);
    leave();
    tear_down();
}

static void *run_elsewhere(void *other_queue) {
    CHECK(tn_timers_run(*(tn_ref *)other_queue, TN_RUN_NO_WAIT) == TN_ERROR_WRONG_THREAD);
    CHECK(strstr(reported.message, "tn_disown there first (disown() in C++)") != NULL);
    CHECK_ERROR(TN_ERROR_WRONG_THREAD, "tn_domain_adopt, tenure::Domain");
    return NULL;
}

static void a_queue_run_on_another_thread_names_the_remedies(void) {
    tn_ref own = tn_timers_create_realtime();
    join(start(run_elsewhere, &own));
    CHECK(tn_release(own) == TN_OK);
}

static tn_timer far_timer;
static tn_ref target;

static void *visit_once(void *change) {
    enter();
    (*(void (**)(void))change)();
    leave();
    return NULL;
}

/* The visitor cannot get in until the loop lets it, and the loop then waits for an hour unless it
 * notices the change. Two entries show that the loop gives up both, and gets both back. */
static void run_while(void (*change)(void)) {
    enter(), enter();
    far_timer = tn_timer_after(queue, HOUR, count_call, NULL);
    const pthread_t visitor = start(visit_once, &change);
    CHECK(tn_timers_run(queue, TN_RUN_UNTIL_EMPTY) == TN_OK);
    leave();
    CHECK(tn_timers_count(queue) == 0);
    leave();
    join(visitor);
}

static void cancel_far(void) { CHECK(tn_timer_cancel(queue, far_timer)); }
static void cancel_far_noreply(void) { tn_timer_cancel_noreply(queue, far_timer); }
static void bring_far_forward(void) { tn_timer_restart_noreply(queue, far_timer, 1000); }
static void cancel_in_call(void *c, const tn_timer_event *e) { count_call(c, e), cancel_far(); }
static void start_near(void) { CHECK(tn_timer_after(queue, 1000, cancel_in_call, NULL) != 0); }

static void start_first_with_target_and_kill_it_from_outside(void) {
    const tn_timer_spec spec = {
        .size = sizeof spec, .delay = 2 * HOUR, .target = target, .callback = count_call};
    CHECK(tn_timer_start(queue, &spec) != 0);
    cancel_far();
    leave();
    CHECK(tn_release(target) == TN_OK);
    enter();
}

static void a_sleeping_loop_lets_others_in_and_notices_their_changes(void) {
    set_up();
    run_while(cancel_far);
    run_while(cancel_far_noreply);
    CHECK(calls == 0);
    run_while(start_near);
    run_while(bring_far_forward);
    target = tn_object_alloc(tn_class_create("Target", 0, NULL), 1);
    run_while(start_first_with_target_and_kill_it_from_outside);
    CHECK(calls == 2);
    tear_down();
}

static void start_near_much_later(void) {
    leave();
    CHECK(poll(NULL, 0, 1100) == 0);
    enter();
    start_near();
}

/* Such a clock stands still while the loop sleeps, so the visitor's delay is over before it begins.
 */
static void a_visitors_delay_on_a_clock_that_is_not_the_systems_is_warned_of(void) {
    set_up();
    CHECK(tn_release(queue) == TN_OK);
    queue = tn_timers_create(tn_now());
    CHECK(tn_domain_adopt(domain, queue) == TN_OK);
    run_while(start_near_much_later);
    CHECK_ERROR(TN_OK, "tn_timers_create_realtime");
    tear_down();
}

static tn_timer spinner;

static void spin(void *context, const tn_timer_event *event) {
    (void)context;
    CHECK(tn_timer_restart(queue, event->timer, 0));
}

static void cancel_spinner(void) { CHECK(tn_timer_cancel(queue, spinner)), cancel_far(); }

static void a_loop_that_is_never_idle_lets_others_in(void) {
    set_up();
    enter();
    spinner = tn_timer_after(queue, 0, spin, NULL);
    leave();
    run_while(cancel_spinner);
    tear_down();
}

static void *forget_to_leave(void *unused) {
    enter(), enter();
    return unused;
}

static void a_thread_that_ends_inside_leaves(void) {
    set_up();
    join(start(forget_to_leave, NULL));
    CHECK_ERROR(TN_OK, "was never left");
    CHECK(tn_retain_count(domain) == 1 && !tn_try_claim(array) && tn_domain_try_enter(domain));
    CHECK(tn_array_clear(array) == TN_OK);
    leave();
    tear_down();
}

static void in_child(void (*body)(void)) {
    int status = -1;
    const pid_t child = fork();
    if (child == 0) alarm(60), body(), _exit(0);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void find_it_empty(void) {
    CHECK(!tn_try_claim(array) && tn_domain_try_enter(domain) && tn_array_clear(array) == TN_OK);
    leave();
    CHECK(!tn_try_claim(array));
}

static void still_be_inside(void) { CHECK(tn_array_clear(array) == TN_OK), leave(); }
static void fork_inside(void) { in_child(still_be_inside), cancel_far(); }

static void *fork_outside(void *unused) {
    in_child(find_it_empty);
    return unused;
}

static bool fork_on_another_thread(void *context, tn_ref element) {
    (void)element;
    join(start(fork_outside, context));
    return false;
}

static void a_forked_child_has_only_its_own_thread_inside(void) {
    set_up();
    run_while(fork_inside);
    enter();
    CHECK(tn_array_append(array, queue) == TN_OK);
    CHECK(tn_array_for_each(array, fork_on_another_thread, NULL) == TN_OK);
    leave();
    tear_down();
}

int main(void) {
    alarm(120);
    RUN(workers_take_turns_and_post_from_outside);
    RUN(a_thread_inside_keeps_others_out);
    RUN(a_queue_run_on_another_thread_names_the_remedies);
    RUN(a_sleeping_loop_lets_others_in_and_notices_their_changes);
    RUN(a_visitors_delay_on_a_clock_that_is_not_the_systems_is_warned_of);
    RUN(a_loop_that_is_never_idle_lets_others_in);
    RUN(a_thread_that_ends_inside_leaves);
    RUN(a_forked_child_has_only_its_own_thread_inside);
    return 0;
}
