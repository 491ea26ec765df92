/* Three frames of a game: counting by hand, an autoreleasing factory, and a forgotten retain that
 * is reported and survived. */
#include <stdio.h>
#include <tenure.h>

typedef struct {
    const char *name;
} Sprite;

static tn_class sprite_class;
static int errors;

static void destroy_sprite(void *data) { printf("  %s is destroyed\n", ((Sprite *)data)->name); }

static void show_error(void *context, tn_status status, const char *message) {
    (void)context;
    printf("  %s: %s\n", tn_status_name(status), message);
    errors++;
}

/* The caller owns the result, and must release it. */
static tn_ref sprite_new(const char *name) {
    tn_ref sprite = tn_object_alloc(sprite_class, sizeof(Sprite));
    Sprite *data = tn_object_data(sprite);
    if (data) data->name = name;
    return sprite;
}

/* The result lasts until the end of the frame, unless the caller retains it. */
static tn_ref sprite_create(const char *name) { return tn_autorelease(sprite_new(name)); }

static void draw(tn_ref sprite) {
    const Sprite *data = tn_object_data(sprite);
    if (data) printf("  draw %s (count %u)\n", data->name, (unsigned)tn_retain_count(sprite));
}

int main(void) {
    tn_set_error_handler(show_error, NULL);
    sprite_class = tn_class_create("Sprite", 0, destroy_sprite);

    puts("frame 1");
    tn_ref hero = sprite_new("hero");
    tn_ref sword = tn_retain(sprite_create("sword"));
    tn_ref shield = sprite_create("shield"); /* the bug: kept, but not retained */
    draw(hero);
    draw(sword);
    draw(shield);
    draw(sprite_create("spark"));
    tn_pool_drain();

    puts("frame 2");
    draw(hero);
    draw(sword);
    draw(shield); /* with a raw pointer, this would read freed memory */
    tn_pool_drain();

    puts("frame 3");
    tn_release(sword);
    tn_release(hero);
    tn_pool_drain();

    printf("%d error reported, %u objects left\n", errors, (unsigned)tn_live_count());
    return errors == 1 && tn_live_count() == 0 ? 0 : 1;
}
