/* Zombies for an engine written in C: its objects start with their handle. */
#include "fixture.h"

typedef struct {
    tn_ref handle;
    const char *kind;
    int health;
} entity;

static tn_class entities;
static uint32_t type_flags = TN_ZOMBIE_BY_DEFAULT;
static int freed;

static void count_and_free(void *memory) {
    freed++;
    free(memory);
}

static tn_zombie_spec spec_of(entity *dead) {
    tn_zombie_spec spec = {0};
    spec.size = sizeof spec;
    spec.type_of_object = tn_zombie_type_of(dead, dead->kind, type_flags, 0);
    spec.object = dead->handle;
    spec.base = spec.memory = dead;
    spec.base_size = spec.memory_size = sizeof *dead;
    spec.free_memory = count_and_free;
    return spec;
}

static void destroy(void *data) {
    const tn_zombie_spec spec = spec_of(data);
    if (!tn_zombie_create(&spec)) count_and_free(data);
}

static entity *spawn(const char *kind) {
    entity *made = calloc(1, sizeof *made);
    made->kind = kind;
    made->handle = tn_object_wrap(entities, made);
    return made;
}

static entity *dead(const char *kind) {
    entity *made = spawn(kind);
    tn_release(made->handle);
    return made;
}

static const char *kind_of(void *data) { return ((entity *)data)->kind; }

static bool error_says(const char *text) { return strstr(reported.message, text) != NULL; }

static void by_default_4096_wait_and_only_of_types_that_ask(void) {
    for (int i = 0; i < 4096; i++) dead("Troll");
    CHECK(freed == 0);
    dead("Troll");
    CHECK(freed == 1);

    type_flags = 0;
    CHECK(tn_zombie_type_of(&freed, "Elf", 0, 0) == 0);
    const tn_ref elf = spawn("Elf")->handle;
    tn_release(elf);
    tn_retain(elf);
    CHECK_ERROR(TN_ERROR_STALE, "tn_retain: Entity 0x");
    type_flags = TN_ZOMBIE_BY_DEFAULT;
}

static void each_death_is_told(void) {
    tn_retain(dead("Troll")->handle);
    CHECK_ERROR(TN_ERROR_STALE, "tn_retain: Troll 0x");
    CHECK(error_says("destroyed: released\n  this error at\n"));

    entity *pooled = spawn("Elf");
    tn_autorelease(pooled->handle);
    tn_pool_drain();
    tn_release(pooled->handle);
    CHECK_ERROR(TN_ERROR_STALE, "destroyed: drained by the pool");

    entity *held = spawn("Elf");
    tn_hold(held->handle, NULL);
    tn_release(held->handle);
    tn_let_go(held->handle, NULL);
    tn_autorelease(held->handle);
    CHECK_ERROR(TN_ERROR_STALE, "destroyed: released by a container");

    entity *deleted = spawn("Imp");
    tn_object_forget(deleted->handle);
    destroy(deleted);
    tn_retain(deleted->handle);
    CHECK_ERROR(TN_ERROR_STALE, "destroyed: deleted by the program");
}

static void a_limit_bounds_objects_and_bytes_and_zero_frees_all(void) {
    CHECK(tn_set_zombie_limit(0, 0) == TN_OK);
    freed = 0;
    dead("Troll");
    CHECK(freed == 1);
    tn_set_zombie_limit(10, 3 * sizeof(entity));
    for (int i = 0; i < 5; i++) dead("Troll");
    CHECK(freed == 3);
    tn_set_zombie_limit(1, SIZE_MAX);
    CHECK(freed == 5);
    tn_set_zombie_limit(1, 0);
    CHECK(freed == 6);
}

static void the_first_1024_that_are_reported_stay(void) {
    tn_set_zombie_limit(1, SIZE_MAX);
    freed = 0;
    const entity *first = dead("First");
    tn_retain(first->handle);
    for (int i = 1; i < 1030; i++) tn_retain(dead("Troll")->handle);
    CHECK(reported.count == 1030 && freed == 5);
    reported.count = 0;
    tn_retain(first->handle);
    CHECK_ERROR(TN_ERROR_STALE, "First 0x");
    tn_set_zombie_limit(0, 0);
    CHECK(freed == 1030);
}

static void under_tracking_a_write_is_reported_as_it_leaves(void) {
    tn_track("1");
    tn_set_zombie_limit(2, SIZE_MAX);
    dead("Troll");
    dead("Elf")->health = 7;
    dead("Troll");
    CHECK(reported.count == 0);
    entity *last = dead("Troll");
    CHECK_ERROR(TN_ERROR_STALE, "Elf 0x");
    CHECK(error_says("was written to after it was destroyed") && error_says("created at"));

    destroy(last);
    CHECK_ERROR(TN_ERROR_STALE, "expected one delete");
    tn_track("0");
}

static void bad_input_is_refused(void) {
    const uint32_t both = TN_ZOMBIE_ITANIUM_ABI | TN_ZOMBIE_MICROSOFT_ABI;
    CHECK(tn_zombie_type_of(NULL, "Troll", 0, 0) == 0);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`base`");
    CHECK(tn_zombie_type_of(&freed, "Troll", both, 0) == 0);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`flags`");
    CHECK(tn_zombie_type_of(&freed, "Troll", 0, 1u << 30) == 0);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "is not a type");
    CHECK(!tn_zombie_create(NULL));
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`spec`");

    entity *alive = spawn("Troll");
    tn_zombie_spec spec = spec_of(alive);
    CHECK(!tn_zombie_create(&spec));
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "has not died");
    spec.base = &alive->health;
    CHECK(!tn_zombie_create(&spec));
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "not within");
    spec.free_memory = NULL;
    CHECK(!tn_zombie_create(&spec));
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`spec->free_memory`");
    spec.memory = NULL;
    CHECK(!tn_zombie_create(&spec));
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`spec->memory`");
    tn_release(alive->handle);
}

int main(void) {
    entities = tn_class_create("Entity", 0, destroy);
    RUN(by_default_4096_wait_and_only_of_types_that_ask);
    RUN(each_death_is_told);
    RUN(a_limit_bounds_objects_and_bytes_and_zero_frees_all);
    RUN(the_first_1024_that_are_reported_stay);
    tn_class_set_namer(entities, kind_of);
    RUN(under_tracking_a_write_is_reported_as_it_leaves);
    RUN(bad_input_is_refused);
    return 0;
}
