#import "TNCallback.h"

@implementation TNTimer

@synthesize handle = _handle;
@synthesize userInfo = _userInfo;

- (instancetype)initWithQueue:(tn_ref)queue userInfo:(id)userInfo {
    if ((self = [super init])) {
        _queue = queue;
        _userInfo = TN_RETAIN(userInfo);
    }
    return self;
}

- (void)dealloc {
    TN_RELEASE(_userInfo);
    TN_SUPER_DEALLOC();
}

- (BOOL)startWithSpec:(const tn_timer_spec *)spec {
    _handle = tn_timer_start(_queue, spec);
    return _handle != 0;
}

// The queue, retained. `TN_NULL` once it or the timer has ended.
- (tn_ref)retainQueue {
    return __atomic_load_n(&_isInvalidated, __ATOMIC_ACQUIRE) ? TN_NULL : tn_try_retain(_queue);
}

- (BOOL)confirmCall {
    if (!__atomic_load_n(&_isInvalidated, __ATOMIC_ACQUIRE)) return YES;
    tn_timer_cancel(_queue, _handle);
    return NO;
}

- (BOOL)getRemaining:(uint64_t *)remaining {
    const tn_ref queue = [self retainQueue];
    const BOOL isPending = queue != TN_NULL && tn_timer_remaining(queue, _handle, remaining);
    tn_release(queue);
    return isPending;
}

- (BOOL)restartWithDelay:(NSTimeInterval)delay {
    const tn_ref queue = [self retainQueue];
    const BOOL lives = queue != TN_NULL && tn_timer_restart(queue, _handle, TNNanoseconds(delay));
    tn_release(queue);
    return lives;
}

- (BOOL)isValid {
    return [self getRemaining:NULL];
}

- (NSTimeInterval)timeRemaining {
    uint64_t remaining = 0;
    return TNSeconds([self getRemaining:&remaining] ? remaining : TN_NEVER);
}

- (BOOL)isPaused {
    const tn_ref queue = [self retainQueue];
    const BOOL isPaused = queue != TN_NULL && tn_timer_is_paused(queue, _handle);
    tn_release(queue);
    return isPaused;
}

// It goes by the latest wish, so that a post cannot undo what the owner has asked for since.
- (void)applyPause {
    const tn_ref queue = [self retainQueue];
    if (queue == TN_NULL) return;
    if (!tn_try_claim(queue))
        TNPostMessage(tn_timers_post, queue, self, _cmd, nil, NULL);
    else if (__atomic_load_n(&_wantsPause, __ATOMIC_ACQUIRE))
        tn_timer_pause(queue, _handle);
    else
        tn_timer_resume(queue, _handle);
    tn_release(queue);
}

- (void)setPaused:(BOOL)paused {
    __atomic_store_n(&_wantsPause, paused != NO, __ATOMIC_RELEASE);
    [self applyPause];
}

// A posted cancel may come too late, or be refused. The flag holds back every call meanwhile.
- (void)invalidate {
    const tn_ref queue = [self retainQueue];
    if (queue == TN_NULL) return;
    __atomic_store_n(&_isInvalidated, true, __ATOMIC_RELEASE);
    if (tn_try_claim(queue))
        tn_timer_cancel(queue, _handle);
    else
        tn_timers_post_cancel(queue, _handle);
    tn_release(queue);
}

@end
