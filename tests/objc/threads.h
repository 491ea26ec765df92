// What another thread may do: stop things, and take over a container.
#import "arrays.h"
#import "run_loop.h"

typedef struct {
    id receiver;
    SEL selector;
    void *first, *second;
    NSString *raised;
} Errand;

static void *runErrand(void *context) {
    Errand *errand = context;
    NSAutoreleasePool *pool = [NSAutoreleasePool new];
    @try {
        const IMP method = [errand->receiver methodForSelector:errand->selector];
        ((void (*)(id, SEL, void *, void *))(void (*)(void))method)(
            errand->receiver, errand->selector, errand->first, errand->second);
    } @catch (NSException *exception) {
        errand->raised = [[exception name] retain];
    }
    [pool drain];
    return NULL;
}

// Sends a message on a new thread and waits for it. Returns the name of what that raised.
static NSString *elsewhere(id receiver, SEL selector, void *first, void *second) {
    Errand errand = {receiver, selector, first, second, nil};
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, runErrand, &errand) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    return [errand.raised autorelease];
}

// Has another thread invalidate its argument.
@interface Saboteur : Actor
@end

@implementation Saboteur
- (void)act {
    elsewhere(argument, @selector(invalidate), NULL, NULL);
    [super act];
}
@end

TEST(any_thread_may_invalidate_a_timer) {
    TNTimerQueue *queue = manualQueue();
    Saboteur *saboteur = [Saboteur actor:'s'];
    TNTimer *early = schedule(queue, 1, [Actor actor:'a'], @selector(act), YES);
    schedule(queue, 1, saboteur, @selector(act), NO);
    saboteur->argument = schedule(queue, 1, [Actor actor:'b'], @selector(act), YES);
    elsewhere(early, @selector(invalidate), NULL, NULL);
    [queue advanceToTime:1];
    CHECK(happened("s") && ![early isValid] && [queue timerCount] == 0);
}

TEST(any_thread_may_pause_and_the_owners_later_calls_win) {
    TNTimerQueue *queue = manualQueue();
    Actor *actor = [Actor actor:'a'];
    TNTimer *timer = schedule(queue, 1, actor, @selector(act), YES);
    elsewhere(timer, @selector(setPaused:), (void *)YES, NULL);
    CHECK([queue advanceToTime:1] == 0 && [timer isPaused]);
    elsewhere(timer, @selector(setPaused:), (void *)YES, NULL);
    [timer setPaused:NO];
    CHECK([queue advanceToTime:2] == 1);

    elsewhere(queue, @selector(invalidateTimersForTarget:), actor, NULL);
    schedule(queue, 1, actor, @selector(act), YES);
    CHECK([queue advanceToTime:3] == 1 && ![timer isValid]);
    elsewhere(queue, @selector(invalidateTimersForTarget:), actor, NULL);
    CHECK(tn_timers_advance([queue handle], 9000000000) == 0);
}

TEST(any_thread_may_unschedule_and_pause) {
    TNScheduler *scheduler = [[TNScheduler new] autorelease];
    Actor *a = [Actor actor:'a'], *b = [Actor actor:'b'], *c = [Actor actor:'c'];
    Tidy *tidy = [Tidy newWithLetter:'t'];
    tidy->scheduler = scheduler;
    for (Actor *each in [NSArray arrayWithObjects:a, b, c, nil])
        addUpdateFor(scheduler, each, @selector(act), 0);
    addUpdateFor(scheduler, tidy, @selector(act), 0);
    [scheduler scheduleTimerForTarget:c
                             selector:@selector(act)
                             interval:0
                                delay:0
                                count:0
                                error:NULL];
    elsewhere(scheduler, @selector(unscheduleUpdateForTarget:), a, NULL);
    elsewhere(scheduler, @selector(pauseTarget:), b, NULL);
    elsewhere(scheduler, @selector(unscheduleTimerForTarget:key:), c, @"act");
    elsewhere(tidy, @selector(release), NULL, NULL);
    for (int frame = 0; frame < 2; frame++) CHECK([scheduler advanceByTimeInterval:1 error:NULL]);
    CHECK(happened("Tcc"));
    elsewhere(scheduler, @selector(resumeTarget:), b, NULL);
    elsewhere(scheduler, @selector(unscheduleTarget:), c, NULL);
    addUpdateFor(scheduler, c, @selector(act), 1);
    CHECK([scheduler advanceByTimeInterval:1 error:NULL] && happened("bc"));
}

TEST(any_thread_may_take_a_queue_off_its_run_loop) {
    TNTimerQueue *queue = [newDrivenQueue() autorelease];
    schedule(queue, 0, [Actor actor:'a'], @selector(act), NO);
    elsewhere(queue, @selector(removeFromRunLoop), NULL, NULL);
    runBriefly();
    CHECK(happened("") && [queue timerCount] == 1);
}

TEST(a_container_goes_to_another_thread_only_when_disowned) {
    TNArray *array = actors("a");
    NSString *const refusal = NSInternalInconsistencyException;
    CHECK([elsewhere(array, @selector(addObject:), @"x", NULL) isEqual:refusal]);
    CHECK_ERROR(TN_ERROR_WRONG_THREAD, "tn_array_append");
    CHECK([elsewhere([TNDictionary dictionary], @selector(objectForKey:), @"x", NULL)
        isEqual:refusal]);
    CHECK(firstByLoop(array) != nil);
    [array disown];
    SEL act = @selector(act);
    CHECK(!elsewhere(array, @selector(makeObjectsPerformSelector:), (void *)act, NULL));
    CHECK(happened("a") && [array count] == 1);
}

static void runThreadTests(void) {
    RUN(any_thread_may_invalidate_a_timer);
    RUN(any_thread_may_pause_and_the_owners_later_calls_win);
    RUN(any_thread_may_unschedule_and_pause);
    RUN(any_thread_may_take_a_queue_off_its_run_loop);
    RUN(a_container_goes_to_another_thread_only_when_disowned);
}
