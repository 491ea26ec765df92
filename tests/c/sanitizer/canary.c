/* Has the library's own code read past a block, which only an instrumented library notices. */
#include <stdlib.h>
#include <tenure.h>

int main(void) {
    tn_timer *one_timer = calloc(1, sizeof *one_timer);
    return (int)tn_timers_cancel_many(tn_timers_create(0), one_timer, 2);
}
