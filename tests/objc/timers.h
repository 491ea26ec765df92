// Timer queues, and the lives of their targets.
#import "support.h"

@interface Understudy : Actor
@end

@implementation Understudy
- (void)act {
    note('u');
}
@end

// Answers for an Actor only by forwarding.
@interface Agent : NSProxy {
@public
    Actor *client;
}
@end

@implementation Agent
- (NSMethodSignature *)methodSignatureForSelector:(SEL)selector {
    return [client methodSignatureForSelector:selector];
}
- (void)forwardInvocation:(NSInvocation *)invocation {
    [invocation invokeWithTarget:client];
}
@end

TEST(a_timer_sends_itself_and_can_be_controlled) {
    TNTimerQueue *queue = manualQueue();
    Actor *actor = [Actor actor:'a'];
    TNTimer *timer = [queue scheduleTimerWithTimeInterval:2
                                                   target:actor
                                                 selector:@selector(actWith:)
                                                 userInfo:@"info"
                                                  repeats:YES
                                                    error:NULL];
    CHECK([actor retainCount] == 1 && [queue nextFireTime] == 2 && [queue timerCount] == 1);
    CHECK([queue advanceToTime:2.5] == 1 && actor->argument == timer);
    CHECK([[timer userInfo] isEqual:@"info"]);
    [timer setPaused:YES];
    CHECK([queue advanceByTimeInterval:10] == 0 && [timer isPaused]);
    [timer setPaused:NO];
    CHECK([timer timeRemaining] == 1.5 && [timer restartWithDelay:-1]);
    CHECK([queue advanceByTimeInterval:0] == 1 && happened("aa") && [timer isValid]);
    [timer invalidate];
    CHECK(![timer isValid] && ![timer restartWithDelay:1] && isinf([timer timeRemaining]));

    schedule(queue, 0, actor, @selector(act), YES);
    CHECK([queue advanceByTimeInterval:1] == 1 && [queue invalidateTimersForTarget:actor] == 1);
    CHECK([queue invalidateTimersForTarget:queue] == 0);
}

TEST(times_clamp_and_have_64_bits) {
    const NSTimeInterval wrap = 4294967.296;
    TNTimerQueue *queue = [[[TNTimerQueue alloc] initWithTime:wrap - 0.001] autorelease];
    schedule(queue, NAN, [Actor actor:'a'], @selector(act), NO);
    schedule(queue, 0.002, [Actor actor:'b'], @selector(act), NO);
    schedule(queue, wrap, [Actor actor:'c'], @selector(act), NO);
    schedule(queue, 1e300, [Actor actor:'d'], @selector(act), NO);
    CHECK([queue advanceToTime:wrap] == 1 && [queue currentTime] == wrap && happened("a"));
    CHECK([queue advanceByTimeInterval:0.001] == 1 && happened("b"));
    CHECK([queue advanceByTimeInterval:INFINITY] == 1 && happened("c"));
    CHECK([queue timerCount] == 1 && isinf([queue nextFireTime]));
}

TEST(overrides_and_forwarding_are_honoured) {
    TNTimerQueue *queue = manualQueue();
    Actor *changeling = [Actor actor:'c'];
    Agent *agent = [Agent alloc];
    agent->client = [Actor actor:'f'];
    schedule(queue, 1, [Understudy actor:'a'], @selector(act), NO);
    schedule(queue, 2, changeling, @selector(act), NO);
    schedule(queue, 3, agent, @selector(act), YES);
    object_setClass(changeling, [Understudy class]);
    CHECK([queue advanceToTime:3] == 3 && happened("uuf"));
    [agent release];
    CHECK([queue advanceToTime:9] == 0);
}

TEST(a_dropped_target_is_deallocated_and_its_timers_end) {
    TNTimerQueue *queue = manualQueue();
    // A class, its subclass and the root, which are all watched at once.
    id targets[] = {[Understudy newWithLetter:'a'], [Actor newWithLetter:'b'], [NSObject new]};
    for (int i = 0; i < 3; i++) schedule(queue, 1, targets[i], @selector(self), YES);
    for (int i = 0; i < 3; i++) {
        CHECK([queue advanceByTimeInterval:1] == (NSUInteger)(3 - i));
        [targets[i] release];
    }
    CHECK(happened("AB") && [queue advanceByTimeInterval:1] == 0 && [queue timerCount] == 0);
}

TEST(a_target_outlives_the_call_that_drops_it) {
    TNTimerQueue *queue = manualQueue();
    Actor *actor = [Actor newWithLetter:'a'];
    schedule(queue, 1, actor, @selector(releaseItself), YES);
    schedule(queue, 1, actor, @selector(act), YES);
    CHECK([queue advanceToTime:1] == 1 && happened("aA") && [queue advanceToTime:2] == 0);
}

