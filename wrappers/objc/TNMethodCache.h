// The methods that each class has for a test and an action, for the length of one pass. Not API.
#import "TNPrivate.h"

typedef BOOL (*TNTest)(id object, SEL selector);
typedef void (*TNAction)(id object, SEL selector, id argument);

typedef struct {
    Class owner;
    TNTest test;
    TNAction action;
} TNMethods;

enum { TNSmallCacheSize = 32 };

/// A hash table that is probed linearly, and is at most half full.
typedef struct {
    SEL test, action;
    TNMethods *slots;
    size_t mask, count;
    TNMethods small[TNSmallCacheSize];
    /// The answer for a class that there was no memory to keep.
    TNMethods spare;
} TNMethodCache;

/// `test` may be NULL. The cache must not move until it is closed.
TN_PRIVATE void TNOpenMethodCache(TNMethodCache *cache, SEL test, SEL action);
TN_PRIVATE void TNCloseMethodCache(TNMethodCache *cache);

/// Good until the next look-up. It may run `+initialize` or `+resolveInstanceMethod:`, and raise.
TN_PRIVATE const TNMethods *TNResolveMethods(TNMethodCache *cache, Class owner);

static inline size_t TNFirstSlotForClass(const TNMethodCache *cache, Class owner) {
    return (size_t)((uint64_t)(uintptr_t)owner * 0x9e3779b97f4a7c15 >> 32) & cache->mask;
}

/// Asks the runtime for the class, which knows tagged pointers and sees through `-class`.
static inline const TNMethods *TNMethodsOf(TNMethodCache *cache, TN_UNRETAINED id object) {
    Class owner = object_getClass(object);
    const TNMethods *first = &cache->slots[TNFirstSlotForClass(cache, owner)];
    return __builtin_expect(first->owner == owner, 1) ? first : TNResolveMethods(cache, owner);
}
