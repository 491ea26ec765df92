// Exceptions from callbacks.
#import "frames.h"

#if defined(__linux__)
#include "../cpp/fiber.h"
#endif

@interface Grudge : Actor
@end

@implementation Grudge
- (void)dealloc {
    [super dealloc];
    [NSException raise:@"d" format:@"from -dealloc"];
}
@end

@interface Director : Actor
- (void)advanceQueue:(TNTimerQueue *)queue;
@end

@implementation Director
- (void)advanceQueue:(TNTimerQueue *)queue {
    CHECK_RAISES(@"i", [queue advanceByTimeInterval:1]);
    [self act];
}
@end

static void noteUnhandled(id exception) {
    note('!');
    note((char)[[(NSException *)exception name] characterAtIndex:0]);
}

TEST(the_second_of_three_raises) {
    TNTimerQueue *queue = manualQueue();
    Actor *second = [Actor actor:'b'];
    schedule(queue, 1, [Actor actor:'a'], @selector(act), NO);
    TNTimer *raiser = schedule(queue, 2, second, @selector(fail), YES);
    schedule(queue, 3, [Actor actor:'c'], @selector(act), NO);
    CHECK_RAISES(@"b", [queue advanceToTime:3]);
    CHECK(happened("ac") && [raiser timeRemaining] == 1 && [second retainCount] == 1);
    CHECK(tn_timers_advance([queue handle], 4000000000) == 1 && happened("!b"));
}

TEST(nested_advances_keep_their_own) {
    TNTimerQueue *outer = manualQueue(), *inner = manualQueue();
    schedule(inner, 1, [Actor actor:'i'], @selector(fail), NO);
    [outer postSelector:@selector(fail) target:[Actor actor:'o'] object:nil error:NULL];
    [outer postSelector:@selector(advanceQueue:)
                 target:[Director actor:'d']
                 object:inner
                  error:NULL];
    schedule(outer, 0, [Actor actor:'l'], @selector(fail), NO);
    CHECK_RAISES(@"o", [outer advanceToTime:0]);
    CHECK(happened("d!l"));
}

TEST(a_frame_is_finished_first) {
    TNScheduler *scheduler = [[TNScheduler new] autorelease];
    addUpdateFor(scheduler, [Actor actor:'a'], @selector(fail), 0);
    addUpdateFor(scheduler, [Actor actor:'b'], @selector(act), 1);
    CHECK_RAISES(@"a", [scheduler advanceByTimeInterval:1 error:NULL]);
    CHECK(happened("b"));
}

TEST(an_exception_from_dealloc_stops_short_of_the_library) {
    const tn_ref array = tn_array_create();
    POOLED({
        tn_array_append(array, [[TNObject objectWithValue:[Grudge actor:'g'] error:NULL] handle]);
        tn_array_append(array, [[TNObject objectWithValue:[Actor actor:'a'] error:NULL] handle]);
    });
    tn_release(array);
    CHECK(happened("G!dA"));

    TNTimerQueue *queue = manualQueue();
    schedule(queue, 1, [Grudge newWithLetter:'g'], @selector(releaseItself), NO);
    schedule(queue, 2, [Actor actor:'a'], @selector(act), NO);
    CHECK_RAISES(@"d", [queue advanceToTime:2]);
    CHECK(happened("gGa"));
}

#if defined(__linux__)
// Foundation's own pools are last in, first out, so the fibers yield outside any: in a C callback.
static void yieldInPost(void *context) {
    (void)context;
    fiber_yield();
}

static void advanceOnFiber(void *letter) {
    TNTimerQueue *queue = manualQueue();
    tn_timers_post([queue handle], yieldInPost, NULL, NULL);
    schedule(queue, 1, [Actor actor:*(char *)letter], @selector(fail), NO);
    CHECK_RAISES([NSString stringWithUTF8String:letter], [queue advanceToTime:1]);
}

TEST(fibers_that_end_in_the_order_they_began_keep_their_own) {
    fiber first, second;
    char a[] = "a", b[] = "b";
    fiber_start(&first, advanceOnFiber, a);
    fiber_start(&second, advanceOnFiber, b);
    CHECK(fiber_resume(&first) && fiber_resume(&second) && happened(""));

    TNTimerQueue *driven = manualQueue();
    schedule(driven, 1, [Actor actor:'c'], @selector(fail), NO);
    CHECK(tn_timers_advance([driven handle], 1000000000) == 1 && happened("!c"));
}
#endif

static void runExceptionTests(void) {
    TNSetUnhandledExceptionHandler(noteUnhandled);
    RUN(the_second_of_three_raises);
    RUN(nested_advances_keep_their_own);
    RUN(a_frame_is_finished_first);
    RUN(an_exception_from_dealloc_stops_short_of_the_library);
#if defined(__linux__)
    RUN(fibers_that_end_in_the_order_they_began_keep_their_own);
#endif
}
