// Advances a queue from a run loop. Not API.
#import "TNPrivate.h"

@interface TNRunLoopSource : NSObject {
@private
    tn_ref _queue;
    NSThread *_thread;
    NSRunLoop *_runLoop;
    NSArray *_modes;
    NSTimer *_alarm;
    uint64_t _alarmDeadline;
    struct TNRunningTimer *_running;
    BOOL _refusesNesting;
    bool _isStopped;
    bool _isWakePending;
}

/// For the current thread's run loop. It does not retain `queue`.
- (instancetype)initWithQueue:(tn_ref)queue modes:(NSArray *)modes;

/// Becomes the queue's wake-up callback, which retains the receiver.
- (tn_status)start;

/// Leaves the run loop. From any thread; no advance begins after it.
- (void)stop;

@end
