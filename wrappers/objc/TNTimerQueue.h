#import "TNObject.h"
#import "TNTimer.h"

TN_ASSUME_NONNULL_BEGIN

/// A timer queue. It belongs to the thread that made it; other threads may post, and stop things.
/// A negative or NaN time counts as 0, and a huge one is never due.
@interface TNTimerQueue : TNObject {
@private
    void *_runLoopSource;
    id _requests;
}

/// A queue whose clock is the system's monotonic one, for a run loop.
- (instancetype TN_NULLABLE)init;

/// A queue whose clock moves only when you advance it.
- (instancetype TN_NULLABLE)initWithTime:(NSTimeInterval)time;

/// The time from which a delay would count.
@property(nonatomic, readonly) NSTimeInterval currentTime;

/// The time of the next call, or `INFINITY`.
@property(nonatomic, readonly) NSTimeInterval nextFireTime;

/// The number of timers with a call pending.
@property(nonatomic, readonly) NSUInteger timerCount;

/// The method takes the `TNTimer` or nothing, and is looked up at each call. `target` is retained
/// only during a call, and its deallocation ends the timer.
- (TNTimer *TN_NULLABLE)scheduleTimerWithTimeInterval:(NSTimeInterval)interval
                                               target:(id)target
                                             selector:(SEL)selector
                                             userInfo:(id TN_NULLABLE)userInfo
                                              repeats:(BOOL)repeats
                                                error:(NSError **)error;

/// Ends the target's timers, and returns how many had a call pending. From another thread it
/// returns 0, and they end before the next advance.
- (NSUInteger)invalidateTimersForTarget:(id)target;

/// From any thread: has the next advance send the message. Both objects are retained until then.
- (BOOL)postSelector:(SEL)selector
              target:(id)target
              object:(id TN_NULLABLE)object
               error:(NSError **)error;

#if defined(__BLOCKS__)
- (TNTimer *TN_NULLABLE)scheduleTimerWithTimeInterval:(NSTimeInterval)interval
                                              repeats:(BOOL)repeats
                                                error:(NSError **)error
                                           usingBlock:(void (^)(TNTimer *timer))block;

/// From any thread: has the next advance call `block`.
- (BOOL)postBlock:(void (^)(void))block error:(NSError **)error;
#endif

/// Moves the clock and returns the number of timer calls. If callbacks raise, the rest still run,
/// and then the first exception is raised again.
- (NSUInteger)advanceToTime:(NSTimeInterval)time;
- (NSUInteger)advanceByTimeInterval:(NSTimeInterval)interval;

/// Has this thread's run loop advance the queue by the system's clock, in place of any earlier
/// arrangement. The run loop does not keep the queue alive.
- (BOOL)scheduleInRunLoop:(NSRunLoop *)runLoop
                 forModes:(TN_ARRAY_OF(NSString *) *)modes
                    error:(NSError **)error;

/// From any thread. The timers stay in the queue.
- (void)removeFromRunLoop;

@end

TN_ASSUME_NONNULL_END
