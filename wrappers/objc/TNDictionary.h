#import "TNContainer.h"

TN_ASSUME_NONNULL_BEGIN

/// A dictionary of any objects that keeps its keys in the order of insertion. The methods do what
/// `NSMutableDictionary`'s do: keys are copied, and compared by `hash` and `isEqual:`.
/// `for ... in` gives the keys. To a running pass, a new value for a key is a removal and an
/// addition.
@interface TNDictionary : TNContainer <NSCopying> {
@private
    NSMutableSet *_keys;
}

+ (instancetype TN_NULLABLE)dictionary;
+ (instancetype TN_NULLABLE)dictionaryWithDictionary:(NSDictionary *)dictionary;
- (instancetype TN_NULLABLE)init;
- (instancetype TN_NULLABLE)initWithDictionary:(NSDictionary *)dictionary;

@property(nonatomic, readonly) NSArray *allKeys;
@property(nonatomic, readonly) NSArray *allValues;

- (id TN_NULLABLE)objectForKey:(id)key;
- (id TN_NULLABLE)objectForKeyedSubscript:(id)key;

- (void)setObject:(id)object forKey:(id<NSCopying>)key;
/// Nil removes the key.
- (void)setObject:(id TN_NULLABLE)object forKeyedSubscript:(id<NSCopying>)key;
- (void)addEntriesFromDictionary:(NSDictionary *)dictionary;

- (void)removeObjectForKey:(id)key;
- (void)removeAllObjects;

#if defined(__BLOCKS__)
/// A pass. As in a `for ... in`, an exception ends it.
- (void)enumerateKeysAndObjectsUsingBlock:(void (^)(id key, id object, BOOL *stop))block;
#endif

@end

TN_ASSUME_NONNULL_END
