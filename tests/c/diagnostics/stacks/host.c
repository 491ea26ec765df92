/* The stacks in histories: under every kind of frame, on every kind of stack, and in plug-ins. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "../fixture.h"

/* A function that keeps its own frame while it calls. */
#define FRAME __attribute__((noinline)) static void
#define KEEP(value) keep((uintptr_t)(value))

static inline void keep(uintptr_t value) { __asm__ volatile("" : : "r"(value) : "memory"); }

enum { STACK_BYTES = 256 << 10, GUARD_BYTES = 1 << 20, PAINT = 0xA5 };

static tn_class thing_class;
static __thread tn_ref made;
static const char *first_plugin, *second_plugin, *plugin_path;

/* Counts the walks that were left to the system's unwinder. */
static __thread int system_walks;

int _Unwind_Backtrace(void *visit, void *context);
int _Unwind_Backtrace(void *visit, void *context) {
    int (*real)(void *, void *);
    *(void **)&real = dlsym(RTLD_NEXT, "_Unwind_Backtrace");
    system_walks++;
    const int result = real(visit, context);
    KEEP(result);
    return result;
}

FRAME make(void) {
    system_walks = 0;
    made = create(thing_class);
    KEEP(made);
}

/* Whether the object's history has these words, with spaces between them, in this order. */
static bool history_has(tn_ref object, const char *words) {
    char word[64];
    int length;
    CHECK(tn_report_history(object, keep_report, NULL) == TN_OK);
    for (const char *rest = report; sscanf(words, "%63s%n", word, &length) == 1; words += length) {
        if (!(rest = strstr(rest, word))) return fprintf(stderr, "%s\n", report), false;
        rest += strlen(word);
    }
    return true;
}

static bool was_made_under(const char *words) {
    const bool has = history_has(made, words);
    return tn_release(made) == TN_OK && has;
}

FRAME large_frame(void) {
    char bytes[1 << 20];
    KEEP(bytes), make(), KEEP(bytes);
}

FRAME variable_frame(int size) {
    char bytes[size];
    KEEP(bytes), large_frame(), KEEP(bytes);
}

FRAME ordinary_frames_need_no_system_unwinder(void) {
    for (int size = 10; size < 10000; size *= 10) {
        variable_frame(size);
        CHECK(system_walks == 0);
        CHECK(was_made_under("make large_frame variable_frame ordinary_frames main"));
    }
}

/* gcc describes this frame with an expression. */
FRAME realigned_frame(int size) {
    char aligned[64] __attribute__((aligned(64))), bytes[size];
    KEEP(aligned), KEEP(bytes), make(), KEEP(aligned);
}

FRAME unusual_frames_are_walked_too(void) {
    volatile int size = 100;
    realigned_frame(size);
    CHECK(was_made_under("make realigned_frame unusual_frames main"));
}

