// Which callables a timer stores with no allocation. A program of its own, since it replaces `new`.
#include "../c/check.h"

#include <new>
#include <tenure/timer_queue.hpp>

static size_t allocations;

TN_DETAIL_NOT_INLINED void *operator new(size_t size) { return allocations++, malloc(size); }
TN_DETAIL_NOT_INLINED void operator delete(void *memory) noexcept { free(memory); }

using std::chrono::seconds;

static void a_lambda_of_16_bytes_needs_none_and_keeps_its_state() {
    const tenure::TimerQueue queue;
    uint64_t total = 0, step = 1, *const sum = &total;
    queue.after(seconds(9), [] {}).cancel();
    const uint64_t news = allocations, bytes = queue.stats().bytes;
    const tenure::Timer timer =
        queue.every(seconds(1), [sum, step]() mutable { *sum += step *= 2; });
    CHECK(queue.advance_by(seconds(1)) == 1 && queue.advance_stepwise(seconds(3)) == 2);
    CHECK(total == 2 + 4 + 8 && timer.cancel() && allocations == news);

    queue.after(seconds(1), [sum, step] { *sum = step; });
    CHECK(allocations == news && queue.stats().bytes == bytes);
    queue.after(seconds(1), [sum, step, bytes] { *sum = step + bytes; });
    CHECK(allocations == news + 1);
}

int main() { RUN(a_lambda_of_16_bytes_needs_none_and_keeps_its_state); }
