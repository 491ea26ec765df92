/* What happens when a thread ends. Each system reports that in its own way, so this is portable. */
#include "../check.h"

static tn_ref pooled, orphan, foreign;

static void work(void) {
    tn_pool_push();
    pooled = tn_autorelease(tn_object_alloc(tn_class_create("Pooled", 0, NULL), 8));
    orphan = tn_array_create();
    CHECK(tn_array_clear(foreign) == TN_ERROR_WRONG_THREAD);
    CHECK_ERROR(TN_ERROR_WRONG_THREAD, "another thread");
}

#ifdef _WIN32
#include <windows.h>

static DWORD WINAPI thread_main(void *unused) {
    (void)unused;
    work();
    return 0;
}

static void work_on_a_thread(void) {
    HANDLE thread = CreateThread(NULL, 0, thread_main, NULL, 0, NULL);
    CHECK(thread && WaitForSingleObject(thread, INFINITE) == WAIT_OBJECT_0 && CloseHandle(thread));
}
#else
#include <pthread.h>

static void *thread_main(void *unused) {
    work();
    return unused;
}

static void work_on_a_thread(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, thread_main, NULL) == 0 && pthread_join(thread, NULL) == 0);
}
#endif

static void its_pools_drain_and_its_containers_are_free_to_take(void) {
    foreign = tn_array_create();
    for (int round = 0; round < 20; round++) {
        work_on_a_thread();
        CHECK(pooled != TN_NULL && !tn_is_alive(pooled));
        CHECK(tn_array_clear(orphan) == TN_OK && tn_release(orphan) == TN_OK);
    }
    tn_release(foreign);
}

int main(void) {
    RUN(its_pools_drain_and_its_containers_are_free_to_take);
    return 0;
}
