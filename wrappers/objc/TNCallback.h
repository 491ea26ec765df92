// A message or a block as the context of a timer, an update or a post, and the posts by which
// other threads stop those. Not API.
#import "TNPrivate.h"

/// What a callback is called with.
typedef enum { TNArgumentNone, TNArgumentObject, TNArgumentDelta } TNArgument;

typedef tn_status (*TNPostFunction)(tn_ref, tn_post_fn, void *, tn_destructor);

@interface TNCallback : NSObject {
@private
    tn_ref _source;
    TNArgument _argument;
    id _object;
    NSTimeInterval _delta;
    void *_block;
    SEL _selector;
    BOOL _hasTarget;
    id _keptTarget;
#if defined(TN_ARC)
    __weak id _target;
#else
    id _target;
#endif
}

/// A message that does not retain its target. `source` is the queue or scheduler that will send it.
+ (TNCallback *)callbackForSource:(tn_ref)source
                           target:(id)target
                         selector:(SEL)selector
                         argument:(TNArgument)argument
                            error:(NSError **)error;

#if defined(__BLOCKS__)
+ (TNCallback *)callbackForSource:(tn_ref)source
                            block:(const void *)block
                         argument:(TNArgument)argument
                            error:(NSError **)error;
#endif

/// The argument for `TNArgumentObject`.
- (void)setObject:(id)object;

/// Gives a block a target too, which is retained during each call and not otherwise.
- (void)setTarget:(id)target;

/// Takes the status of a call whose context was `TN_KEEP(callback)`. After a failure that
/// reference is dropped here.
- (BOOL)finishHandOver:(tn_status)status error:(NSError **)error;

@end

TN_PRIVATE void TNCallbackFireTimer(void *context, const tn_timer_event *event);
TN_PRIVATE void TNCallbackFireFrame(void *context, double delta);
TN_PRIVATE void TNCallbackCleanUp(void *context);

TN_PRIVATE BOOL TNPostMessage(TNPostFunction post, tn_ref source, id target, SEL selector,
                              id object, NSError **error);

#if defined(__BLOCKS__)
TN_PRIVATE BOOL TNPostBlock(TNPostFunction post, tn_ref source, void (^block)(void),
                            NSError **error);
#endif

/// What a change is about. The target is only an address, since its -dealloc may be what asks.
typedef struct {
    tn_ref source;
    const void *target;
    tn_ref watch;
    const char *key;
    size_t keySize;
} TNSubject;

typedef size_t (*TNChange)(const TNSubject *subject);

/// The changes that other threads have asked of one queue or scheduler. A post has them made, and
/// so does any earlier call of the owner's, which therefore never overtakes one.
@interface TNRequests : NSObject {
@private
    tn_ref _source;
    TNPostFunction _post;
    NSMutableArray *_waiting;
    bool _hasWaiting;
}

/// It does not retain `source`.
- (instancetype)initWithSource:(tn_ref)source post:(TNPostFunction)post;

/// On the owner's thread, makes the change and returns its result. Any other gets 0.
- (size_t)change:(TNChange)change target:(TN_UNRETAINED id)target key:(NSString *)key;

/// Makes the changes that wait, if this is the owner's thread, and returns the source.
- (tn_ref)servedSource;

@end
