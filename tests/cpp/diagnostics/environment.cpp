// Makes no set-up call; tests/cpp/diagnostics/check runs it under each setting.
#include <tenure.h>
#include <tenure/object.hpp>

#include <cstdio>
#include <cstdlib>
#include <cstring>

// Made before the library is first used, so it is destroyed after any atexit handler of its.
static struct Cache {
    tn_ref kept = TN_NULL;
    ~Cache() { tn_release(kept); }
} cache;

static bool is_asked(const char *scene) {
    const char *asked = std::getenv("SCENE");
    return asked && std::strcmp(asked, scene) == 0;
}

__attribute__((noinline)) static bool leak_before_main() {
    if (is_asked("error")) return tn_retain(12345) != TN_NULL;
    if (is_asked("container")) return tn_array_create() != TN_NULL;
    return tn_object_alloc(tn_class_create("Early", 0, nullptr), 1) != TN_NULL;
}

static const bool leaked = leak_before_main();

static void ignore(void *, const tn_timer_event *) {}

__attribute__((noinline)) static tn_timer start_respawn(tn_ref queue, tn_ref target) {
    tn_timer_spec spec = {};
    spec.size = sizeof spec;
    spec.target = target;
    spec.callback = ignore;
    return tn_timer_start(queue, &spec);
}

struct Ghost : tenure::Object {
    virtual void haunt() {}
    volatile int rattles = 0;
};

static Ghost *dead_ghost() {
    Ghost *volatile ghost = new Ghost;
    ghost->release();
    return ghost;
}

int main() {
    if (is_asked("call")) dead_ghost()->haunt();
    if (is_asked("write")) dead_ghost()->rattles = 1;
    cache.kept = tn_object_alloc(tn_class_create("Cached", 0, nullptr), 1);
    if (is_asked("timer")) {
        const tn_ref monster = tn_object_alloc(tn_class_create("Monster", 0, nullptr), 1);
        tn_release(monster);
        if (start_respawn(tn_timers_create(0), monster) != 0) return 1;
    }
    std::printf("finished, having leaked %d\n", leaked);
}
