#import "TNPrivate.h"

typedef tn_status (*Store)(tn_ref array, size_t index, tn_ref element);

static tn_status appendElement(tn_ref array, size_t index, tn_ref element) {
    (void)index;
    return tn_array_append(array, element);
}

static void storeObject(Store store, tn_ref array, NSUInteger index, id object) {
    TNRequireArgument(object != nil, @"object");
    tn_ref element;
    TNRequire(TNRetainHandleForValue(object, &element));
    const tn_status status = store(array, index, element);
    tn_release(element);
    TNRequire(status);
}

static void requireIndex(tn_ref array, NSUInteger index, NSUInteger beyondCount) {
    const NSUInteger count = tn_array_count(array);
    if (index < count + beyondCount) return;
    if (!tn_try_claim(array)) TNRequire(TN_ERROR_WRONG_THREAD);
    [NSException raise:NSRangeException
                format:@"The index %lu is out of range for a TNArray of %lu", (unsigned long)index,
                       (unsigned long)count];
}

static id objectAt(tn_ref array, NSUInteger index) {
    return (TN_BRIDGE id)tn_object_data(tn_array_get(array, index));
}

// The bound is checked each time, because -isEqual: may edit the array.
static BOOL isEqualAt(tn_ref array, NSUInteger index, id object) {
    if (index >= tn_array_count(array)) return NO;
    id element = objectAt(array, index);
    return element == object || [object isEqual:element];
}

@implementation TNArray

+ (instancetype)array {
    return TN_AUTORELEASE([[self alloc] init]);
}

+ (instancetype)arrayWithCapacity:(NSUInteger)capacity {
    return TN_AUTORELEASE([[self alloc] initWithCapacity:capacity]);
}

+ (instancetype)arrayWithArray:(NSArray *)array {
    return TN_AUTORELEASE([[self alloc] initWithArray:array]);
}

- (instancetype)init {
    return [self initWithOwnedHandle:tn_array_create()];
}

// As in Foundation, the capacity is only a hint.
- (instancetype)initWithCapacity:(NSUInteger)capacity {
    if ((self = [self init])) tn_array_reserve(_handle, capacity);
    return self;
}

- (instancetype)initWithArray:(NSArray *)array {
    if ((self = [self init])) [self addObjectsFromArray:array];
    return self;
}

- (id)copyWithZone:(NSZone *)zone {
    TNArray *copy = [[[self class] allocWithZone:zone] init];
    for (id object in self) [copy addObject:object];
    return copy;
}

- (NSUInteger)count {
    return tn_array_count(_handle);
}

- (id)firstObject {
    return [self count] == 0 ? nil : objectAt(_handle, 0);
}

- (id)lastObject {
    const NSUInteger count = [self count];
    return count == 0 ? nil : objectAt(_handle, count - 1);
}

- (NSArray *)allObjects {
    NSMutableArray *objects = [NSMutableArray arrayWithCapacity:[self count]];
    for (id object in self) [objects addObject:object];
    return objects;
}

- (NSString *)description {
    return [[self allObjects] description];
}

- (id)objectAtIndex:(NSUInteger)index {
    requireIndex(_handle, index, 0);
    return objectAt(_handle, index);
}

- (id)objectAtIndexedSubscript:(NSUInteger)index {
    return [self objectAtIndex:index];
}

- (BOOL)containsObject:(id)object {
    return [self indexOfObject:object] != NSNotFound;
}

- (NSUInteger)indexOfObject:(id)object {
    NSUInteger index;
    for (index = 0; index < tn_array_count(_handle); index++)
        if (isEqualAt(_handle, index, object)) return index;
    return NSNotFound;
}

- (NSUInteger)indexOfObjectIdenticalTo:(id)object {
    size_t index = 0;
    return tn_array_index_of(_handle, TNFindHandleForValue(object), &index) ? index : NSNotFound;
}

- (void)addObject:(id)object {
    storeObject(appendElement, _handle, 0, object);
}

- (void)addObjectsFromArray:(NSArray *)array {
    for (id object in array) [self addObject:object];
}

- (void)insertObject:(id)object atIndex:(NSUInteger)index {
    requireIndex(_handle, index, 1);
    storeObject(tn_array_insert, _handle, index, object);
}

- (void)replaceObjectAtIndex:(NSUInteger)index withObject:(id)object {
    requireIndex(_handle, index, 0);
    storeObject(tn_array_set, _handle, index, object);
}

- (void)setObject:(id)object atIndexedSubscript:(NSUInteger)index {
    if (index == [self count])
        [self addObject:object];
    else
        [self replaceObjectAtIndex:index withObject:object];
}

- (void)exchangeObjectAtIndex:(NSUInteger)first withObjectAtIndex:(NSUInteger)second {
    requireIndex(_handle, first, 0);
    requireIndex(_handle, second, 0);
    TNRequire(tn_array_swap(_handle, first, second));
}

// Removals are made during a pass, which closes all their gaps in one step and keeps `object`
// alive.
- (void)removeObject:(id)object {
    const tn_ref array = _handle;
    const tn_pass pass = [self beginPass];
    @try {
        NSUInteger index = tn_array_count(array);
        while (index-- > 0)
            if (isEqualAt(array, index, object)) tn_array_remove_at(array, index);
    } @finally {
        tn_pass_end(array, pass);
    }
}

- (void)removeObjectIdenticalTo:(id)object {
    const tn_ref array = _handle, element = TNFindHandleForValue(object);
    const tn_pass pass = [self beginPass];
    while (tn_array_remove(array, element)) continue;
    tn_pass_end(array, pass);
}

- (void)removeObjectAtIndex:(NSUInteger)index {
    requireIndex(_handle, index, 0);
    TNRequire(tn_array_remove_at(_handle, index));
}

- (void)removeLastObject {
    const NSUInteger count = [self count];
    if (count > 0) [self removeObjectAtIndex:count - 1];
}

- (void)removeAllObjects {
    const tn_ref array = _handle;
    const tn_pass pass = [self beginPass];
    tn_array_clear(array);
    tn_array_reserve(array, 0);
    tn_pass_end(array, pass);
}

- (BOOL)markObject:(id)object {
    return tn_array_mark(_handle, TNFindHandleForValue(object));
}

- (void)markObjectAtIndex:(NSUInteger)index {
    requireIndex(_handle, index, 0);
    TNRequire(tn_array_mark_at(_handle, index));
}

@end
