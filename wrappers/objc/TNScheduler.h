#import "TNObject.h"

TN_ASSUME_NONNULL_BEGIN

/// A frame scheduler. It belongs to the thread that made it; other threads may post, and stop
/// things.
///
/// A target is retained only during a call, and its deallocation ends its entries. A scheduled
/// method takes its delta as an `NSTimeInterval`, or nothing, and is looked up at each call.
@interface TNScheduler : TNObject {
@private
    id _requests;
}

- (instancetype TN_NULLABLE)init;

/// Multiplies the delta of every later frame.
@property(nonatomic, assign) double timeScale;

/// The time left over after the latest frame's fixed steps, as a fraction of a step.
@property(nonatomic, readonly) double interpolation;

/// A longer frame counts as `delta`. 0, the default, is no cap.
- (BOOL)setMaximumDelta:(NSTimeInterval)delta error:(NSError **)error;

/// Runs the updates once for each whole step, instead of once a frame. 0 turns it off.
- (BOOL)setFixedStep:(NSTimeInterval)step error:(NSError **)error;

/// Runs one frame: updates, then timers, then posts. If callbacks raise, the rest still run, and
/// then the first exception is raised again. A NaN or infinite delta is refused.
- (BOOL)advanceByTimeInterval:(NSTimeInterval)delta error:(NSError **)error;

/// Sends the message in every frame, in place of any update that the target has. Lower priorities
/// run first.
- (BOOL)scheduleUpdateForTarget:(id)target
                       selector:(SEL)selector
                       priority:(int32_t)priority
                          error:(NSError **)error;

/// Adds a timer whose key is the selector's name, in place of any with the same target and key.
/// An interval of 0 is every frame, a delay of 0 is one interval, and a count of 0 is no limit.
- (BOOL)scheduleTimerForTarget:(id)target
                      selector:(SEL)selector
                      interval:(NSTimeInterval)interval
                         delay:(NSTimeInterval)delay
                         count:(NSUInteger)count
                         error:(NSError **)error;

/// From any thread: has a frame send the message. Both objects are retained until then.
- (BOOL)postSelector:(SEL)selector
              target:(id)target
              object:(id TN_NULLABLE)object
               error:(NSError **)error;

#if defined(__BLOCKS__)
- (BOOL)scheduleUpdateForTarget:(id)target
                       priority:(int32_t)priority
                          error:(NSError **)error
                     usingBlock:(void (^)(NSTimeInterval delta))block;

- (BOOL)scheduleTimerForTarget:(id)target
                           key:(NSString *)key
                      interval:(NSTimeInterval)interval
                         delay:(NSTimeInterval)delay
                         count:(NSUInteger)count
                         error:(NSError **)error
                    usingBlock:(void (^)(NSTimeInterval delta))block;

/// From any thread: has a frame call `block`.
- (BOOL)postBlock:(void (^)(void))block error:(NSError **)error;
#endif

- (BOOL)hasUpdateForTarget:(id)target;
- (BOOL)hasTimerForTarget:(id)target key:(NSString *)key;

/// These, `pauseTarget:` and `resumeTarget:` work from any thread. From another than the owner's,
/// they take effect before the next frame.
- (void)unscheduleUpdateForTarget:(id)target;
- (void)unscheduleTimerForTarget:(id)target selector:(SEL)selector;
- (void)unscheduleTimerForTarget:(id)target key:(NSString *)key;
- (void)unscheduleTarget:(id)target;

- (void)pauseTarget:(id)target;
- (void)resumeTarget:(id)target;
- (BOOL)isTargetPaused:(id)target;

@end

TN_ASSUME_NONNULL_END
