#import "TNCallback.h"

typedef struct {
    NSTimeInterval interval, delay;
    NSUInteger count;
} Timing;

static size_t keySize(NSString *key) {
    return [key lengthOfBytesUsingEncoding:NSUTF8StringEncoding];
}

static BOOL addUpdate(tn_ref scheduler, TNCallback *callback, id target, int32_t priority,
                      NSError **error) {
    const tn_ref owner = callback ? TNWatchTarget(target, error) : TN_NULL;
    if (owner == TN_NULL) return NO;
    [callback setTarget:target];
    const tn_scheduler_update_spec spec = {.size = sizeof spec,
                                           .priority = priority,
                                           .owner = owner,
                                           .target = (TN_BRIDGE void *)target,
                                           .callback = TNCallbackFireFrame,
                                           .context = TN_KEEP(callback),
                                           .cleanup = TNCallbackCleanUp};
    return [callback finishHandOver:tn_scheduler_add_update(scheduler, &spec) error:error];
}

static BOOL addTimer(tn_ref scheduler, TNCallback *callback, id target, NSString *key,
                     Timing timing, NSError **error) {
    const tn_ref owner = callback ? TNWatchTarget(target, error) : TN_NULL;
    if (owner == TN_NULL) return NO;
    [callback setTarget:target];
    const tn_scheduler_timer_spec spec = {.size = sizeof spec,
                                          .interval = timing.interval,
                                          .delay = timing.delay,
                                          .count = timing.count,
                                          .owner = owner,
                                          .target = (TN_BRIDGE void *)target,
                                          .key = [key UTF8String],
                                          .key_size = keySize(key),
                                          .callback = TNCallbackFireFrame,
                                          .context = TN_KEEP(callback),
                                          .cleanup = TNCallbackCleanUp};
    return [callback finishHandOver:tn_scheduler_add_timer(scheduler, &spec) error:error];
}

static size_t removeUpdate(const TNSubject *subject) {
    return tn_scheduler_remove_update(subject->source, subject->target);
}

static size_t removeTimer(const TNSubject *subject) {
    return tn_scheduler_remove_timer(subject->source, subject->target, subject->key,
                                     subject->keySize);
}

static size_t removeTarget(const TNSubject *subject) {
    return tn_scheduler_remove_target(subject->source, subject->target);
}

static size_t pauseTarget(const TNSubject *subject) {
    return tn_scheduler_pause_target(subject->source, subject->target);
}

static size_t resumeTarget(const TNSubject *subject) {
    return tn_scheduler_resume_target(subject->source, subject->target);
}

@implementation TNScheduler

- (instancetype)init {
    return [self initWithOwnedHandle:tn_scheduler_create()];
}

- (instancetype)initWithOwnedHandle:(tn_ref)handle {
    if ((self = [super initWithOwnedHandle:handle]))
        _requests = [[TNRequests alloc] initWithSource:handle post:tn_scheduler_post];
    return self;
}

- (void)dealloc {
    TN_RELEASE(_requests);
    TN_SUPER_DEALLOC();
}

- (double)timeScale {
    return tn_scheduler_time_scale([self handle]);
}

- (void)setTimeScale:(double)scale {
    tn_scheduler_set_time_scale([self handle], scale);
}

- (double)interpolation {
    return tn_scheduler_interpolation([self handle]);
}

- (BOOL)setMaximumDelta:(NSTimeInterval)delta error:(NSError **)error {
    return TNCheck(tn_scheduler_set_max_delta([self handle], delta), error);
}

- (BOOL)setFixedStep:(NSTimeInterval)step error:(NSError **)error {
    return TNCheck(tn_scheduler_set_fixed_step([self handle], step), error);
}

- (BOOL)advanceByTimeInterval:(NSTimeInterval)delta error:(NSError **)error {
    TNAdvance advance;
    TNBeginAdvance(&advance, [_requests servedSource]);
    const tn_status status = tn_scheduler_advance(advance.source, delta);
    TNEndAdvanceAndRaise(&advance);
    return TNCheck(status, error);
}

