#import "TenureKit.h"

int main(void) {
    NSAutoreleasePool *pool = [NSAutoreleasePool new];
    TNTimerQueue *queue = [[TNTimerQueue alloc] initWithTime:0];
    BOOL counted = tn_live_count() == 1;
    [queue release];
    [pool drain];
    return counted && tn_live_count() == 0 ? 0 : 1;
}
