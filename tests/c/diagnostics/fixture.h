/* The latest report, and objects that may own one other. */
#ifndef TENURE_TESTS_DIAGNOSTICS_FIXTURE_H
#define TENURE_TESTS_DIAGNOSTICS_FIXTURE_H

#include "../check.h"

static char report[1 << 16];

static inline void keep_report(void *context, const char *text) {
    (void)context;
    snprintf(report, sizeof report, "%s", text);
}

static inline bool says(const char *text) { return strstr(report, text) != NULL; }

static inline tn_ref *member_of(tn_ref object) { return (tn_ref *)tn_object_data(object); }

static inline void release_member(void *data) { tn_release(*(tn_ref *)data); }

static inline void list_member(void *data, tn_visitor visit, void *context) {
    visit(context, *(tn_ref *)data);
}

static inline tn_class define(const char *name) {
    tn_class defined = tn_class_create(name, 0, release_member);
    CHECK(tn_class_set_lister(defined, list_member) == TN_OK);
    return defined;
}

static inline tn_ref create(tn_class cls) { return tn_object_alloc(cls, sizeof(tn_ref)); }

#endif
