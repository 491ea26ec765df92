// One translation unit, because Foundation's headers are most of the build.
#import "arrays.h"
#import "dictionaries.h"
#import "exceptions.h"
#import "frames.h"
#import "objects.h"
#import "passes.h"
#import "run_loop.h"
#import "threads.h"
#import "timers.h"

int main(void) {
    runObjectTests();
    runTimerTests();
    runFrameTests();
    runExceptionTests();
    runArrayTests();
    runDictionaryTests();
    runPassTests();
    runRunLoopTests();
    runThreadTests();
    return 0;
}
