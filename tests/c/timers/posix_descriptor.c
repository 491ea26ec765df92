/* A queue's descriptor in the host's poll. A wake-up that never comes meets the time limit. */
#define _POSIX_C_SOURCE 200809L
#include "fixture.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/epoll.h>
#endif

static bool is_readable(int descriptor, int timeout_ms) {
    struct pollfd interest = {.fd = descriptor, .events = POLLIN};
    return poll(&interest, 1, timeout_ms) == 1 && interest.revents == POLLIN;
}

static size_t wait_and_advance(tn_ref queue) {
    CHECK(is_readable(tn_timers_fd(queue), -1));
    return tn_timers_advance(queue, tn_now());
}

/* Counts the open descriptors that have all of `flags`. */
static int open_descriptors(int flags) {
    int count = 0;
    for (int descriptor = 0; descriptor < 256; descriptor++) {
        int found = fcntl(descriptor, F_GETFD);
        count += found >= 0 && (found & flags) == flags;
    }
    return count;
}

static void it_is_made_on_demand_and_closed_on_exec(void) {
    int all = open_descriptors(0), closing = open_descriptors(FD_CLOEXEC);
    tn_ref queue = tn_timers_create_realtime();
    CHECK(tn_timer_after(queue, MS, note_timer, "a"));
    CHECK(tn_timers_run(queue, TN_RUN_UNTIL_EMPTY) == TN_OK && took("a"));
    CHECK(open_descriptors(0) == all);
    int descriptor = tn_timers_fd(queue);
    CHECK(descriptor >= 0 && tn_timers_fd(queue) == descriptor);
    int made = open_descriptors(0) - all;
    CHECK(made > 0 && open_descriptors(FD_CLOEXEC) == closing + made);
    tn_release(queue);
    CHECK(open_descriptors(0) == all);
}

static void running_out_of_descriptors_is_an_error_that_leaks_none(void) {
    tn_ref queue = tn_timers_create_realtime();
    int all = open_descriptors(0), refusals = 0;
    struct rlimit usual;
    CHECK(getrlimit(RLIMIT_NOFILE, &usual) == 0);
    for (struct rlimit low = {0, usual.rlim_max};; low.rlim_cur++, refusals++) {
        CHECK(setrlimit(RLIMIT_NOFILE, &low) == 0);
        int descriptor = tn_timers_fd(queue);
        CHECK(setrlimit(RLIMIT_NOFILE, &usual) == 0);
        if (descriptor >= 0) break;
        CHECK_ERROR(TN_ERROR_SYSTEM, "errno");
        CHECK(open_descriptors(0) == all);
    }
    CHECK(refusals > 0);
    tn_release(queue);
}

static void it_is_readable_exactly_while_there_is_work(void) {
    tn_ref queue = tn_timers_create_realtime();
    CHECK(tn_timer_after(queue, 0, note_timer, "a") && tn_timer_after(queue, 0, note_timer, "b"));
    CHECK(tn_timer_after(queue, HOUR, note_timer, "x"));
    int descriptor = tn_timers_fd(queue);
    CHECK(is_readable(descriptor, 0) && is_readable(descriptor, 0));
    CHECK(tn_timers_advance_within(queue, tn_now(), 1, 0) == 1 && is_readable(descriptor, 0));
    CHECK(tn_timers_advance(queue, tn_now()) == 1 && !is_readable(descriptor, 0));

    CHECK(tn_timers_post(queue, note, "p", NULL) == TN_OK && is_readable(descriptor, 0));
    CHECK(tn_timer_after(queue, HOUR / 2, note_timer, "x") && is_readable(descriptor, 0));
    CHECK(tn_timers_advance(queue, tn_now()) == 0 && !is_readable(descriptor, 0));
    CHECK(took("abp"));
    tn_release(queue);
}

static void an_earlier_timer_moves_the_wakeup(void) {
    tn_ref queue = tn_timers_create_realtime();
    int descriptor = tn_timers_fd(queue);
    tn_timer far = tn_timer_after(queue, HOUR, note_timer, "f");
    CHECK(tn_timer_after(queue, 900 * US, note_timer, "a") && wait_and_advance(queue) == 1);
    CHECK(!is_readable(descriptor, 0));
    CHECK(tn_timer_restart(queue, far, 900 * US) && wait_and_advance(queue) == 1);
    CHECK(!is_readable(descriptor, 2) && took("af"));
    tn_release(queue);
}

static void a_cancelled_timer_does_not_hide_a_later_one(void) {
    tn_ref queue = tn_timers_create_realtime();
    CHECK(tn_timers_fd(queue) >= 0);
    CHECK(tn_timer_cancel(queue, tn_timer_after(queue, MS, note_timer, "x")));
    CHECK(tn_timer_after(queue, 5 * MS, note_timer, "a"));
    CHECK(wait_and_advance(queue) == 1 || wait_and_advance(queue) == 1);
    CHECK(took("a"));
    tn_release(queue);
}

