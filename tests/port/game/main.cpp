#include "base/CCScheduler.h"

#include <tenure.h>

// Succeeds if the game and the engine share one copy of tenure.
int main() {
    cocos2d::Scheduler scheduler;
    return tn_retain_count(scheduler.getTenureRef()) == 1 ? 0 : 1;
}
