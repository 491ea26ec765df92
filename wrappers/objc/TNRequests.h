// Lets any thread stop a target's timers and updates. Not API.
#import "TNCallback.h"

/// The target is only an address, since its -dealloc may be what asks.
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
