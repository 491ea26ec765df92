/* What every consumer does: an object outlives its release until its pool closes. */
#include <stdio.h>
#include <tenure.h>

static int destroyed;

static void destroy(void *data) {
    (void)data;
    destroyed++;
}

int main(void) {
    tn_pool pool = tn_pool_push();
    tn_ref thing = tn_object_alloc(tn_class_create("Thing", 0, destroy), 8);
    tn_release(tn_autorelease(tn_retain(thing)));
    bool waited = tn_is_alive(thing) && destroyed == 0;
    tn_pool_pop(pool);
    if (waited && destroyed == 1 && tn_version() == TN_VERSION) return 0;
    fprintf(stderr, "waited %d, destroyed %d, version %s\n", waited, destroyed,
            tn_version_string());
    return 1;
}
