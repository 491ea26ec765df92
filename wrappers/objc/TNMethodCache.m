#import "TNMethodCache.h"
#include <stdlib.h>
#include <string.h>

void TNOpenMethodCache(TNMethodCache *cache, SEL test, SEL action) {
    memset(cache, 0, sizeof *cache);
    cache->test = test;
    cache->action = action;
    cache->slots = cache->small;
    cache->mask = TNSmallCacheSize - 1;
}

void TNCloseMethodCache(TNMethodCache *cache) {
    if (cache->slots != cache->small) free(cache->slots);
}

// The class's slot, or else the empty one where it would go.
static TNMethods *slotForClass(const TNMethodCache *cache, Class owner) {
    size_t index = TNFirstSlotForClass(cache, owner);
    while (cache->slots[index].owner && cache->slots[index].owner != owner)
        index = (index + 1) & cache->mask;
    return &cache->slots[index];
}

static BOOL makeRoomInCache(TNMethodCache *cache) {
    TNMethods *const old = cache->slots;
    const size_t size = cache->mask + 1;
    if (2 * (cache->count + 1) <= size) return YES;
    TNMethods *const larger = calloc(2 * size, sizeof *larger);
    if (!larger) return NO;
    cache->slots = larger;
    cache->mask = 2 * size - 1;
    size_t index;
    for (index = 0; index < size; index++)
        if (old[index].owner) *slotForClass(cache, old[index].owner) = old[index];
    if (old != cache->small) free(old);
    return YES;
}

// For a class with no such method. Forwarding depends on the receiver, so it cannot be kept.
static BOOL sendTest(id object, SEL selector) {
    return ((TNTest)TN_SENDER(object, selector))(object, selector);
}

static void sendAction(id object, SEL selector, id argument) {
    ((TNAction)TN_SENDER(object, selector))(object, selector, argument);
}

typedef void (*AnyFunction)(void);

static AnyFunction methodOrElse(Class owner, SEL selector, AnyFunction sender) {
    if (!selector || !class_respondsToSelector(owner, selector)) return sender;
    return (AnyFunction)class_getMethodImplementation(owner, selector);
}

const TNMethods *TNResolveMethods(TNMethodCache *cache, Class owner) {
    TNMethods *slot = slotForClass(cache, owner);
    if (slot->owner) return slot;
    const TNMethods methods = {
        owner, (TNTest)methodOrElse(owner, cache->test, (AnyFunction)sendTest),
        (TNAction)methodOrElse(owner, cache->action, (AnyFunction)sendAction)};
    slot = &cache->spare;
    if (makeRoomInCache(cache)) {
        slot = slotForClass(cache, owner);
        cache->count++;
    }
    *slot = methods;
    return slot;
}
