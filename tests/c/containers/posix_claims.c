/* A thread can ask, with no error, whether a container is its to use. */
#include "../check.h"
#include <pthread.h>

static tn_ref array;

static void *claim(void *answer) {
    *(bool *)answer = tn_try_claim(array);
    return NULL;
}

static bool another_thread_claims(void) {
    pthread_t thread;
    bool answer = false;
    CHECK(pthread_create(&thread, NULL, claim, &answer) == 0 && pthread_join(thread, NULL) == 0);
    return answer;
}

static void only_the_owner_or_the_first_comer_may_claim(void) {
    array = tn_array_create();
    CHECK(tn_try_claim(array) && !another_thread_claims());
    CHECK(tn_disown(array) == TN_OK && another_thread_claims());
    CHECK(tn_try_claim(array) && !another_thread_claims());
    CHECK(tn_release(array) == TN_OK && !tn_try_claim(array));
    CHECK_ERROR(TN_ERROR_STALE, "tn_try_claim");
}

static void an_object_has_no_owner(void) {
    tn_ref object = tn_object_alloc(tn_class_create("Plain", 0, NULL), 1);
    CHECK(!tn_try_claim(object) && tn_release(object) == TN_OK);
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "has no owner");
}

int main(void) {
    RUN(only_the_owner_or_the_first_comer_may_claim);
    RUN(an_object_has_no_owner);
    return 0;
}
