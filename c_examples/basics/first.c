/* A monster with a timer that ends when the monster does. */
#include <stdio.h>
#include <tenure.h>

#define SECOND UINT64_C(1000000000)

static void regenerate(void *context, const tn_timer_event *event) {
    int *health = tn_object_data(event->target);
    printf("%s has %d health\n", (const char *)context, ++*health);
}

int main(void) {
    tn_class monster_class = tn_class_create("Monster", 0, NULL);
    tn_ref monster = tn_object_alloc(monster_class, sizeof(int));
    tn_ref queue = tn_timers_create(0);

    tn_timer_spec spec = {.size = sizeof spec, .delay = SECOND, .interval = SECOND};
    spec.target = monster;
    spec.callback = regenerate;
    spec.context = "the troll";
    tn_timer_start(queue, &spec);

    size_t calls = 0;
    for (uint64_t second = 1; second <= 5; second++) {
        calls += tn_timers_advance(queue, second * SECOND);
        if (second == 3) tn_release(monster); /* its timer goes with it */
    }
    tn_release(queue);
    return calls == 3 && tn_live_count() == 0 ? 0 : 1;
}
