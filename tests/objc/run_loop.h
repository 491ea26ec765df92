// Queues that a run loop drives.
#import "exceptions.h"
#include <pthread.h>
#include <unistd.h>

static NSArray *defaultModes(void) { return [NSArray arrayWithObject:NSDefaultRunLoopMode]; }

static TNTimerQueue *newDrivenQueue(void) {
    TNTimerQueue *queue = [TNTimerQueue new];
    CHECK([queue scheduleInRunLoop:[NSRunLoop currentRunLoop] forModes:defaultModes() error:NULL]);
    return queue;
}

// Ends the current turn of the loop, which a timer alone does not.
@interface Doorbell : Actor
- (void)ring;
- (void)runLoopAgain;
@end

@implementation Doorbell
// Only a message from another thread counts as input. After one from its own, GNUstep sleeps on.
+ (void)wakeMainThread {
    POOLED([self performSelectorOnMainThread:@selector(class) withObject:nil waitUntilDone:NO]);
}
- (void)ring {
    [self act];
    [NSThread detachNewThreadSelector:@selector(wakeMainThread)
                             toTarget:[Doorbell class]
                           withObject:nil];
}
- (void)runLoopAgain {
    [[NSRunLoop currentRunLoop] runUntilDate:[NSDate dateWithTimeIntervalSinceNow:0.02]];
    [self act];
}
@end

// A lost wake-up meets the limit, which is under the 30 seconds after which GNUstep wakes anyway.
static bool runUntil(const char *expected) {
    NSDate *limit = [NSDate dateWithTimeIntervalSinceNow:25];
    while (strlen(events) < strlen(expected) && [limit timeIntervalSinceNow] > 0)
        CHECK([[NSRunLoop currentRunLoop] runMode:NSDefaultRunLoopMode beforeDate:limit]);
    return [limit timeIntervalSinceNow] > 0 && happened(expected);
}

static void runBriefly(void) {
    [[NSRunLoop currentRunLoop] runUntilDate:[NSDate dateWithTimeIntervalSinceNow:0.02]];
}

TEST(a_run_loop_fires_timers_and_never_early) {
    TNTimerQueue *queue = [newDrivenQueue() autorelease];
    const uint64_t start = tn_now();
    schedule(queue, 3600, [Actor actor:'z'], @selector(act), NO);
    schedule(queue, 0, [Actor actor:'a'], @selector(act), NO);
    schedule(queue, 0.01, [Actor actor:'x'], @selector(fail), NO);
    schedule(queue, 0.03, [Doorbell actor:'b'], @selector(ring), NO);
    CHECK(runUntil("a!xb") && tn_now() - start >= 30000000);
}

static void notePost(void *context) { note(*(const char *)context); }

// A plain thread, which Foundation has never seen.
static void *postLater(void *queue) {
    usleep(20000);
    CHECK(tn_timers_post(*(tn_ref *)queue, notePost, "p", NULL) == TN_OK);
    return NULL;
}

TEST(a_post_from_another_thread_wakes_an_idle_loop) {
    tn_ref queue = [[newDrivenQueue() autorelease] handle];
    for (int round = 0; round < 3; round++) {
        pthread_t sender;
        CHECK(pthread_create(&sender, NULL, postLater, &queue) == 0);
        CHECK(runUntil("p") && pthread_join(sender, NULL) == 0);
    }
}

TEST(a_callback_may_run_the_loop_or_drop_the_queue) {
    TNTimerQueue *queue = newDrivenQueue();
    const tn_ref handle = [queue handle];
    Doorbell *bell = [Doorbell actor:'a'];
    [queue postSelector:@selector(runLoopAgain) target:bell object:nil error:NULL];
    schedule(queue, 0.005, bell, @selector(ring), NO);
    CHECK(runUntil("aa"));

    schedule(queue, 0, queue, @selector(autorelease), NO);
    while (tn_is_alive(handle)) runBriefly();
}

// Stays up, as a modal panel does, until a heartbeat has gone on behind it.
@interface Panel : Doorbell {
@public
    int beats, showings;
    BOOL isUp;
    SEL before, after;
}
- (void)beat;
- (void)show:(TNTimer *)timer;
@end

