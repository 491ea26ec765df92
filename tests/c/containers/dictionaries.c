#include "../check.h"

static tn_class player_class;
static tn_ref table;

/* The table gets the only reference. */
static tn_ref add(const char *name) {
    tn_ref player = tn_object_alloc(player_class, 1);
    CHECK(tn_dictionary_set(table, name, strlen(name), player) == TN_OK);
    CHECK(tn_release(player) == TN_OK);
    return player;
}

static void storing_the_only_reference_again_keeps_it(void) {
    table = tn_dictionary_create();
    tn_ref ada = add("ada");
    CHECK(tn_dictionary_set(table, "ada", 3, ada) == TN_OK && tn_retain_count(ada) == 1);
    CHECK(!tn_dictionary_remove(table, "ad", 2) && tn_retain_count(ada) == 1);
    CHECK(add("ada") == tn_dictionary_get(table, "ada", 3) && !tn_is_alive(ada));
    tn_release(table);
}

static void integer_and_byte_keys_are_distinct(void) {
    const uint64_t zero = 0;
    table = tn_dictionary_create();
    tn_ref nameless = add("");
    CHECK(tn_dictionary_get(table, NULL, 0) == nameless && !tn_dictionary_get_int(table, 0));
    CHECK(tn_dictionary_set_int(table, 0, nameless) == TN_OK && tn_dictionary_count(table) == 2);
    CHECK(tn_dictionary_get(table, &zero, sizeof zero) == TN_NULL);
    CHECK(tn_dictionary_get(table, "\0", 1) == TN_NULL);
    CHECK(tn_dictionary_remove_int(table, 0) && tn_dictionary_get(table, "", 0) == nameless);
    tn_release(table);
}

static bool leave_and_invite(void *seen, const tn_dictionary_key *key, tn_ref player) {
    CHECK(tn_dictionary_remove(table, key->bytes, key->size));
    for (uint64_t guest = 0; guest < 100; guest++) tn_dictionary_set_int(table, guest, player);
    CHECK(tn_dictionary_count(table) >= 100);
    strcat(seen, key->bytes);
    return true;
}

static void a_visitor_keeps_the_key_that_it_removes(void) {
    char seen[16] = "";
    table = tn_dictionary_create();
    tn_ref first = add("cy");
    add("ada");
    add("bo");
    CHECK(tn_dictionary_for_each(table, leave_and_invite, seen) == TN_OK);
    CHECK(strcmp(seen, "cyadabo") == 0 && tn_dictionary_count(table) == 100 && !tn_is_alive(first));
    tn_release(table);
}

static bool release_the_table(void *visits, const tn_dictionary_key *key, tn_ref player) {
    if (++*(int *)visits == 1) tn_release(table);
    CHECK(tn_dictionary_get(table, key->bytes, key->size) == player);
    return true;
}

static void a_pass_outlives_the_last_release(void) {
    int visits = 0;
    table = tn_dictionary_create();
    add("ada");
    add("bo");
    CHECK(tn_dictionary_for_each(table, release_the_table, &visits) == TN_OK);
    CHECK(visits == 2 && !tn_is_alive(table));
}

static void a_cursor_survives_edits(void) {
    uint64_t cursor = 0;
    tn_dictionary_key key;
    table = tn_dictionary_create();
    tn_ref ada = add("ada");
    add("bo");
    CHECK(tn_dictionary_next(table, &cursor, &key) == ada && strcmp(key.bytes, "ada") == 0);
    CHECK(tn_dictionary_clear(table) == TN_OK && !tn_is_alive(ada));
    tn_ref cy = add("cy");
    CHECK(tn_dictionary_set_int(table, UINT64_MAX, cy) == TN_OK);
    CHECK(tn_dictionary_next(table, &cursor, NULL) == cy);
    CHECK(tn_dictionary_next(table, &cursor, &key) == cy);
    CHECK(key.bytes == NULL && key.integer == UINT64_MAX);
    CHECK(tn_dictionary_next(table, &cursor, &key) == TN_NULL);
    tn_release(table);
}

static void bad_arguments_change_nothing(void) {
    table = tn_dictionary_create();
    tn_ref ada = add("ada");
    CHECK(tn_dictionary_set(table, NULL, 3, ada) != TN_OK);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`key`");
    CHECK(tn_dictionary_set(table, "ada", 3, TN_NULL) != TN_OK);
    CHECK_ERROR(TN_ERROR_STALE, "TN_NULL");
    CHECK(tn_dictionary_get_int(ada, 1) == TN_NULL);
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "expected a tn_dictionary");
    CHECK(tn_dictionary_next(table, NULL, NULL) == TN_NULL);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`cursor`");
    CHECK(tn_dictionary_for_each(table, NULL, NULL) != TN_OK);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "`visit`");
    CHECK(tn_dictionary_reserve(table, SIZE_MAX) != TN_OK);
    CHECK_ERROR(TN_ERROR_LIMIT, "tn_dictionary_reserve");
    CHECK(tn_dictionary_count(table) == 1 && tn_dictionary_get(table, "ada", 3) == ada);
    CHECK(tn_retain_count(ada) == 1);
    tn_release(table);
}

int main(void) {
    player_class = tn_class_create("Player", 0, NULL);
    RUN(storing_the_only_reference_again_keeps_it);
    RUN(integer_and_byte_keys_are_distinct);
    RUN(a_visitor_keeps_the_key_that_it_removes);
    RUN(a_pass_outlives_the_last_release);
    RUN(a_cursor_survives_edits);
    RUN(bad_arguments_change_nothing);
}
