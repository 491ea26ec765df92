#import "TNContainer.h"

TN_ASSUME_NONNULL_BEGIN

/// An array of any objects. The methods that `NSMutableArray` has too do what its do.
/// A copy is another `TNArray` of the same objects, with no marks.
@interface TNArray : TNContainer <NSCopying>

+ (instancetype TN_NULLABLE)array;
+ (instancetype TN_NULLABLE)arrayWithCapacity:(NSUInteger)capacity;
+ (instancetype TN_NULLABLE)arrayWithArray:(NSArray *)array;
- (instancetype TN_NULLABLE)init;
- (instancetype TN_NULLABLE)initWithCapacity:(NSUInteger)capacity;
- (instancetype TN_NULLABLE)initWithArray:(NSArray *)array;

@property(nonatomic, readonly) id TN_NULLABLE firstObject;
@property(nonatomic, readonly) id TN_NULLABLE lastObject;

/// A copy of the elements, for code that wants one of Foundation's arrays.
@property(nonatomic, readonly) NSArray *allObjects;

- (id)objectAtIndex:(NSUInteger)index;
- (id)objectAtIndexedSubscript:(NSUInteger)index;

/// These ask each element `isEqual:`. The identical forms use an index, and so are much faster.
- (BOOL)containsObject:(id)object;
- (NSUInteger)indexOfObject:(id)object;
- (NSUInteger)indexOfObjectIdenticalTo:(id)object;

- (void)addObject:(id)object;
- (void)addObjectsFromArray:(NSArray *)array;
- (void)insertObject:(id)object atIndex:(NSUInteger)index;
- (void)replaceObjectAtIndex:(NSUInteger)index withObject:(id)object;
- (void)setObject:(id)object atIndexedSubscript:(NSUInteger)index;
- (void)exchangeObjectAtIndex:(NSUInteger)first withObjectAtIndex:(NSUInteger)second;

- (void)removeObject:(id)object;
- (void)removeObjectIdenticalTo:(id)object;
- (void)removeObjectAtIndex:(NSUInteger)index;
- (void)removeLastObject;
- (void)removeAllObjects;

/// Marks the first element that is identical to `object` for the next marked pass. NO if there is
/// none. A mark moves with its element, and marking twice is marking once.
- (BOOL)markObject:(id)object;
- (void)markObjectAtIndex:(NSUInteger)index;

@end

/// Each of these is a pass, so whatever it calls may edit or release the array.
///
/// A pass looks each method up once for each class, and every element gets that of the class which
/// it has at its turn. If methods raise, the other elements still have their turns, and then the
/// first exception is raised again.
@interface TNArray (Passes)

- (void)makeObjectsPerformSelector:(SEL)action;
- (void)makeObjectsPerformSelector:(SEL)action withObject:(id TN_NULLABLE)argument;

/// Sends `action` to each element that answers YES to `test`, which returns a `BOOL`.
- (void)makeObjectsPerformSelector:(SEL)action ifSelector:(SEL)test;

/// The same, class by class, so that the processor predicts the calls. With no `test`, all get
/// `action`. The array's own order does not change.
- (void)makeObjectsPerformSelectorInAnyOrder:(SEL)action ifSelector:(SEL TN_NULLABLE)test;

/// Only for the marked elements, in order. Each mark is cleared just before its message.
- (void)makeMarkedObjectsPerformSelector:(SEL)action;

/// The sorts are stable. After an exception they compare no more, and leave some order.
- (void)sortUsingSelector:(SEL)comparator;
- (void)sortUsingFunction:(NSInteger (*)(id, id, void *TN_NULLABLE))compare
                  context:(void *TN_NULLABLE)context;

#if defined(__BLOCKS__)
- (void)sortUsingComparator:(NSComparisonResult (^)(id first, id second))comparator;

/// `turn` counts the visits, so it is the index unless the block edits the array. As in a
/// `for ... in`, an exception ends the pass.
- (void)enumerateObjectsUsingBlock:(void (^)(id object, NSUInteger turn, BOOL *stop))block;
#endif

@end

TN_ASSUME_NONNULL_END
