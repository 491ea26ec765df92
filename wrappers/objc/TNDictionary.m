// Only Foundation can tell whether two keys are equal, so a set picks one copy to stand for each,
// and that copy's address is its key in the library. The value there owns the key as well as the
// object, so that a pass keeps both.
#import "TNPrivate.h"

typedef struct {
    void *key, *object;
} Pair;

static tn_class pairClass;

static void dropPairMember(void *member) { TN_DROP(member); }

static void destroyPair(void *data) {
    const Pair *pair = data;
    TNGuard(TN_NULL, dropPairMember, pair->object);
    TNGuard(TN_NULL, dropPairMember, pair->key);
}

static const char *namePair(void *data) {
    return object_getClassName((TN_BRIDGE id)((const Pair *)data)->object);
}

static const Pair *pairOf(tn_ref handle) { return tn_object_data(handle); }

static uint64_t numberOfKey(id key) { return (uintptr_t)(TN_BRIDGE void *)key; }

@implementation TNDictionary

+ (void)initialize {
    if (self != [TNDictionary class]) return;
    pairClass = tn_class_create("TNDictionary entry", 0, destroyPair);
    tn_class_set_namer(pairClass, namePair);
}

+ (instancetype)dictionary {
    return TN_AUTORELEASE([[self alloc] init]);
}

+ (instancetype)dictionaryWithDictionary:(NSDictionary *)dictionary {
    return TN_AUTORELEASE([[self alloc] initWithDictionary:dictionary]);
}

- (instancetype)init {
    return [self initWithOwnedHandle:tn_dictionary_create()];
}

- (instancetype)initWithDictionary:(NSDictionary *)dictionary {
    if ((self = [self init])) [self addEntriesFromDictionary:dictionary];
    return self;
}

- (void)dealloc {
    TN_RELEASE(_keys);
    TN_SUPER_DEALLOC();
}

- (id)copyWithZone:(NSZone *)zone {
    TNDictionary *copy = [[[self class] allocWithZone:zone] init];
    for (id key in self) [copy setObject:[self objectForKey:key] forKey:key];
    return copy;
}

- (NSUInteger)count {
    return tn_dictionary_count(_handle);
}

- (id)loopValueForElement:(tn_ref)element {
    return (TN_BRIDGE id)pairOf(element)->key;
}

- (NSArray *)allKeys {
    NSMutableArray *keys = [NSMutableArray arrayWithCapacity:[self count]];
    for (id key in self) [keys addObject:key];
    return keys;
}

- (NSArray *)allValues {
    NSMutableArray *values = [NSMutableArray arrayWithCapacity:[self count]];
    for (id key in self) [values addObject:[self objectForKey:key]];
    return values;
}

- (NSString *)description {
    return [[NSDictionary dictionaryWithObjects:[self allValues]
                                        forKeys:[self allKeys]] description];
}

// The library cannot see the set, so it cannot keep other threads out of it.
- (tn_ref)pairForKey:(id)key {
    if (!tn_try_claim(_handle)) TNRequire(TN_ERROR_WRONG_THREAD);
    id known = key ? [_keys member:key] : nil;
    return known ? tn_dictionary_get_int(_handle, numberOfKey(known)) : TN_NULL;
}

- (id)objectForKey:(id)key {
    const tn_ref pair = [self pairForKey:key];
    return pair == TN_NULL ? nil : (TN_BRIDGE id)pairOf(pair)->object;
}

- (id)objectForKeyedSubscript:(id)key {
    return [self objectForKey:key];
}

// If that replaces an object, its -dealloc may edit or release the receiver.
- (tn_status)storeObject:(id)object forCopiedKey:(id)key {
    const tn_ref handle = tn_object_alloc(pairClass, sizeof(Pair));
    if (handle == TN_NULL) return tn_last_error();
    *(Pair *)tn_object_data(handle) = (Pair){TN_KEEP(key), TN_KEEP(object)};
    const tn_status status = tn_dictionary_set_int(_handle, numberOfKey(key), handle);
    tn_release(handle);
    return status;
}

- (void)setObject:(id)object forKey:(id<NSCopying>)key {
    TNRequireArgument(object != nil, @"object");
    TNRequireArgument(key != nil, @"key");
    const tn_ref old = [self pairForKey:key];
    if (old != TN_NULL) {
        if ((TN_BRIDGE id)pairOf(old)->object != object)
            TNRequire([self storeObject:object forCopiedKey:(TN_BRIDGE id)pairOf(old)->key]);
        return;
    }
    if (!_keys) _keys = [[NSMutableSet alloc] init];
    id copy = [key copyWithZone:NULL];
    [_keys addObject:copy];
    const tn_status status = [self storeObject:object forCopiedKey:copy];
    if (status != TN_OK) [_keys removeObject:copy];
    TN_RELEASE(copy);
    TNRequire(status);
}

- (void)setObject:(id)object forKeyedSubscript:(id<NSCopying>)key {
    if (object)
        [self setObject:object forKey:key];
    else
        [self removeObjectForKey:key];
}

- (void)addEntriesFromDictionary:(NSDictionary *)dictionary {
    for (id key in dictionary) [self setObject:[dictionary objectForKey:key] forKey:key];
}

// A set keeps the memory of its peak, so an empty one is not kept.
- (void)dropKeys {
    NSMutableSet *keys = _keys;
    _keys = nil;
    TN_RELEASE(keys);
}

- (void)removeObjectForKey:(id)key {
    TNRequireArgument(key != nil, @"key");
    const tn_ref pair = [self pairForKey:key];
    if (pair == TN_NULL) return;
    TN_UNRETAINED id known = (TN_BRIDGE id)pairOf(pair)->key;
    [_keys removeObject:known];
    if ([_keys count] == 0) [self dropKeys];
    tn_dictionary_remove_int(_handle, numberOfKey(known));
}

- (void)removeAllObjects {
    if (!tn_try_claim(_handle)) TNRequire(TN_ERROR_WRONG_THREAD);
    [self dropKeys];
    TNRequire(tn_dictionary_clear(_handle));
}

#if defined(__BLOCKS__)
- (void)enumerateKeysAndObjectsUsingBlock:(void (^)(id, id, BOOL *))block {
    TNRequireArgument(block != NULL, @"block");
    const tn_ref dictionary = _handle;
    const tn_pass pass = [self beginPass];
    @try {
        BOOL stop = NO;
        tn_ref pair;
        while (!stop && (pair = tn_pass_next(dictionary, pass, NULL)))
            block((TN_BRIDGE id)pairOf(pair)->key, (TN_BRIDGE id)pairOf(pair)->object, &stop);
    } @finally {
        tn_pass_end(dictionary, pass);
    }
}
#endif

@end
