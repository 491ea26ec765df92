// The sprite batch as Objective-C messages: over a C array, an NSArray and a TNArray.
#import <TenureKit.h>

#include "sprite.h"

@interface Sprite : NSObject {
@public
    sprite_state state;
}
- (BOOL)dirty;
- (void)update;
@end

@implementation Sprite
- (BOOL)dirty {
    return state.dirty != 0;
}
- (void)update {
    update_sprite(&state, 1);
}
@end

#define DEFINE_KIND(Name, size)                                                                    \
    @interface Name : Sprite                                                                       \
    @end                                                                                           \
    @implementation Name                                                                           \
    -(BOOL)dirty {                                                                                 \
        return state.dirty != 0;                                                                   \
    }                                                                                              \
    -(void)update {                                                                                \
        update_sprite(&state, size);                                                               \
    }                                                                                              \
    @end

DEFINE_KIND(Double, 2)
DEFINE_KIND(Triple, 3)
DEFINE_KIND(Quadruple, 4)

void *objc_sprite_new(size_t kind, sprite_state **state) {
    const Class kinds[] = {[Sprite class], [Double class], [Triple class], [Quadruple class]};
    Sprite *sprite = [kinds[kind] new];
    *state = &sprite->state;
    return sprite;
}

void objc_sprite_release(void *sprite) { [(Sprite *)sprite release]; }

void objc_sprites_update(void *const *sprites, size_t count) {
    for (size_t index = 0; index < count; index++) {
        Sprite *sprite = sprites[index];
        if ([sprite dirty]) [sprite update];
    }
}

objc_arrays objc_arrays_new(void *const *sprites, size_t count) {
    NSAutoreleasePool *pool = [NSAutoreleasePool new];
    NSArray *foundation = [[NSArray alloc] initWithObjects:(const id *)sprites count:count];
    const objc_arrays arrays = {foundation, [[TNArray alloc] initWithArray:foundation]};
    [pool drain];
    return arrays;
}

void objc_arrays_release(objc_arrays arrays) {
    [(id)arrays.foundation release];
    [(id)arrays.tenure release];
}

void objc_for_in(objc_arrays arrays) {
    for (Sprite *sprite in (NSArray *)arrays.foundation)
        if ([sprite dirty]) [sprite update];
}

void objc_in_order(objc_arrays arrays) {
    [(TNArray *)arrays.tenure makeObjectsPerformSelector:@selector(update)
                                              ifSelector:@selector(dirty)];
}

void objc_any_order(objc_arrays arrays) {
    [(TNArray *)arrays.tenure makeObjectsPerformSelectorInAnyOrder:@selector(update)
                                                        ifSelector:@selector(dirty)];
}

void objc_mark(objc_arrays arrays, void *sprite) { [(TNArray *)arrays.tenure markObject:sprite]; }

void objc_marked(objc_arrays arrays) {
    [(TNArray *)arrays.tenure makeMarkedObjectsPerformSelector:@selector(update)];
}
