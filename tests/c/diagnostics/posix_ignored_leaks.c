/* TENURE_LEAKS_IGNORE is read once, so it needs a process of its own. */
#define _POSIX_C_SOURCE 200809L
#include "fixture.h"

static void the_variable_holds_until_a_call_overrides_it(void) {
    const tn_ref cache = create(define("Cache")), enemy = create(define("Enemy"));
    CHECK(tn_report_leaks(TN_NULL, keep_report, NULL, NULL) == TN_OK);
    CHECK(strcmp(report, "1 live object, and 1 left out\n        1  Enemy") == 0);
    CHECK(tn_leaks_ignore("Enemy") == TN_OK);
    CHECK(tn_report_leaks(TN_NULL, keep_report, NULL, NULL) == TN_OK);
    CHECK(strcmp(report, "1 live object, and 1 left out\n        1  Cache") == 0);
    CHECK(tn_release(cache) == TN_OK && tn_release(enemy) == TN_OK);
}

int main(void) {
    CHECK(setenv("TENURE_LEAKS_IGNORE", "Director,Cache", 1) == 0);
    RUN(the_variable_holds_until_a_call_overrides_it);
}
