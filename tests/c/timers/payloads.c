/* Payloads that a timer stores, and the cancel and restart that return nothing. */
#include "fixture.h"

enum { LARGE = 5000 };

typedef struct {
    int *total;
    int next;
} Counter;

static void add_next(void *payload, const tn_timer_event *event) {
    Counter *counter = payload;
    CHECK((uintptr_t)payload % 16 == 0);
    /* The queue grows under the call, which moves its first timers. */
    for (int i = 0; i < 100; i++) tn_timer_after(event->queue, HOUR, note_timer, "");
    *counter->total += counter->next++;
}

static void add_last(void *payload) {
    *((Counter *)payload)->total += 100 * ((Counter *)payload)->next;
}

static void a_payload_is_copied_and_keeps_what_each_call_writes(void) {
    tn_ref queue = tn_timers_create(0);
    int total = 0;
    Counter counter = {&total, 1};
    tn_timer_spec spec = spec_of(SECOND, add_next, NULL);
    spec.interval = SECOND, spec.count = 3, spec.cleanup = add_last;
    CHECK(tn_timer_start_with_payload(queue, &spec, &counter, sizeof counter) != 0);
    counter.next = 50;
    for (uint64_t second = 1; second <= 4; second++) tn_timers_advance(queue, second * SECOND);
    CHECK(total == 1 + 2 + 3 + 400);
    tn_release(queue);
}

static void every_size_is_kept_whole_and_padded_with_zeroes(void) {
    static const char bytes[] = "0123456789abcdef", zeroes[TN_TIMER_PAYLOAD_SIZE];
    tn_ref queue = tn_timers_create(0);
    tn_timer_spec spec = spec_of(0, note_timer, NULL);
    for (size_t size = 0; size <= TN_TIMER_PAYLOAD_SIZE; size++) {
        tn_timer_start_with_payload(queue, &spec, size ? bytes : NULL, size);
        tn_due_timer due = {.size = sizeof due};
        CHECK(tn_timers_begin_pull(queue, 0) == TN_OK && tn_timers_pull(queue, &due));
        CHECK(memcmp(due.context, bytes, size) == 0);
        CHECK(memcmp((char *)due.context + size, zeroes, sizeof zeroes - size) == 0);
    }
    tn_release(queue);
}

static void a_bad_payload_is_refused(void) {
    char bytes[TN_TIMER_PAYLOAD_SIZE + 1] = "";
    tn_ref queue = tn_timers_create(0);
    tn_timer_spec spec = named_spec(0, NULL);
    CHECK(tn_timer_start_with_payload(queue, &spec, bytes, sizeof bytes) == 0);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "at most 16 bytes");
    CHECK(tn_timer_start_with_payload(queue, &spec, NULL, 8) == 0);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`payload` is NULL");
    CHECK(tn_timer_start_with_payload(queue, NULL, bytes, 8) == 0);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`spec` is NULL");
    spec.context = bytes;
    CHECK(tn_timer_start_with_payload(queue, &spec, bytes, 8) == 0);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "only one");
    CHECK(tn_timers_count(queue) == 0 && took(""));
    tn_release(queue);
}

/* One in which changes with no reply wait for each other. */
static tn_ref large_queue(void) {
    tn_ref queue = tn_timers_create(0);
    for (int i = 0; i < LARGE; i++) tn_timer_after(queue, HOUR, note_timer, "?");
    tn_timer_cancel_noreply(queue, tn_timer_after(queue, 0, note_timer, "?"));
    return queue;
}

static void no_later_call_can_tell_that_there_was_no_reply(void) {
    tn_ref queue = large_queue();
    tn_timer a = tn_timer_after(queue, 1, note_timer, "a"),
             b = tn_timer_after(queue, 2, note_timer, "b");
    tn_timer_restart_noreply(queue, a, 5);
    tn_timer_after(queue, 5, note_timer, "c");
    tn_timer_cancel_noreply(queue, b);
    CHECK(!tn_timer_restart(queue, b, 1));
    tn_timer_restart_noreply(queue, b, 1);
    CHECK(tn_timers_next_deadline(queue) == 5 && tn_timers_count(queue) == LARGE + 2);
    CHECK(tn_timers_advance(queue, 5) == 2 && took("ac"));
    tn_release(queue);
}

static void a_cancel_with_no_reply_cleans_up_at_once(void) {
    tn_ref queue = large_queue(), target = new_object();
    tn_timer_spec spec = named_spec(1, "a");
    tn_timer_cancel_noreply(queue, tn_timer_start(queue, &spec));
    CHECK(took("~a"));
    tn_timer_cancel_noreply(queue, tn_timers_post_start(queue, &spec));
    CHECK(took("~a"));
    spec.cleanup = NULL, spec.target = target, spec.flags = TN_TIMER_RETAIN_TARGET;
    tn_timer timer = tn_timer_start(queue, &spec);
    tn_release(target);
    tn_timer_cancel_noreply(queue, timer);
    CHECK(!tn_is_alive(target));
    tn_release(queue);
}

static void note_wakeup(void *time, uint64_t deadline) { *(uint64_t *)time = deadline; }

static void a_restart_with_no_reply_tells_the_listener_at_once(void) {
    tn_ref queue = large_queue();
    uint64_t wake = 0;
    tn_timer timer = tn_timer_after(queue, 9, note_timer, "a");
    tn_timers_set_wakeup(queue, note_wakeup, &wake, NULL);
    tn_timer_restart_noreply(queue, timer, 3);
    CHECK(wake == 3);
    tn_release(queue);
}

static void a_wrong_handle_is_reported_even_with_no_reply(void) {
    tn_ref queue = large_queue();
    tn_timer_cancel_noreply(queue, queue);
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "tn_timer_cancel_noreply");
    tn_timer_restart_noreply(queue, queue, 0);
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "tn_timer_restart_noreply");
    tn_timer_cancel_noreply(queue, 0);
    tn_release(queue);
    tn_timer_cancel_noreply(queue, 0);
    CHECK_ERROR(TN_ERROR_STALE, "already destroyed");
}

int main(void) {
    RUN(a_payload_is_copied_and_keeps_what_each_call_writes);
    RUN(every_size_is_kept_whole_and_padded_with_zeroes);
    RUN(a_bad_payload_is_refused);
    RUN(no_later_call_can_tell_that_there_was_no_reply);
    RUN(a_cancel_with_no_reply_cleans_up_at_once);
    RUN(a_restart_with_no_reply_tells_the_listener_at_once);
    RUN(a_wrong_handle_is_reported_even_with_no_reply);
    return 0;
}
