// Shared by the implementation files. Not API.
#import "TenureKit.h"
#include <math.h>
#include <objc/runtime.h>

#if defined(__has_feature)
#if __has_feature(objc_arc)
#define TN_ARC 1
#endif
#endif

// TN_KEEP turns an object into a context that owns a reference, and TN_DROP gives that up.
// TN_POOLED keeps an object until the pool ends, which ARC would not do across an exception.
#if defined(TN_ARC)
#define TN_BRIDGE __bridge
#define TN_AUTORELEASING __autoreleasing
#define TN_RETAIN(object) (object)
#define TN_RELEASE(object) ((void)(object))
#define TN_AUTORELEASE(object) (object)
#define TN_KEEP(object) ((__bridge_retained void *)(object))
#define TN_DROP(context) ((void)(__bridge_transfer id)(context))
#define TN_SUPER_DEALLOC() ((void)0)
#else
#define TN_BRIDGE
#define TN_AUTORELEASING
#define TN_RETAIN(object) [(object) retain]
#define TN_RELEASE(object) [(object) release]
#define TN_AUTORELEASE(object) [(object) autorelease]
#define TN_KEEP(object) ((void *)[(object) retain])
#define TN_DROP(context) [(id)(context) release]
#define TN_SUPER_DEALLOC() [super dealloc]
#endif
#define TN_POOLED(object) TN_AUTORELEASE(TN_RETAIN(object))

// GCC's runtime has neither weak references nor associated objects.
#if !defined(__GNU_LIBOBJC__) || defined(TN_ARC)
#define TN_HAS_WEAK 1
#endif

#define TN_PRIVATE __attribute__((visibility("hidden")))

/// Fills in `error`, which may be NULL, and returns NO.
TN_PRIVATE BOOL TNFail(NSError **error, tn_status status, NSString *reason);

/// Whether `status` is `TN_OK`. If not, it fills in `error`.
TN_PRIVATE BOOL TNCheck(tn_status status, NSError **error);

/// Calls `function` in an autorelease pool, and lets no exception out: it goes to this thread's
/// advance of `source` if there is one, or else to the handler.
TN_PRIVATE void TNGuard(tn_ref source, void (*function)(void *context), void *context);

/// A method's call that is running callbacks on this thread, and will raise their first exception.
/// They form a list that any may leave, since fibers end their calls in any order.
typedef struct TNAdvance {
    tn_ref source;
    void *exception;
    struct TNAdvance *older;
    struct TNAdvance **referrer;
} TNAdvance;

TN_PRIVATE void TNBeginAdvance(TNAdvance *advance, tn_ref source);
TN_PRIVATE void TNEndAdvanceAndRaise(TNAdvance *advance);

/// A handle that dies when `target` is deallocated, borrowed. `TN_NULL` if it cannot be made.
TN_PRIVATE tn_ref TNWatchTarget(id target, NSError **error);

/// The same handle if there is one already, or else `TN_NULL`.
TN_PRIVATE tn_ref TNFindWatch(id target);

static inline uint64_t TNNanoseconds(NSTimeInterval seconds) {
    if (!(seconds > 0)) return 0;
    const double rounded = seconds * 1e9 + 0.5;
    return rounded >= (double)TN_NEVER ? TN_NEVER : (uint64_t)rounded;
}

static inline NSTimeInterval TNSeconds(uint64_t nanoseconds) {
    return nanoseconds == TN_NEVER ? (double)INFINITY : (double)nanoseconds / 1e9;
}

@interface TNObject ()
/// Takes over the caller's reference. Nil for `TN_NULL`.
- (instancetype)initWithOwnedHandle:(tn_ref)handle;
@end

@interface TNTimer ()
- (instancetype)initWithQueue:(tn_ref)queue userInfo:(id)userInfo;
- (BOOL)startWithSpec:(const tn_timer_spec *)spec;
@end