/* Any read beyond either end of it crashes. */
static char *guarded_stack(void) {
    char *pages =
        mmap(NULL, STACK_BYTES + 2 * GUARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    CHECK(mprotect(pages + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE) == 0);
    return memset(pages + GUARD_BYTES, PAINT, STACK_BYTES);
}

/* Returns how much of its stack the fiber used. */
static size_t run_fiber(void (*body)(void)) {
    ucontext_t here, fiber;
    CHECK(getcontext(&fiber) == 0);
    fiber.uc_stack = (stack_t){.ss_sp = guarded_stack(), .ss_size = STACK_BYTES};
    fiber.uc_link = &here;
    makecontext(&fiber, body, 0);
    CHECK(swapcontext(&here, &fiber) == 0);
    size_t unused = 0;
    while (((unsigned char *)fiber.uc_stack.ss_sp)[unused] == PAINT) unused++;
    return STACK_BYTES - unused;
}

FRAME the_first_walk_fits_a_small_stack(void) {
    CHECK(run_fiber(make) < 16 << 10);
    CHECK(system_walks == 0 && tn_release(made) == TN_OK);
}

FRAME over_several_pages(void) {
    char bytes[20000];
    KEEP(bytes), make(), KEEP(bytes);
}

FRAME fiber_body(void) { over_several_pages(), KEEP(0); }

FRAME a_fiber_is_walked_to_its_start(void) {
    run_fiber(fiber_body);
    CHECK(system_walks == 0);
    CHECK(was_made_under("make over_several_pages fiber_body") && !says("main"));
}

/* Hand-written code that switches stacks often leaves its tables wrong like this. */
FRAME misdescribed_frame(void) {
    __asm__ volatile(".cfi_adjust_cfa_offset 524288" ::: "memory");
    make();
    __asm__ volatile(".cfi_adjust_cfa_offset -524288" ::: "memory");
}

static void *misdescribed_thread(void *unused) {
    misdescribed_frame();
    CHECK(was_made_under("make misdescribed_frame") && !says("misdescribed_thread"));
    return unused;
}

static void (*handled)(void);
FRAME handle_signal(int number) { handled(), KEEP(number); }

FRAME signal_stack(void (*handler)(void)) {
    const stack_t stack = {.ss_sp = guarded_stack(), .ss_size = STACK_BYTES};
    const struct sigaction action = {.sa_handler = handle_signal, .sa_flags = SA_ONSTACK};
    handled = handler;
    CHECK(sigaltstack(&stack, NULL) == 0 && sigaction(SIGUSR1, &action, NULL) == 0);
    CHECK(raise(SIGUSR1) == 0);
}

FRAME wrong_tables_lead_to_no_read_outside_the_stack(void) {
    run_fiber(misdescribed_frame);
    CHECK(was_made_under("make misdescribed_frame"));
    signal_stack(misdescribed_frame);
    CHECK(was_made_under("make misdescribed_frame"));

    pthread_t thread;
    pthread_attr_t attributes;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstack(&attributes, guarded_stack(), STACK_BYTES) == 0);
    CHECK(pthread_create(&thread, &attributes, misdescribed_thread, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}

FRAME a_signal_handler_shows_what_it_interrupted(void) {
    signal_stack(make);
#ifdef __x86_64__
    CHECK(was_made_under("make handle_signal signal_stack a_signal_handler main"));
#else
    CHECK(was_made_under("make handle_signal"));
#endif
}

static __thread void *returns_to;
FRAME call_back(void) { make(), returns_to = __builtin_return_address(0); }

__attribute__((noinline)) static void *call_plugin(const char *path, const char *name) {
    void *plugin = dlopen(path, RTLD_NOW), (*call)(void (*)(void));
    CHECK(plugin != NULL);
    *(void **)&call = dlsym(plugin, name);
    call(call_back);
    CHECK(system_walks == 0);
    return plugin;
}

/* As in a hot reload, both have one path. This comes before any other report, so that the first is
 * among the modules whose symbols are known. */
FRAME a_plugin_is_replaced_by_another_at_its_address(void) {
    unlink(plugin_path);
    CHECK(link(first_plugin, plugin_path) == 0);
    void *plugin = call_plugin(plugin_path, "plugin_a"), *const first_call = returns_to;
    const tn_ref earlier = made;
    CHECK(history_has(earlier, "call_back plugin_a call_plugin a_plugin_is_replaced main"));

    CHECK(dlclose(plugin) == 0 && unlink(plugin_path) == 0);
    CHECK(link(second_plugin, plugin_path) == 0);
    plugin = call_plugin(plugin_path, "plugin_b");
    CHECK(returns_to == first_call);
    CHECK(was_made_under("call_back plugin.so+0x call_plugin a_plugin_is_replaced main"));
    CHECK(!says("plugin_a"));
    CHECK(history_has(earlier, "call_back 0x call_plugin") && !says("plugin.so"));

    CHECK(dlclose(plugin) == 0);
    CHECK(history_has(earlier, "call_back 0x call_plugin") && !says("plugin_a"));
    CHECK(tn_release(earlier) == TN_OK);
}

static void *reload(void *path) {
    for (int i = 0; i < 300; i++) {
        CHECK(tn_release(made) == TN_OK);
        CHECK(dlclose(call_plugin(path, path == first_plugin ? "plugin_a" : "plugin_b")) == 0);
    }
    return (void *)(uintptr_t)made;
}

FRAME threads_load_and_unload_during_walks(void) {
    pthread_t threads[2];
    CHECK(pthread_create(&threads[0], NULL, reload, (void *)first_plugin) == 0);
    CHECK(pthread_create(&threads[1], NULL, reload, (void *)second_plugin) == 0);
    for (int i = 0; i < 2; i++) {
        void *last;
        CHECK(pthread_join(threads[i], &last) == 0);
        made = (uintptr_t)last;
        CHECK(was_made_under("call_back call_plugin reload"));
    }
}

int main(int argc, char **argv) {
    CHECK(argc == 4 && tn_track("1") == TN_OK);
    first_plugin = argv[1], second_plugin = argv[2], plugin_path = argv[3];
    thing_class = define("Thing");
    RUN(the_first_walk_fits_a_small_stack);
    RUN(a_plugin_is_replaced_by_another_at_its_address);
    RUN(ordinary_frames_need_no_system_unwinder);
    RUN(unusual_frames_are_walked_too);
    RUN(a_fiber_is_walked_to_its_start);
    RUN(a_signal_handler_shows_what_it_interrupted);
    RUN(wrong_tables_lead_to_no_read_outside_the_stack);
    RUN(threads_load_and_unload_during_walks);
}
