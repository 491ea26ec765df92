/* Fails each allocation of a script in turn: that one alone, and then every one from it on. */
#define _DEFAULT_SOURCE
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "heap.h"
#include "script.h"

/* Each trial is a new process, so that what is allocated only once fails too. */
static struct trial {
    long first, last;
    long allocations, refused_calls, blocks_left;
} * trial;

static jmp_buf give_up;

static void ran_out(void) {
    trial->refused_calls++;
    if (trial->last > trial->first) longjmp(give_up, 1);
}

/* On a thread, whose end gives back the library's caches. */
static void *run_twice(void *unused) {
    heap_failures.first = trial->first;
    heap_failures.last = trial->last;
    if (setjmp(give_up) == 0) run_script();
    release_everything();
    trial->allocations = heap_failures.made;

    heap_failures.last = 0;
    run_script();
    release_everything();
    return unused;
}

static struct trial run_trial(long first, long last) {
    *trial = (struct trial){.first = first, .last = last};
    pid_t child = fork();
    if (child == 0) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, run_twice, NULL) == 0);
        CHECK(pthread_join(thread, NULL) == 0);
        trial->blocks_left = heap_blocks;
        _exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    if (status != 0) fprintf(stderr, "allocations %ld to %ld were failing\n", first, last);
    CHECK(status == 0);
    return *trial;
}

int main(void) {
    trial = mmap(NULL, sizeof *trial, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(trial != MAP_FAILED);
    tn_set_error_handler(record_error, NULL);
    const struct trial undisturbed = run_trial(0, 0);
    long refused = 0;
    for (long number = 1; number <= undisturbed.allocations; number++) {
        struct trial one = run_trial(number, number), rest = run_trial(number, LONG_MAX);
        CHECK(one.refused_calls <= 1);
        CHECK(one.blocks_left <= undisturbed.blocks_left);
        CHECK(rest.blocks_left <= undisturbed.blocks_left);
        refused += one.refused_calls;
    }
    /* The others are for caches and indexes, which the library can do without. */
    CHECK(refused > undisturbed.allocations / 2);
    printf("ok %ld allocations failed in turn, and %ld calls were refused\n",
           undisturbed.allocations, refused);
}
