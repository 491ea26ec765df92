#import "TNDefines.h"

TN_ASSUME_NONNULL_BEGIN

/// A timer that a `TNTimerQueue` has scheduled. It runs whether or not you keep it, and does not
/// keep its queue alive. Once either has ended, messages to it do nothing.
@interface TNTimer : NSObject {
@private
    tn_ref _queue;
    tn_timer _handle;
    id _userInfo;
    bool _isInvalidated;
    bool _wantsPause;
}

/// The name for the C API.
@property(nonatomic, readonly) tn_timer handle;

@property(nonatomic, readonly) id TN_NULLABLE userInfo;

/// Whether a call is pending.
@property(nonatomic, readonly, getter=isValid) BOOL valid;

/// A paused timer keeps the time that it had left. Any thread may set this: from another than the
/// queue's, it takes effect at the start of the next advance.
@property(nonatomic, assign, getter=isPaused) BOOL paused;

/// The time to the next call, or `INFINITY` if there is none.
@property(nonatomic, readonly) NSTimeInterval timeRemaining;

/// Moves the next call to `delay` from the queue's clock. NO if the timer has ended.
- (BOOL)restartWithDelay:(NSTimeInterval)delay;

/// From any thread: ends the timer, even if it is due in the advance that is running. A call that
/// another thread has already begun goes on.
- (void)invalidate;

@end

TN_ASSUME_NONNULL_END
