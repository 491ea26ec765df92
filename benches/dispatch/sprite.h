/* The sprite that every contender updates, and the Objective-C contenders. */
#ifndef TENURE_BENCHES_SPRITE_H
#define TENURE_BENCHES_SPRITE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* With the pointer to its class in front, it takes 200 bytes. */
typedef struct sprite_state {
    uint32_t dirty;
    uint32_t updates;
    float x, y, scale;
    float quad[8];
    char rest[140];
} sprite_state;

static inline void update_sprite(sprite_state *sprite, float size) {
    for (int corner = 0; corner < 4; corner++) {
        sprite->quad[2 * corner] = sprite->x + (corner & 1) * size * sprite->scale;
        sprite->quad[2 * corner + 1] = sprite->y + (corner >> 1) * size * sprite->scale;
    }
    sprite->dirty = 0;
    sprite->updates++;
}

/* There are four kinds, counted from 0. */
void *objc_sprite_new(size_t kind, sprite_state **state);
void objc_sprite_release(void *sprite);
void objc_sprites_update(void *const *sprites, size_t count);

/* An NSArray and a TNArray of the same sprites. */
typedef struct objc_arrays {
    void *foundation, *tenure;
} objc_arrays;

objc_arrays objc_arrays_new(void *const *sprites, size_t count);
void objc_arrays_release(objc_arrays arrays);
void objc_for_in(objc_arrays arrays);
void objc_in_order(objc_arrays arrays);
void objc_any_order(objc_arrays arrays);
void objc_mark(objc_arrays arrays, void *sprite);
void objc_marked(objc_arrays arrays);

#ifdef __cplusplus
}
#endif

#endif
