#include "CCScheduler.h"

#include <tenure.h>

int main() {
    cocos2d::CCScheduler scheduler;
    return tn_is_alive(scheduler.getTenureRef()) ? 0 : 1;
}