- (TNCallback *)callbackForTarget:(id)target selector:(SEL)selector error:(NSError **)error {
    return [TNCallback callbackForSource:[self handle]
                                  target:target
                                selector:selector
                                argument:TNArgumentDelta
                                   error:error];
}

- (BOOL)scheduleUpdateForTarget:(id)target
                       selector:(SEL)selector
                       priority:(int32_t)priority
                          error:(NSError **)error {
    TNCallback *callback = [self callbackForTarget:target selector:selector error:error];
    return addUpdate([_requests servedSource], callback, target, priority, error);
}

- (BOOL)scheduleTimerForTarget:(id)target
                      selector:(SEL)selector
                      interval:(NSTimeInterval)interval
                         delay:(NSTimeInterval)delay
                         count:(NSUInteger)count
                         error:(NSError **)error {
    TNCallback *callback = [self callbackForTarget:target selector:selector error:error];
    return addTimer([_requests servedSource], callback, target, NSStringFromSelector(selector),
                    (Timing) { interval, delay, count }, error);
}

- (BOOL)postSelector:(SEL)selector target:(id)target object:(id)object error:(NSError **)error {
    return TNPostMessage(tn_scheduler_post, [self handle], target, selector, object, error);
}

#if defined(__BLOCKS__)
- (TNCallback *)callbackForBlock:(void (^)(NSTimeInterval))block error:(NSError **)error {
    return [TNCallback callbackForSource:[self handle]
                                   block:(TN_BRIDGE const void *)block
                                argument:TNArgumentDelta
                                   error:error];
}

- (BOOL)scheduleUpdateForTarget:(id)target
                       priority:(int32_t)priority
                          error:(NSError **)error
                     usingBlock:(void (^)(NSTimeInterval))block {
    TNCallback *callback = [self callbackForBlock:block error:error];
    return addUpdate([_requests servedSource], callback, target, priority, error);
}

- (BOOL)scheduleTimerForTarget:(id)target
                           key:(NSString *)key
                      interval:(NSTimeInterval)interval
                         delay:(NSTimeInterval)delay
                         count:(NSUInteger)count
                         error:(NSError **)error
                    usingBlock:(void (^)(NSTimeInterval))block {
    TNCallback *callback = [self callbackForBlock:block error:error];
    return addTimer([_requests servedSource], callback, target, key,
                    (Timing) { interval, delay, count }, error);
}

- (BOOL)postBlock:(void (^)(void))block error:(NSError **)error {
    return TNPostBlock(tn_scheduler_post, [self handle], block, error);
}
#endif

- (BOOL)hasUpdateForTarget:(id)target {
    return tn_scheduler_has_update([_requests servedSource], (TN_BRIDGE void *)target, NULL);
}

- (BOOL)hasTimerForTarget:(id)target key:(NSString *)key {
    return tn_scheduler_has_timer([_requests servedSource], (TN_BRIDGE void *)target,
                                  [key UTF8String], keySize(key));
}

- (void)unscheduleUpdateForTarget:(id)target {
    [(TNRequests *)_requests change:removeUpdate target:target key:nil];
}

- (void)unscheduleTimerForTarget:(id)target selector:(SEL)selector {
    [self unscheduleTimerForTarget:target key:NSStringFromSelector(selector)];
}

- (void)unscheduleTimerForTarget:(id)target key:(NSString *)key {
    [(TNRequests *)_requests change:removeTimer target:target key:key];
}

- (void)unscheduleTarget:(id)target {
    [(TNRequests *)_requests change:removeTarget target:target key:nil];
}

- (void)pauseTarget:(id)target {
    [(TNRequests *)_requests change:pauseTarget target:target key:nil];
}

- (void)resumeTarget:(id)target {
    [(TNRequests *)_requests change:resumeTarget target:target key:nil];
}

- (BOOL)isTargetPaused:(id)target {
    return tn_scheduler_is_target_paused([_requests servedSource], (TN_BRIDGE void *)target);
}

@end
