#import "TNCallback.h"
#import "TNRunLoopSource.h"

static size_t cancelTarget(const TNSubject *subject) {
    return subject->watch == TN_NULL ? 0 : tn_timers_cancel_target(subject->source, subject->watch);
}

static NSUInteger advanceQueue(tn_ref queue, uint64_t time) {
    TNAdvance advance;
    TNBeginAdvance(&advance, queue);
    const size_t calls = tn_timers_advance(queue, time);
    TNEndAdvanceAndRaise(&advance);
    return calls;
}

@implementation TNTimerQueue

- (instancetype)init {
    return [self initWithOwnedHandle:tn_timers_create_realtime()];
}

- (instancetype)initWithTime:(NSTimeInterval)time {
    return [self initWithOwnedHandle:tn_timers_create(TNNanoseconds(time))];
}

- (instancetype)initWithOwnedHandle:(tn_ref)handle {
    if ((self = [super initWithOwnedHandle:handle]))
        _requests = [[TNRequests alloc] initWithSource:handle post:tn_timers_post];
    return self;
}

- (void)dealloc {
    TN_RELEASE(_requests);
    TN_DROP(_runLoopSource);
    TN_SUPER_DEALLOC();
}

- (NSTimeInterval)currentTime {
    return TNSeconds(tn_timers_now([self handle]));
}

- (NSTimeInterval)nextFireTime {
    return TNSeconds(tn_timers_next_deadline([_requests servedSource]));
}

- (NSUInteger)timerCount {
    return tn_timers_count([_requests servedSource]);
}

- (TNTimer *)startCallback:(TNCallback *)callback
                  interval:(NSTimeInterval)interval
                    target:(id)target
                  userInfo:(id)userInfo
                   repeats:(BOOL)repeats
                     error:(NSError **)error {
    if (!callback) return nil;
    tn_timer_spec spec = {.size = sizeof spec, .delay = TNNanoseconds(interval)};
    if (target && (spec.target = TNWatchTarget(target, error)) == TN_NULL) return nil;
    if (repeats) spec.interval = spec.delay == 0 ? 1 : spec.delay;
    spec.callback = TNCallbackFireTimer;
    spec.context = TN_KEEP(callback);
    spec.cleanup = TNCallbackCleanUp;

    TNTimer *timer = [[TNTimer alloc] initWithQueue:[_requests servedSource] userInfo:userInfo];
    (void)TN_AUTORELEASE(timer);
    [callback setObject:timer];
    const tn_status status = [timer startWithSpec:&spec] ? TN_OK : tn_last_error();
    return [callback finishHandOver:status error:error] ? timer : nil;
}

- (TNTimer *)scheduleTimerWithTimeInterval:(NSTimeInterval)interval
                                    target:(id)target
                                  selector:(SEL)selector
                                  userInfo:(id)userInfo
                                   repeats:(BOOL)repeats
                                     error:(NSError **)error {
    TNCallback *callback = [TNCallback callbackForSource:[self handle]
                                                  target:target
                                                selector:selector
                                                argument:TNArgumentObject
                                                   error:error];
    return [self startCallback:callback
                      interval:interval
                        target:target
                      userInfo:userInfo
                       repeats:repeats
                         error:error];
}

- (NSUInteger)invalidateTimersForTarget:(id)target {
    return [(TNRequests *)_requests change:cancelTarget target:target key:nil];
}

- (BOOL)postSelector:(SEL)selector target:(id)target object:(id)object error:(NSError **)error {
    return TNPostMessage(tn_timers_post, [self handle], target, selector, object, error);
}

#if defined(__BLOCKS__)
- (TNTimer *)scheduleTimerWithTimeInterval:(NSTimeInterval)interval
                                   repeats:(BOOL)repeats
                                     error:(NSError **)error
                                usingBlock:(void (^)(TNTimer *))block {
    TNCallback *callback = [TNCallback callbackForSource:[self handle]
                                                   block:(TN_BRIDGE const void *)block
                                                argument:TNArgumentObject
                                                   error:error];
    return [self startCallback:callback
                      interval:interval
                        target:nil
                      userInfo:nil
                       repeats:repeats
                         error:error];
}

- (BOOL)postBlock:(void (^)(void))block error:(NSError **)error {
    return TNPostBlock(tn_timers_post, [self handle], block, error);
}
#endif

- (NSUInteger)advanceToTime:(NSTimeInterval)time {
    return advanceQueue([_requests servedSource], TNNanoseconds(time));
}

- (NSUInteger)advanceByTimeInterval:(NSTimeInterval)interval {
    const uint64_t start = tn_timers_now([self handle]), sum = start + TNNanoseconds(interval);
    return advanceQueue([_requests servedSource], sum < start ? TN_NEVER : sum);
}

// The library stops the old source too, but only once no thread that posts is inside it.
- (void)replaceRunLoopSource:(TNRunLoopSource *)source {
    void *old = __atomic_exchange_n(&_runLoopSource, TN_KEEP(source), __ATOMIC_ACQ_REL);
    [(TN_BRIDGE TNRunLoopSource *)old stop];
    TN_DROP(old);
}

- (BOOL)scheduleInRunLoop:(NSRunLoop *)runLoop forModes:(NSArray *)modes error:(NSError **)error {
    if (!runLoop || [modes count] == 0)
        return TNFail(error, TN_ERROR_INVALID_ARGUMENT, @"A run loop and a mode are needed");
    if (runLoop != [NSRunLoop currentRunLoop])
        return TNFail(error, TN_ERROR_WRONG_THREAD, @"The run loop is not this thread's");
    TNRunLoopSource *source = [[TNRunLoopSource alloc] initWithQueue:[self handle] modes:modes];
    const tn_status status = [source start];
    if (status == TN_OK) [self replaceRunLoopSource:source];
    TN_RELEASE(source);
    return TNCheck(status, error);
}

- (void)removeFromRunLoop {
    if (!__atomic_load_n(&_runLoopSource, __ATOMIC_ACQUIRE)) return;
    // Only the owner can take the wake-up callback away, but a source that has stopped ignores it.
    if (tn_try_claim([self handle])) tn_timers_set_wakeup([self handle], NULL, NULL, NULL);
    [self replaceRunLoopSource:nil];
}

@end
