// Clocks that step, and whose ticks and epochs are not the library's.
#pragma once

#include "support.hpp"

// A wall clock that the test sets. Its tick is not a whole number of nanoseconds.
struct SetClock {
    using duration = std::chrono::duration<std::int64_t, std::ratio<1, 60>>;
    using rep = duration::rep;
    using period = duration::period;
    using time_point = std::chrono::time_point<SetClock>;
    static constexpr bool is_steady = false;

    static time_point now() { return reading; }
    // As wait traits, it has Asio look at the clock again at once.
    static duration to_wait_duration(const duration &) { return duration(0); }

    static inline time_point reading;
};

using set_timer = tenure::asio::basic_waitable_timer<SetClock, SetClock>;

static std::string fired_by(Loop &loop, SetClock::time_point time) {
    SetClock::reading = time;
    loop.io.restart();
    for (int i = 0; i < 20; i++) loop.io.poll();
    return std::exchange(loop.log, "");
}

static void timers_follow_their_clock_both_ways() {
    const SetClock::duration tick(1);
    // Before the epoch, at it, and further after it than nanoseconds can count.
    for (const hours since_epoch : {hours(-99999), hours(0), hours(9999999)}) {
        const SetClock::time_point start = SetClock::reading = SetClock::time_point(since_epoch);
        Loop loop;
        set_timer first(loop.io, hours(1)), second(loop.io, hours(2)), between(loop.io);
        set_timer never(loop.io, SetClock::duration::max());
        first.async_wait(loop.note('a'));
        second.async_wait(loop.note('c'));
        never.async_wait(loop.note('n'));
        CHECK(fired_by(loop, start + hours(1) - tick).empty());
        CHECK(fired_by(loop, start + hours(1)) == "a+");

        // After a step back, a time that had been passed lies ahead again.
        CHECK(fired_by(loop, start - hours(5)).empty());
        first.expires_after(hours(1));
        first.async_wait(loop.note('a'));
        between.expires_at(start);
        between.async_wait(loop.note('b'));
        CHECK(fired_by(loop, start - hours(4) - tick).empty());
        CHECK(fired_by(loop, start - hours(4)) == "a+");
        CHECK(fired_by(loop, start - tick).empty());
        CHECK(fired_by(loop, start + hours(2) - tick) == "b+");
        CHECK(fired_by(loop, start + hours(99999)) == "c+");
        CHECK(never.cancel() == 1 && loop.run() == "n-");
    }
}

// Enough timers for each of the wheel's sizes, most of them moved before they are due.
static void many_timers_fire_in_order_and_on_time() {
    for (const size_t count : {5, 500, 5000}) {
        const SetClock::time_point start = SetClock::reading;
        Loop loop;
        std::mt19937 random(7);
        std::vector<set_timer> timers;
        size_t fired = 0;
        SetClock::time_point latest = start;
        const auto set = [&](size_t index) {
            timers[index].expires_at(start + SetClock::duration(1 + random() % 100000));
            timers[index].async_wait([&, index](error_code error) {
                if (error) return;
                CHECK(timers[index].expiry() >= latest &&
                      timers[index].expiry() <= SetClock::now());
                latest = timers[index].expiry();
                fired++;
            });
        };
        while (timers.size() < count) {
            timers.emplace_back(loop.io);
            set(timers.size() - 1);
            set(random() % timers.size());
        }
        for (int step = 1; step <= 20; step++) {
            const SetClock::time_point now = start + SetClock::duration(step * 5000);
            const auto is_due = [&](const set_timer &each) { return each.expiry() <= now; };
            fired_by(loop, now);
            CHECK(fired == size_t(std::count_if(timers.begin(), timers.end(), is_due)));
        }
        CHECK(fired == count && loop.io.stopped());
    }
}

static void run_clock_tests() {
    RUN(timers_follow_their_clock_both_ways);
    RUN(many_timers_fire_in_order_and_on_time);
}
