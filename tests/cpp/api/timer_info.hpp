// Looking at a queue's timers, changing them as a game does, and the callables that they store.
#include "../support.hpp"

namespace timer_info {

using tenure::Timer;
using tenure::TimerInfo;
using tenure::TimerOptions;
using tenure::TimerQueue;

struct Player : tenure::Object {};

// Each of these types has the same code, and fits in a timer.
template <int>
struct Small {
    char letter;
    void operator()() { events += letter++; }
};

struct Large {
    std::string text;
    void operator()() const { events += text; }
};

void info_describes_a_timer_even_when_it_is_overdue() {
    const TimerQueue queue;
    const auto player = tenure::create<Player>();
    const Timer timer = queue.start(
        TimerOptions().after(seconds(2)).every(seconds(5)).count(3).target(player), Small<0>{'a'});
    queue.after(seconds(1), [&] {
        const TimerInfo info = timer.info();
        CHECK(info && info.timer() == timer && info.target() == player.handle() &&
              !info.is_paused());
        CHECK(info.deadline() == seconds(2) && info.remaining() == seconds(0));
        CHECK(info.interval() == seconds(5) && info.count() == 3);
    });
    CHECK(queue.advance_to(seconds(4)) == 2 && happened("a") && timer.pause());
    CHECK(timer.info().is_paused() && timer.info().count() == 2);
    CHECK(timer.info().remaining() == seconds(3) && timer.info().deadline() == tenure::never());
    CHECK(timer.cancel() && !timer.info() && !Timer().info());
}

void a_callable_is_found_only_by_its_own_type_and_while_it_lives() {
    const TimerQueue queue;
    const Timer small = queue.every(seconds(1), Small<0>{'a'});
    const Timer large = queue.every(seconds(1), Large{"!"});
    CHECK(queue.advance_by(seconds(1)) == 2 && happened("a!"));
    const TimerInfo of_small = small.info(), of_large = large.info();
    CHECK(of_small.callback<Small<0>>()->letter == 'b' && of_large.callback<Large>()->text == "!");
    CHECK(!of_small.callback<Small<1>>() && !of_small.callback<Large>());
    CHECK(!of_large.callback<Small<0>>() && large.cancel() && !of_large.callback<Large>());
}

void a_timer_goes_on_in_another_queue() {
    const TimerQueue first, second(seconds(100));
    const auto player = tenure::create<Player>();
    const auto options = TimerOptions().every(seconds(3)).count(3).target(player).retain_target();
    const Timer timer = first.start(options, Small<0>{'a'});
    CHECK(first.advance_to(seconds(4)) == 1);
    const TimerInfo info = timer.info();
    const Timer moved = second.start(info.options(), *info.callback<Small<0>>());
    CHECK(timer.cancel() && player->retain_count() == 2 && moved.info().deadline() == seconds(102));
    CHECK(second.advance_stepwise(seconds(999)) == 2 && happened("abc"));
}

void a_listing_is_in_order_and_survives_edits() {
    const TimerQueue queue;
    const auto player = tenure::create<Player>();
    queue.after(seconds(3), player, Small<0>{'c'});
    const Timer second = queue.after(seconds(2), Small<0>{'b'});
    queue.after(seconds(1), player, Small<0>{'a'});
    const auto log = [](const TimerInfo &info) { events += info.callback<Small<0>>()->letter; };
    CHECK(queue.for_each(log) && happened("abc") && queue.for_each(player, log) && happened("ac"));
    CHECK(queue.for_each([&](const TimerInfo &info) { return log(info), false; }) && happened("a"));
    queue.for_each([&](const TimerInfo &info) {
        log(info);
        second.cancel();
        queue.after(seconds(0), Small<0>{'x'});
    });
    CHECK(happened("ac") && queue.size() == 4);
}

void haste_and_stun() {
    const TimerQueue queue;
    const auto player = tenure::create<Player>();
    const Timer swing = queue.every(seconds(4), player, Small<0>{'a'});
    CHECK(swing.set_interval(seconds(2)) && queue.delay_target(player, seconds(1)) == 1);
    CHECK(queue.advance_stepwise(seconds(4)) == 0 && queue.advance_stepwise(seconds(9), 2) == 2);
    CHECK(queue.now() == seconds(7) && queue.advance_stepwise(seconds(9)) == 1 && happened("abc"));
    CHECK(swing.set_interval(seconds(-1)) && swing.info().interval().count() == 1);
    CHECK(swing.cancel() && !swing.set_interval(seconds(1)));
}

void counters_are_read_and_reset() {
    const TimerQueue queue;
    queue.every(seconds(1), [] {});
    queue.after(seconds(1), [] {}).cancel();
    CHECK(queue.advance_to(seconds(3)) == 1 && queue.post([] {}));
    const tn_timers_stats stats = queue.stats();
    CHECK(stats.live == 1 && stats.fired == 1 && stats.cancelled == 1 && stats.missed == 2);
    CHECK(stats.backlog == 1 && stats.worst_lateness == 2000000000);
    CHECK(queue.reset_stats() && queue.stats().fired == 0 && queue.stats().live == 1);
}

#if TN_DETAIL_EXCEPTIONS
void exceptions_arrive_from_small_lambdas_and_listings() {
    const TimerQueue queue;
    char letter = 'a';
    queue.every(seconds(1), [letter]() mutable { throw letter++; });
    CHECK(thrown([&] { queue.advance_by(seconds(1)); }) == 'a');
    CHECK(thrown([&] { queue.advance_stepwise(seconds(2)); }) == 'b');
    CHECK(thrown([&] { queue.for_each([](const TimerInfo &) { throw 'v'; }); }) == 'v');
}
#endif

void run() {
    RUN(a_callable_is_found_only_by_its_own_type_and_while_it_lives);
    RUN(counters_are_read_and_reset);
    RUN(info_describes_a_timer_even_when_it_is_overdue);
    RUN(a_timer_goes_on_in_another_queue);
    RUN(a_listing_is_in_order_and_survives_edits);
    RUN(haste_and_stun);
#if TN_DETAIL_EXCEPTIONS
    RUN(exceptions_arrive_from_small_lambdas_and_listings);
#endif
}

} // namespace timer_info
