/* What a leak report leads with, and what it leaves out. */
#include "fixture.h"

static tn_class node_class, sprite_class, texture_class, base_class;
static tn_ref leaked[8];
static size_t leaks;

static const char *type_in_data(void *data) { return *(const char **)data; }

static void leak(tn_ref object) { leaked[leaks++] = object; }

static void leak_with_type(const char *mangled) {
    leak(tn_object_alloc(base_class, sizeof mangled));
    *(const char **)tn_object_data(leaked[leaks - 1]) = mangled;
}

static void release_leaks(void) {
    while (leaks > 0) CHECK(tn_release(leaked[--leaks]) == TN_OK);
}

static size_t found_ignoring(const char *classes) {
    size_t found;
    CHECK(tn_leaks_ignore(classes) == TN_OK);
    CHECK(tn_report_leaks(TN_NULL, keep_report, NULL, &found) == TN_OK);
    return found;
}

static void classes_are_left_out_by_name_parent_or_namespace(void) {
    leak(create(node_class)), leak(create(sprite_class)), leak(create(texture_class));
    leak_with_type("N6engine8DirectorE"), leak_with_type("N7engines5CacheE");
    CHECK(found_ignoring("0") == 5 && !says("left out"));
    CHECK(found_ignoring("Sprite") == 4 && says("Node") && !says("Sprite"));
    CHECK(found_ignoring("Director") == 4 && says("Sprite") && !says("Director"));
    CHECK(found_ignoring("Node, engine::*") == 2);
    CHECK(strcmp(report, "2 live objects, and 3 left out\n"
                         "        1  Texture\n"
                         "        1  engines::Cache") == 0);
    CHECK(found_ignoring("Node,Texture,Base") == 0);
    CHECK(strcmp(report, "0 live objects, and 5 left out") == 0);
    CHECK(tn_report_live(TN_NULL, keep_report, NULL) == TN_OK && says("5 live objects\n"));
    CHECK(found_ignoring("") == 5);
    release_leaks();
}

static void a_bad_list_leaves_the_old_one(void) {
    const char *const bad[] = {"1", "all", "Node,,Sprite", "*"};
    leak(create(texture_class));
    CHECK(tn_leaks_ignore("Texture") == TN_OK);
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        CHECK(tn_leaks_ignore(bad[i]) == TN_ERROR_INVALID_ARGUMENT);
        CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "expected 0, or class names");
    }
    CHECK(tn_leaks_ignore(NULL) == TN_ERROR_INVALID_ARGUMENT);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`classes` is NULL");
    CHECK(tn_report_leaks(TN_NULL, keep_report, NULL, NULL) == TN_OK && says("and 1 left out"));
    CHECK(found_ignoring("0") == 1);
    release_leaks();
}

__attribute__((noinline)) static void plant_trees(void) {
    for (volatile int i = 0; i < 3; i++) leak(create(sprite_class));
}

static void a_line_for_each_history_comes_before_any_history(void) {
    CHECK(tn_track("1") == TN_OK);
    plant_trees();
    leak(create(texture_class)), leak_with_type("N6engine8DirectorE");
    CHECK(found_ignoring("Director") == 4 && !says("Director"));
    const char *summary = strstr(report, "\nThe 2 histories below, in short:\n        3  Sprite");
    CHECK(summary != NULL && summary < strstr(report, "created at"));
#ifdef __linux__
    CHECK(says("3  Sprite made by plant_trees"));
#endif
    CHECK(found_ignoring("Director,Texture") == 3 && !says("in short") && says("created at"));
    release_leaks();
    CHECK(tn_track("0") == TN_OK && tn_leaks_ignore("0") == TN_OK);
}

int main(void) {
    node_class = define("Node");
    sprite_class = tn_class_create("Sprite", node_class, NULL);
    texture_class = define("Texture");
    base_class = tn_class_create("engine::Base", 0, NULL);
    CHECK(tn_class_set_namer(base_class, type_in_data) == TN_OK);
    RUN(classes_are_left_out_by_name_parent_or_namespace);
    RUN(a_bad_list_leaves_the_old_one);
    RUN(a_line_for_each_history_comes_before_any_history);
}
