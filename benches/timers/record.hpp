// What the contenders share: virtual time and the user's record.
//
// A contender is a class that owns a queue and `count` records, each with one timer:
//
//   start(i, delay)       start_repeating(i, delay, period)      cancel(i)
//   restart(i, delay)     restart_repeating(i, delay, period)    run(), which calls what is due
#pragma once

#include "../harness.hpp"

namespace timers {

constexpr uint64_t microsecond = 1000;
constexpr uint64_t millisecond = 1000 * microsecond;
constexpr uint64_t second = 1000 * millisecond;

// Always a whole millisecond, so that every contender's clock holds it exactly.
constexpr uint64_t virtual_origin = 1000 * second;
inline uint64_t virtual_now = virtual_origin;
// Whether a look at the virtual clock reads the real one too, so that it costs as much.
inline bool clock_costs_real_time = false;

// The 64 bytes of the user's own that each callback writes to.
struct Payload {
    uint32_t calls;
    uint32_t last_call_ms;
    uint64_t deadline; // these two serve the peers that repeat by starting again
    uint64_t period;
    char rest[40];

    void note_call() {
        calls++;
        last_call_ms = uint32_t(virtual_now / millisecond);
    }
};
static_assert(sizeof(Payload) == 64);

// The peers' timers are embedded in the record, which is their best case. Ours is a handle there.
template <class Timer>
struct Record {
    Timer timer;
    Payload payload;
};

template <class Timer>
class Records {
public:
    static constexpr size_t embedded_bytes = sizeof(Timer);

    Payload &payload(size_t i) { return records_[i].payload; }

protected:
    std::vector<Record<Timer>> records_;
};

} // namespace timers
