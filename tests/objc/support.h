#import "../c/check.h"
#import <TenureKit.h>
#include <math.h>
#include <objc/runtime.h>

// What has happened since the last look, one character for each event.
static char events[64];

static void note(char event) {
    CHECK(strlen(events) + 1 < sizeof events);
    events[strlen(events)] = event;
}

static bool happened(const char *expected) {
    const bool same = strcmp(events, expected) == 0;
    if (!same) fprintf(stderr, "expected \"%s\", saw \"%s\"\n", expected, events);
    memset(events, 0, sizeof events);
    return same;
}

#define POOLED(...)                                                                                \
    do {                                                                                           \
        NSAutoreleasePool *scope = [NSAutoreleasePool new];                                        \
        __VA_ARGS__;                                                                               \
        [scope drain];                                                                             \
    } while (0)

#define TEST(test)                                                                                 \
    static void test##_body(void);                                                                 \
    static void test(void) {                                                                       \
        POOLED(test##_body());                                                                     \
        memset(events, 0, sizeof events);                                                          \
    }                                                                                              \
    static void test##_body(void)

#define CHECK_RAISES(expected, ...)                                                                \
    do {                                                                                           \
        NSString *volatile raised = nil;                                                           \
        @try {                                                                                     \
            __VA_ARGS__;                                                                           \
        } @catch (NSException * exception) {                                                       \
            raised = [exception name];                                                             \
        }                                                                                          \
        CHECK([raised isEqual:expected]);                                                          \
    } while (0)

static bool isError(NSError *error, tn_status code, NSString *text) {
    return [[error domain] isEqual:TNErrorDomain] && [error code] == code &&
           [[error localizedDescription] rangeOfString:text].location != NSNotFound;
}

// Notes its letter for each call, and the capital when it is deallocated.
@interface Actor : NSObject {
@public
    char letter;
    NSTimeInterval elapsed;
    id argument;
}
+ (id)newWithLetter:(char)initial;
+ (id)actor:(char)initial;
- (void)act;
- (void)actWith:(id)object;
- (void)setArgument:(id)object;
- (void)update:(NSTimeInterval)delta;
- (void)updateWithFloat:(float)delta;
- (void)fail;
- (void)releaseItself;
@end

@implementation Actor
+ (id)newWithLetter:(char)initial {
    Actor *actor = [self new];
    actor->letter = initial;
    return actor;
}
+ (id)actor:(char)initial {
    return [[self newWithLetter:initial] autorelease];
}
- (void)act {
    note(letter);
}
- (void)actWith:(id)object {
    argument = object;
    [self act];
}
- (void)setArgument:(id)object {
    [self actWith:object];
}
- (void)update:(NSTimeInterval)delta {
    elapsed += delta;
    [self act];
}
- (void)updateWithFloat:(float)delta {
    [self update:delta];
}
- (void)fail {
    [NSException raise:[NSString stringWithFormat:@"%c", letter] format:@"as asked"];
}
- (void)releaseItself {
    [self release];
    [self act];
}
- (void)dealloc {
    note((char)(letter - 'a' + 'A'));
    [super dealloc];
}
@end

static TNTimerQueue *manualQueue(void) {
    return [[[TNTimerQueue alloc] initWithTime:0] autorelease];
}

static TNTimer *schedule(TNTimerQueue *queue, NSTimeInterval interval, id target, SEL selector,
                         BOOL repeats) {
    TNTimer *timer = [queue scheduleTimerWithTimeInterval:interval
                                                   target:target
                                                 selector:selector
                                                 userInfo:nil
                                                  repeats:repeats
                                                    error:NULL];
    CHECK(timer != nil);
    return timer;
}
