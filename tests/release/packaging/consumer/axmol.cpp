#include "base/Scheduler.h"

#include <tenure.h>

int main() {
    ax::Scheduler scheduler;
    return tn_is_alive(scheduler.getTenureRef()) ? 0 : 1;
}