#ifdef __linux__
static void wait_for_edge(int poller) {
    struct epoll_event event;
    CHECK(epoll_wait(poller, &event, 1, -1) == 1);
}

static void an_edge_triggered_poll_misses_nothing(void) {
    tn_ref queue = tn_timers_create_realtime();
    int poller = epoll_create1(0), calls = 0;
    struct epoll_event interest = {.events = EPOLLIN | EPOLLET};
    CHECK(epoll_ctl(poller, EPOLL_CTL_ADD, tn_timers_fd(queue), &interest) == 0);
    for (uint64_t i = 0; i < 100; i++) {
        CHECK(tn_timer_after(queue, i / 10 * MS, count_timer, &calls));
    }
    /* A budget leaves work behind, and so does a clock that was read before the wait. */
    for (int round = 0; tn_timers_count(queue) > 0; round++) {
        uint64_t before = tn_now();
        if (round < 20) CHECK(tn_timers_post(queue, count_call, &calls, NULL) == TN_OK);
        wait_for_edge(poller);
        tn_timers_advance_within(queue, round % 2 ? before : tn_now(), 3, 0);
    }
    CHECK(calls == 120);

    /* So does a pull that is abandoned after one timer. */
    for (int i = 0; i < 5; i++) CHECK(tn_timer_after(queue, MS, count_timer, &calls));
    for (tn_due_timer due = {.size = sizeof due}; calls < 125;) {
        wait_for_edge(poller);
        CHECK(tn_timers_begin_pull(queue, tn_now()) == TN_OK);
        calls += tn_timers_pull(queue, &due);
    }
    close(poller);
    tn_release(queue);
}

static void in_child(void (*work)(tn_ref), tn_ref queue) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(300);
        work(queue);
        _exit(reported.count);
    }
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void replace_queue(tn_ref inherited) {
    tn_release(inherited);
    tn_ref queue = tn_timers_create_realtime();
    CHECK(tn_timer_after(queue, MS, note_timer, "c") && wait_and_advance(queue) == 1 && took("c"));
}

static void use_own_loop(tn_ref queue) {
    CHECK(tn_timers_run(queue, TN_RUN_UNTIL_EMPTY) == TN_OK && took("a"));
}

static void a_forked_child_can_leave_or_take_over_the_queue(void) {
    tn_ref queue = tn_timers_create_realtime();
    CHECK(tn_timer_after(queue, 5 * MS, note_timer, "a"));
    in_child(use_own_loop, queue);
    CHECK(tn_timers_fd(queue) >= 0);
    in_child(replace_queue, queue);
    CHECK(wait_and_advance(queue) == 1 && took("a"));
    tn_release(queue);
}

static void carry_on(tn_ref queue) { CHECK(wait_and_advance(queue) == 1 && took("a")); }

static void parent_and_child_each_fire_their_copy(void) {
    tn_ref queue = tn_timers_create_realtime();
    CHECK(tn_timer_after(queue, 5 * MS, note_timer, "a"));
    int descriptor = tn_timers_fd(queue);
    in_child(carry_on, queue);
    CHECK(is_readable(descriptor, 0) && tn_timers_fd(queue) == descriptor);
    carry_on(queue);
    tn_release(queue);
}

static int parents_descriptor;

static void carry_on_as_daemon(tn_ref queue) {
    CHECK(tn_timer_after(queue, 5 * MS, note_timer, "a") && is_readable(parents_descriptor, -1));
    CHECK(tn_timers_advance(queue, tn_now()) == 1 && took("a"));
}

static void a_daemon_keeps_its_parents_descriptor(void) {
    tn_ref queue = tn_timers_create_realtime();
    parents_descriptor = tn_timers_fd(queue);
    in_child(carry_on_as_daemon, queue);
    tn_release(queue);
}
#endif

int main(void) {
    alarm(300);
    setvbuf(stdout, NULL, _IOLBF, 0);
    RUN(it_is_made_on_demand_and_closed_on_exec);
    RUN(running_out_of_descriptors_is_an_error_that_leaks_none);
    RUN(it_is_readable_exactly_while_there_is_work);
    RUN(an_earlier_timer_moves_the_wakeup);
    RUN(a_cancelled_timer_does_not_hide_a_later_one);
#ifdef __linux__
    /* A kqueue is not inherited, and other systems have no epoll. */
    RUN(a_forked_child_can_leave_or_take_over_the_queue);
    RUN(parent_and_child_each_fire_their_copy);
    RUN(a_daemon_keeps_its_parents_descriptor);
    RUN(an_edge_triggered_poll_misses_nothing);
#endif
    return 0;
}
