/* A thread that used the library ends after dlclose, and its pool is still emptied. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <tenure.h>

#define LOADED(name) ((__typeof__(name) *)dlsym(library, #name))

static void *library;
static pthread_barrier_t step;
static int destroyed;

static void destroy(void *data) {
    (void)data;
    destroyed++;
}

static void *use_the_library(void *unused) {
    tn_class things = LOADED(tn_class_create)("Thing", 0, destroy);
    LOADED(tn_autorelease)(LOADED(tn_object_alloc)(things, 8));
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    return unused;
}

int main(int argc, char **argv) {
    library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!library) {
        fprintf(stderr, "usage: unload LIBRARY (%s)\n", dlerror());
        return 2;
    }
    pthread_t thread;
    pthread_barrier_init(&step, NULL, 2);
    if (pthread_create(&thread, NULL, use_the_library, NULL) != 0) return 2;
    pthread_barrier_wait(&step);
    bool closed_first = dlclose(library) == 0 && destroyed == 0;
    pthread_barrier_wait(&step);
    pthread_join(thread, NULL);
    return closed_first && destroyed == 1 ? 0 : 1;
}
