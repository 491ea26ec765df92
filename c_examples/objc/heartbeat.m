// A connection pings on a repeating timer, driven by the run loop, and nobody has to stop it.
#import <TenureKit.h>

static int pingsSent;

@interface Connection : NSObject
- (BOOL)startOnQueue:(TNTimerQueue *)queue error:(NSError **)error;
@end

@implementation Connection

- (void)ping:(TNTimer *)timer {
    printf("ping %d to %s\n", ++pingsSent, [[timer userInfo] UTF8String]);
}

- (BOOL)startOnQueue:(TNTimerQueue *)queue error:(NSError **)error {
    return [queue scheduleTimerWithTimeInterval:0.02
                                         target:self
                                       selector:@selector(ping:)
                                       userInfo:@"the lobby"
                                        repeats:YES
                                          error:error] != nil;
}

@end

int main(void) {
    NSAutoreleasePool *pool = [NSAutoreleasePool new];
    NSRunLoop *loop = [NSRunLoop currentRunLoop];
    NSArray *modes = [NSArray arrayWithObject:NSDefaultRunLoopMode];
    TNTimerQueue *queue = [[TNTimerQueue new] autorelease];
    Connection *connection = [Connection new];

    NSError *error = nil;
    if (![queue scheduleInRunLoop:loop forModes:modes error:&error] ||
        ![connection startOnQueue:queue error:&error]) {
        NSLog(@"%@", [error localizedDescription]);
        return 1;
    }
    while (pingsSent < 3) [loop runUntilDate:[NSDate dateWithTimeIntervalSinceNow:0.01]];

    // An NSTimer would keep the connection alive, and pinging, for ever.
    [connection release];
    const int pingsAtRelease = pingsSent;
    [loop runUntilDate:[NSDate dateWithTimeIntervalSinceNow:0.05]];
    printf("%d pings after the release\n", pingsSent - pingsAtRelease);

    [pool drain];
    return pingsSent == pingsAtRelease ? 0 : 1;
}