TEST(an_observed_target_is_still_watched) {
    TNTimerQueue *queue = manualQueue();
    NSOperation *target = [NSOperation new];
    [target addObserver:queue forKeyPath:@"name" options:0 context:NULL];
    schedule(queue, 1, target, @selector(self), YES);
    [target removeObserver:queue forKeyPath:@"name"];
    [target release];
    CHECK([queue advanceToTime:1] == 0);

    Actor *actor = [Actor newWithLetter:'a'];
    schedule(queue, 1, actor, @selector(act), YES);
    [actor addObserver:queue forKeyPath:@"argument" options:0 context:NULL];
    schedule(queue, 1, actor, @selector(act), YES);
    CHECK([queue advanceToTime:2] == 2 && [queue invalidateTimersForTarget:actor] == 2);
    schedule(queue, 1, actor, @selector(act), YES);
    [actor removeObserver:queue forKeyPath:@"argument"];
    CHECK([queue advanceToTime:3] == 1);
    [actor release];
    CHECK(happened("aaaA") && [queue advanceToTime:4] == 0 && [queue timerCount] == 0);
}

TEST(a_timer_outlives_its_queue_quietly) {
    TNTimerQueue *queue = [TNTimerQueue new];
    TNTimer *timer = schedule(queue, 1, [Actor actor:'a'], @selector(act), YES);
    POOLED([queue postSelector:@selector(act) target:[Actor actor:'p'] object:nil error:NULL]);
    CHECK(happened(""));
    [queue release];
    [timer invalidate];
    CHECK(happened("P") && ![timer isValid] && ![timer restartWithDelay:1]);
}

TEST(bad_messages_and_refusals_give_errors) {
    TNTimerQueue *queue = manualQueue();
    Actor *actor = [Actor actor:'a'];
    NSError *error = nil;
    CHECK(![queue postSelector:@selector(count) target:actor object:nil error:&error]);
    CHECK(isError(error, TN_ERROR_NO_METHOD, @"-[Actor count] does not exist"));
    CHECK(![queue postSelector:@selector(update:) target:actor object:nil error:&error]);
    CHECK(isError(error, TN_ERROR_INVALID_ARGUMENT, @"must take an object"));
    CHECK(![queue postSelector:@selector(rectValue)
                        target:[NSValue valueWithRect:NSZeroRect]
                        object:nil
                         error:&error]);
    CHECK(isError(error, TN_ERROR_INVALID_ARGUMENT, @"must return at most 8 bytes"));

    tn_timers_set_backlog_limit([queue handle], 1);
    CHECK([queue postSelector:@selector(actWith:) target:actor object:queue error:&error]);
    CHECK(![queue postSelector:@selector(act) target:actor object:nil error:&error]);
    CHECK_ERROR(TN_ERROR_LIMIT, "tn_timers_post");
    CHECK(isError(error, TN_ERROR_LIMIT, @"TN_ERROR_LIMIT") && [actor retainCount] == 2);
    [queue advanceToTime:0];
    CHECK(happened("a") && actor->argument == queue && [actor retainCount] == 1);
}

#if defined(__BLOCKS__)
TEST(blocks_are_copied_and_called) {
    TNTimerQueue *queue = manualQueue();
    for (char letter = 'a'; letter < 'c'; letter++)
        [queue scheduleTimerWithTimeInterval:1
                                     repeats:YES
                                       error:NULL
                                  usingBlock:^(TNTimer *timer) {
                                    if (letter == 'a') [timer invalidate];
                                    note(letter);
                                  }];
    void (^posted)(void) = ^{
      note('p');
    };
    CHECK([queue postBlock:posted error:NULL]);
    CHECK([queue advanceToTime:1] == 2 && [queue advanceToTime:2] == 1 && happened("pabb"));
}
#endif

static void runTimerTests(void) {
    RUN(a_timer_sends_itself_and_can_be_controlled);
    RUN(times_clamp_and_have_64_bits);
    RUN(overrides_and_forwarding_are_honoured);
    RUN(a_target_outlives_the_call_that_drops_it);
    RUN(an_observed_target_is_still_watched);
    RUN(a_dropped_target_is_deallocated_and_its_timers_end);
    RUN(a_timer_outlives_its_queue_quietly);
    RUN(bad_messages_and_refusals_give_errors);
#if defined(__BLOCKS__)
    RUN(blocks_are_copied_and_called);
#endif
}
