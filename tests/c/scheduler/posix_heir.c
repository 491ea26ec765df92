/* What an ending thread leaves in its pools, before and after tn_pool_inherit. */
#include "../check.h"

#include <pthread.h>

static tn_ref in_base, in_pushed;

static void *leave_objects(void *unused) {
    in_base = tn_autorelease(tn_array_create());
    tn_pool_push();
    in_pushed = tn_autorelease(tn_array_create());
    return unused;
}

static void *run_game(void *scheduler) {
    CHECK(tn_scheduler_advance(*(tn_ref *)scheduler, 0) == TN_OK && tn_is_alive(in_base));
    return NULL;
}

static void elsewhere(void *(*work)(void *), void *context) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work, context) == 0 && pthread_join(thread, NULL) == 0);
}

static void with_no_heir_a_thread_releases_everything(void) {
    tn_ref scheduler = tn_scheduler_create_with_rules(TN_RULES_COCOS_3_16);
    CHECK(tn_scheduler_advance(scheduler, 0) == TN_OK);
    elsewhere(leave_objects, NULL);
    CHECK(!tn_is_alive(in_base) && !tn_is_alive(in_pushed));
    tn_release(scheduler);
}

static void the_heir_gets_the_base_pool(void) {
    CHECK(tn_pool_inherit() == TN_OK);
    elsewhere(leave_objects, NULL);
    CHECK(tn_is_alive(in_base) && !tn_is_alive(in_pushed));
    CHECK(tn_pool_drain() == TN_OK && !tn_is_alive(in_base));
}

static void the_thread_that_runs_frames_becomes_the_heir(void) {
    tn_ref scheduler = tn_scheduler_create_with_rules(TN_RULES_COCOS_3_16);
    elsewhere(leave_objects, NULL);
    elsewhere(run_game, &scheduler);
    CHECK(!tn_is_alive(in_base));

    elsewhere(leave_objects, NULL);
    CHECK(tn_pool_drain() == TN_OK && tn_is_alive(in_base));
    run_game(&scheduler);
    CHECK(tn_pool_drain() == TN_OK && !tn_is_alive(in_base));
    tn_release(scheduler);
}

int main(void) {
    RUN(with_no_heir_a_thread_releases_everything);
    RUN(the_heir_gets_the_base_pool);
    RUN(the_thread_that_runs_frames_becomes_the_heir);
}
