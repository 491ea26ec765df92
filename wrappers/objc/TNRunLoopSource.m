// A timer's method may run the loop again, as a modal panel does, and the other timers must go on
// meanwhile. The library refuses to nest advances, so this takes the due timers one at a time and
// calls them itself, with no frame of the library below.
#import "TNRunLoopSource.h"
#import "TNCallback.h"

// An idle queue keeps an alarm too, because a run loop with nothing in it returns at once and would
// never see a post. A long wait is cut short, and then renewed by the advance.
static const NSTimeInterval longestWait = 24 * 60 * 60;

typedef struct {
    void *source;
    uint64_t deadline;
} Wakeup;

// A timer whose method has not returned.
typedef struct TNRunningTimer {
    tn_timer timer;
    /// It has been given a call that is never due, only to keep it alive.
    BOOL isHeld;
    /// Its method restarted it, and that call came due before the method returned.
    BOOL isDueAgain;
    struct TNRunningTimer *outer;
} TNRunningTimer;

// The next pull would end a timer that is in its last call, whose method may yet restart it.
static BOOL holdTimer(tn_ref queue, TNRunningTimer *running) {
    const BOOL holds = !tn_timer_remaining(queue, running->timer, NULL) &&
                       tn_timer_restart(queue, running->timer, TN_NEVER);
    if (holds) running->isHeld = YES;
    return holds;
}

static void letTimerGo(tn_ref queue, const TNRunningTimer *running) {
    uint64_t left = 0;
    const BOOL isStillHeld =
        running->isHeld && tn_timer_remaining(queue, running->timer, &left) && left > TN_NEVER / 2;
    if (isStillHeld && running->isDueAgain)
        tn_timer_restart(queue, running->timer, 0);
    else if (isStillHeld)
        tn_timer_cancel(queue, running->timer);
}

@implementation TNRunLoopSource

- (instancetype)initWithQueue:(tn_ref)queue modes:(NSArray *)modes {
    if ((self = [super init])) {
        _queue = queue;
        _thread = TN_RETAIN([NSThread currentThread]);
        _runLoop = TN_RETAIN([NSRunLoop currentRunLoop]);
        _modes = [modes copy];
    }
    return self;
}

- (void)dealloc {
    TN_RELEASE(_thread);
    TN_RELEASE(_runLoop);
    TN_RELEASE(_modes);
    TN_SUPER_DEALLOC();
}

- (BOOL)isOnItsThread {
    return [NSThread currentThread] == _thread;
}

- (void)sendOnItsThread:(SEL)selector {
    if ([_thread isFinished]) return;
    [self performSelector:selector onThread:_thread withObject:nil waitUntilDone:NO modes:_modes];
}

- (void)clearAlarm {
    NSTimer *alarm = _alarm;
    _alarm = nil;
    [alarm invalidate];
    TN_RELEASE(alarm);
}

- (BOOL)isStopped {
    return __atomic_load_n(&_isStopped, __ATOMIC_ACQUIRE);
}

- (void)setAlarm:(uint64_t)deadline {
    const uint64_t now = tn_now();
    const BOOL isSet =
        _alarm && (deadline == _alarmDeadline || MAX(deadline, _alarmDeadline) <= now);
    if (isSet || [self isStopped]) return;
    [self clearAlarm];
    const NSTimeInterval wait = deadline > now ? fmin(TNSeconds(deadline - now), longestWait) : 0;
    _alarmDeadline = deadline;
    _alarm = TN_RETAIN([NSTimer timerWithTimeInterval:wait
                                               target:self
                                             selector:@selector(alarmDidFire:)
                                             userInfo:nil
                                              repeats:NO]);
    for (NSString *mode in _modes) [_runLoop addTimer:_alarm forMode:mode];
}

// The library sets the next alarm as an advance ends. A loop that is run before then needs one too.
- (void)allowNesting {
    _refusesNesting = NO;
    if (!_alarm) [self setAlarm:0];
}

// As with an NSTimer, a method is not entered again from its own nested loop.
- (void)callTimer:(const tn_due_timer *)due {
    TNRunningTimer running = {due->event.timer, NO, NO, _running}, *each;
    for (each = _running; each; each = each->outer) {
        if (each->timer != running.timer) continue;
        each->isDueAgain = holdTimer(_queue, each);
        return;
    }
    _running = &running;
    [self allowNesting];
    due->callback(due->context, &due->event);
    _refusesNesting = YES;
    _running = running.outer;
    letTimerGo(_queue, &running);
}

// A timer that C code started was promised its context until it returns, and a nested advance could
// end that. So a loop that such a timer runs leaves the queue alone.
- (void)advance {
    if (_refusesNesting || [self isStopped] || tn_try_retain(_queue) == TN_NULL) return;
    if (_running) holdTimer(_queue, _running);
    [self allowNesting]; // for the posts
    const BOOL hasBegun = tn_timers_begin_pull(_queue, tn_now()) == TN_OK;
    _refusesNesting = YES;
    tn_due_timer due = {.size = sizeof due};
    while (hasBegun && tn_timers_pull(_queue, &due)) {
        if (due.callback == TNCallbackFireTimer)
            [self callTimer:&due];
        else if (due.callback)
            due.callback(due.context, &due.event);
        else
            tn_send(due.event.target, due.selector, due.context, NULL);
    }
    _refusesNesting = NO;
    if (!_alarm) [self setAlarm:TN_NEVER];
    tn_release(_queue);
}

- (void)alarmDidFire:(NSTimer *)alarm {
    (void)alarm;
    // The alarm's reference may be the last, and a callback may end the library's.
    void *kept = TN_KEEP(self);
    [self clearAlarm];
    [self advance];
    TN_DROP(kept);
}

- (void)wake {
    __atomic_store_n(&_isWakePending, false, __ATOMIC_SEQ_CST);
    [self advance];
}

- (void)wakeBy:(uint64_t)deadline {
    if (deadline != 0 && [self isOnItsThread]) {
        [self setAlarm:deadline];
    } else if (!__atomic_exchange_n(&_isWakePending, true, __ATOMIC_SEQ_CST)) {
        [self sendOnItsThread:@selector(wake)];
    }
}

- (void)stop {
    __atomic_store_n(&_isStopped, true, __ATOMIC_RELEASE);
    if ([self isOnItsThread])
        [self clearAlarm];
    else
        [self sendOnItsThread:@selector(clearAlarm)];
}

static void deliverWakeup(void *context) {
    const Wakeup *wakeup = context;
    [(TN_BRIDGE TNRunLoopSource *)wakeup->source wakeBy:wakeup->deadline];
}

static void wakeSource(void *context, uint64_t deadline) {
    Wakeup wakeup = {context, deadline};
    TNGuard(TN_NULL, deliverWakeup, &wakeup);
}

static void stopAndDropSource(void *context) {
    [(TN_BRIDGE TNRunLoopSource *)context stop];
    TN_DROP(context);
}

static void cleanUpSource(void *context) { TNGuard(TN_NULL, stopAndDropSource, context); }

- (tn_status)start {
    void *context = TN_KEEP(self);
    const tn_status status = tn_timers_set_wakeup(_queue, wakeSource, context, cleanUpSource);
    if (status != TN_OK)
        TN_DROP(context);
    else if (!_alarm)
        [self setAlarm:TN_NEVER];
    return status;
}

@end