@implementation Panel
- (void)beat {
    beats++;
}
- (void)show:(TNTimer *)timer {
    CHECK(!isUp);
    isUp = YES;
    const BOOL isFirst = showings++ == 0;
    if (isFirst && before) [timer performSelector:before];
    NSDate *limit = [NSDate dateWithTimeIntervalSinceNow:25];
    for (beats = 0; beats < 3; runBriefly()) CHECK([limit timeIntervalSinceNow] > 0);
    if (after && isFirst) [timer performSelector:after];
    isUp = NO;
    [self ring];
}
@end

@interface TNTimer (Tests)
- (void)restartNow;
@end

@implementation TNTimer (Tests)
- (void)restartNow {
    CHECK([self restartWithDelay:0]);
}
@end

// Its timer gets `before` and `after` around the first showing.
static void showPanel(BOOL repeats, SEL before, SEL after, const char *expected) {
    TNTimerQueue *queue = [newDrivenQueue() autorelease];
    Panel *panel = [Panel actor:'p'];
    panel->before = before;
    panel->after = after;
    TNTimer *heartbeat = schedule(queue, 0.002, panel, @selector(beat), YES);
    POOLED(schedule(queue, 0.001, panel, @selector(show:), repeats));
    CHECK(runUntil(expected));
    [heartbeat invalidate];
    CHECK([queue timerCount] == 0);
}

TEST(timers_go_on_behind_a_modal_loop) {
    showPanel(NO, NULL, NULL, "p");
    showPanel(YES, NULL, @selector(invalidate), "p");
    showPanel(YES, @selector(invalidate), NULL, "p");
}

TEST(timers_and_posts_go_on_behind_a_posted_modal_loop) {
    TNTimerQueue *queue = [newDrivenQueue() autorelease];
    Panel *panel = [Panel actor:'p'];
    schedule(queue, 0.002, panel, @selector(beat), YES);
    [queue postSelector:@selector(show:) target:panel object:nil error:NULL];
    [queue postSelector:@selector(act) target:[Actor actor:'a'] object:nil error:NULL];
    CHECK(runUntil("ap"));
}

TEST(a_modal_timer_may_restart_itself_before_or_after_its_loop) {
    showPanel(NO, @selector(restartNow), NULL, "pp");
    showPanel(NO, NULL, @selector(restartNow), "pp");
}

static void noteTimer(void *context, const tn_timer_event *event) {
    (void)event;
    runBriefly();
    notePost(context);
}

static void noteCleanup(void *context) {
    (void)context;
    note('.');
}

TEST(a_c_timer_that_runs_the_loop_keeps_its_context) {
    TNTimerQueue *queue = [newDrivenQueue() autorelease];
    const tn_timer_spec spec = {
        .size = sizeof spec, .callback = noteTimer, .context = "c", .cleanup = noteCleanup};
    CHECK(tn_timer_start([queue handle], &spec) != 0);
    schedule(queue, 0.001, [Doorbell actor:'b'], @selector(ring), NO);
    CHECK(runUntil("c.b"));
}

TEST(a_queue_leaves_and_rejoins) {
    TNTimerQueue *queue = [newDrivenQueue() autorelease];
    schedule(queue, 0, [Doorbell actor:'a'], @selector(ring), NO);
    [queue postSelector:@selector(act) target:[Actor actor:'p'] object:nil error:NULL];
    [queue removeFromRunLoop];
    runBriefly();
    CHECK(happened(""));

    NSError *error = nil;
    NSRunLoop *loop = [NSRunLoop currentRunLoop];
    CHECK(![queue scheduleInRunLoop:loop forModes:[NSArray array] error:&error]);
    CHECK(isError(error, TN_ERROR_INVALID_ARGUMENT, @"mode"));
    CHECK([queue scheduleInRunLoop:loop forModes:[NSArray arrayWithObject:@"other"] error:NULL]);
    runBriefly();
    CHECK(happened(""));
    CHECK([queue scheduleInRunLoop:loop forModes:defaultModes() error:NULL] && runUntil("pa"));
}

static void runRunLoopTests(void) {
    RUN(a_run_loop_fires_timers_and_never_early);
    RUN(a_post_from_another_thread_wakes_an_idle_loop);
    RUN(a_callback_may_run_the_loop_or_drop_the_queue);
    RUN(timers_go_on_behind_a_modal_loop);
    RUN(timers_and_posts_go_on_behind_a_posted_modal_loop);
    RUN(a_modal_timer_may_restart_itself_before_or_after_its_loop);
    RUN(a_c_timer_that_runs_the_loop_keeps_its_context);
    RUN(a_queue_leaves_and_rejoins);
}
