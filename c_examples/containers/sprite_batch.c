/* A sprite batch. Each frame asks every child whether it is dirty and updates those that are. Each
 * child gets its own class's methods, and may leave the batch in the middle of the pass. */
#include <stdio.h>
#include <stdlib.h>
#include <tenure.h>

typedef struct sprite {
    bool moved;
    int frames_left; /* sparks only */
} sprite;

typedef struct frame {
    tn_ref batch;
    int number;
    int drawn;
} frame;

static tn_class sprite_class, blinker_class, spark_class;
static tn_selector is_dirty, update;

/* A plain sprite is redrawn when it has moved. */

static int64_t sprite_is_dirty(void *context, tn_ref object, void *data, void *argument) {
    (void)context, (void)object, (void)argument;
    return ((sprite *)data)->moved;
}

static int64_t sprite_update(void *context, tn_ref object, void *data, void *argument) {
    (void)context, (void)object;
    ((sprite *)data)->moved = false;
    ((frame *)argument)->drawn++;
    return 0;
}

/* A blinker is also redrawn in every other frame. */

static int64_t blinker_is_dirty(void *context, tn_ref object, void *data, void *argument) {
    int64_t moved = 0;
    (void)context, (void)data;
    tn_send_super(object, blinker_class, is_dirty, argument, &moved);
    return moved || ((frame *)argument)->number % 2 == 0;
}

static int64_t blinker_update(void *context, tn_ref object, void *data, void *argument) {
    (void)context, (void)data;
    puts("  blink");
    return tn_send_super(object, blinker_class, update, argument, NULL);
}

/* A spark is redrawn until it burns out, and then removes itself. */

static int64_t spark_is_dirty(void *context, tn_ref object, void *data, void *argument) {
    (void)context, (void)object, (void)argument;
    return ((sprite *)data)->frames_left > 0;
}

static int64_t spark_update(void *context, tn_ref object, void *data, void *argument) {
    (void)context;
    /* The batch has the only reference, but keeps it until the pass ends. */
    if (--((sprite *)data)->frames_left == 0) tn_array_remove(((frame *)argument)->batch, object);
    return tn_send_super(object, spark_class, update, argument, NULL);
}

static void spark_destroy(void *data) {
    (void)data;
    puts("  a spark is freed");
}

static tn_class define(const char *name, tn_class parent, tn_destructor destroy, tn_method test,
                       tn_method action) {
    tn_class cls = tn_class_create(name, parent, destroy);
    tn_class_set_method(cls, is_dirty, test, NULL);
    tn_class_set_method(cls, update, action, NULL);
    return cls;
}

static void add(tn_ref batch, tn_class cls, int frames_left) {
    tn_ref child = tn_object_alloc(cls, sizeof(sprite));
    if (child == TN_NULL) exit(EXIT_FAILURE);
    *(sprite *)tn_object_data(child) = (sprite){.moved = true, .frames_left = frames_left};
    tn_array_append(batch, child);
    tn_release(child);
}

int main(void) {
    is_dirty = tn_selector_named("is_dirty");
    update = tn_selector_named("update");
    sprite_class = define("Sprite", 0, NULL, sprite_is_dirty, sprite_update);
    blinker_class = define("Blinker", sprite_class, NULL, blinker_is_dirty, blinker_update);
    spark_class = define("Spark", sprite_class, spark_destroy, spark_is_dirty, spark_update);

    frame now = {.batch = tn_array_create()};
    add(now.batch, sprite_class, 0);
    add(now.batch, spark_class, 1);
    add(now.batch, spark_class, 3);
    add(now.batch, blinker_class, 0);

    for (now.number = 1; now.number <= 4; now.number++) {
        printf("frame %d, with %d children\n", now.number, (int)tn_array_count(now.batch));
        tn_array_send_if(now.batch, is_dirty, update, &now);
    }
    printf("%d sprites were drawn\n", now.drawn);

    tn_release(now.batch);
    return now.drawn == 8 && tn_live_count() == 0 && tn_last_error() == TN_OK ? 0 : EXIT_FAILURE;
}
