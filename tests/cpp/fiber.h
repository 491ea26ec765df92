/* Fibers for the wrappers' tests. A finished one's stack is made unreadable, so that a pointer left
 * into it crashes. */
#ifndef TENURE_TESTS_CPP_FIBER_H
#define TENURE_TESTS_CPP_FIBER_H

#include "../c/check.h"

#include <sys/mman.h>
#include <ucontext.h>

enum { FIBER_STACK = 1 << 18 };

typedef struct {
    ucontext_t own, caller;
    void *stack;
    void (*body)(void *argument);
    void *argument;
    bool finished;
} fiber;

static fiber *running_fiber;

static inline void fiber_main(void) {
    fiber *const current = running_fiber;
    current->body(current->argument);
    current->finished = true;
}

static inline void fiber_yield(void) { swapcontext(&running_fiber->own, &running_fiber->caller); }

/* Runs it until it yields or ends. True if it ended. */
static inline bool fiber_resume(fiber *resumed) {
    running_fiber = resumed;
    CHECK(swapcontext(&resumed->caller, &resumed->own) == 0);
    running_fiber = NULL;
    if (resumed->finished) CHECK(mprotect(resumed->stack, FIBER_STACK, PROT_NONE) == 0);
    return resumed->finished;
}

/* Runs `body` until it first yields, which it must. */
static inline void fiber_start(fiber *started, void (*body)(void *), void *argument) {
    started->stack =
        mmap(NULL, FIBER_STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(started->stack != MAP_FAILED && getcontext(&started->own) == 0);
    started->own.uc_stack.ss_sp = started->stack;
    started->own.uc_stack.ss_size = FIBER_STACK;
    started->own.uc_link = &started->caller;
    started->body = body;
    started->argument = argument;
    started->finished = false;
    makecontext(&started->own, fiber_main, 0);
    CHECK(!fiber_resume(started));
}

#endif
