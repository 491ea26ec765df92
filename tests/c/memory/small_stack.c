/* No call takes more than 16 KB of stack. The script runs on a stack that was filled with a
 * pattern, and what it overwrote is the most that any of its calls used. */
#include "script.h"

#include <ucontext.h>

enum { PATTERN = 0xA5, ALLOWED = 16 << 10 };

static unsigned char stack[256 << 10];

static void ran_out(void) { abort(); }

/* What the script leaves out because it takes thousands of timers, and the report of an error. */
static void use_a_large_queue(void) {
    tn_ref queue = tn_timers_create(0);
    for (uint64_t i = 0; i < 20000; i++) tn_timer_after(queue, i * 7919 % 20000, count_timer, NULL);
    CHECK(tn_timers_advance(queue, 10000) > 0 && tn_timers_shrink(queue) == TN_OK);
    tn_release(queue);
    tn_release(queue);
    CHECK_ERROR(TN_ERROR_STALE, "already destroyed");
}

static void run_everything(void) {
    run_script();
    release_everything();
    use_a_large_queue();
}

int main(void) {
    static ucontext_t caller, fiber;
    tn_set_error_handler(record_error, NULL);
    memset(stack, PATTERN, sizeof stack);
    getcontext(&fiber);
    fiber.uc_stack.ss_sp = stack, fiber.uc_stack.ss_size = sizeof stack, fiber.uc_link = &caller;
    makecontext(&fiber, run_everything, 0);
    swapcontext(&caller, &fiber);

    size_t untouched = 0;
    while (stack[untouched] == PATTERN) untouched++;
    fprintf(stderr, "the deepest call used %zu bytes of stack\n", sizeof stack - untouched);
    CHECK(sizeof stack - untouched <= ALLOWED);
    return 0;
}
