// Durations, queues and scoped timers.
#include "../support.hpp"

#include <limits>
#include <thread>

namespace timers {

using tenure::Nanoseconds;
using tenure::ScopedTimer;
using tenure::Timer;
using tenure::TimerOptions;
using tenure::TimerQueue;

template <class Period, class Rep>
uint64_t in_ns(Rep count) {
    return tenure::Duration(std::chrono::duration<Rep, Period>(count)).nanoseconds();
}

void durations_clamp_and_round() {
    using Second = std::ratio<1>;
    using Double = std::numeric_limits<double>;
    CHECK(in_ns<Second>(-1) == 0 && in_ns<std::nano>(INT64_MIN) == 0 && in_ns<Second>(-0.5f) == 0);
    CHECK(in_ns<Second>(Double::quiet_NaN()) == 0 && in_ns<Second>(-Double::infinity()) == 0);
    CHECK(in_ns<Second>(Double::infinity()) == TN_NEVER && in_ns<Second>(1e300) == TN_NEVER);
    CHECK(in_ns<std::ratio<3600>>(INT64_MAX) == TN_NEVER && in_ns<std::exa>(1) == TN_NEVER);
    CHECK(in_ns<std::nano>(18446744073709551616.0) == TN_NEVER);
    CHECK(in_ns<Second>(18446744073) == 18446744073000000000u);
    CHECK(in_ns<Second>(18446744074) == TN_NEVER && in_ns<std::nano>(TN_NEVER - 1) == TN_NEVER - 1);
    CHECK(in_ns<std::milli>(INT32_MAX) == 2147483647000000u);
    CHECK(in_ns<Second>(static_cast<unsigned char>(200)) == 200000000000u);
    CHECK(in_ns<std::pico>(1) == 1 && in_ns<std::pico>(UINT64_MAX) == 18446744073709552u);
    CHECK(in_ns<std::ratio<1, 60>>(1) == 16666667 && in_ns<std::ratio<1, 60>>(60) == 1000000000);
    CHECK(in_ns<Second>(0.1) == 100000000 && in_ns<std::milli>(0.3) == 300000);
}

void time_has_64_bits() {
    const milliseconds wrap(int64_t(1) << 32);
    TimerQueue queue(wrap - milliseconds(1));
    queue.after(milliseconds(2), Logs('a'));
    queue.after(wrap, Logs('b'));
    const Timer distant = queue.after(std::chrono::hours::max(), Logs('c'));
    CHECK(queue.advance_to(wrap) == 0 && queue.timeout_ms() == 1);
    CHECK(queue.advance_by(milliseconds(1)) == 1 && happened("aA"));
    CHECK(queue.next_deadline() == 2 * wrap - milliseconds(1));
    CHECK(queue.advance_by(seconds(-5)) == 0 && queue.now() == wrap + milliseconds(1));
    CHECK(queue.advance_by(seconds::max()) == 1 && queue.now().count() >= TN_NEVER - 1);
    CHECK(distant.remaining() == tenure::never() && distant.cancel() && happened("bBC"));
}

void timers_repeat_pause_and_restart() {
    TimerQueue queue;
    const Timer timer = queue.every(seconds(2), Logs('a'));
    CHECK(queue.advance_by(seconds(1)) == 0 && timer.pause() && timer.is_paused());
    CHECK(queue.advance_by(seconds(9)) == 0 && timer.resume() && timer.remaining() == seconds(1));
    CHECK(queue.advance_by(seconds(1)) == 1 && timer.restart(seconds(-1)) && queue.size() == 1);
    CHECK(queue.advance_by(seconds(0)) == 1 && timer.cancel() && happened("aaA"));
    CHECK(timer && !timer.is_pending() && !timer.cancel() && !Timer().cancel());

    const Timer eager = queue.every(seconds(0), Logs('b'));
    CHECK(queue.advance_by(seconds(1)) == 1 && queue.advance_by(seconds(1)) == 1);
    CHECK(eager.cancel() && happened("bbB"));
}

void options_and_events() {
    TimerQueue queue(seconds(10));
    Timer timer;
    timer = queue.start(TimerOptions().at(seconds(11)).every(seconds(2)),
                        [&](const tenure::TimerEvent &event) {
                            CHECK(event.timer == timer && event.deadline == seconds(11));
                            CHECK(event.missed == 2 && event.timer.cancel());
                        });
    queue.start(TimerOptions().every(seconds(1)).count(3).catch_up(), Logs('a'));
    CHECK(queue.advance_within(seconds(15), 2) == 2 && happened("a"));
    CHECK(queue.advance_to(seconds(15)) == 2 && happened("aaA") && queue.size() == 0);
}

void timers_end_with_their_target() {
    TimerQueue queue;
    tenure::Ptr<Sprite> sprite = tenure::create<Sprite>('s');
    queue.every(seconds(1), sprite, Logs('a'));
    CHECK(queue.pause_target(sprite) == 1 && queue.advance_by(seconds(1)) == 0);
    CHECK(queue.resume_target(sprite.get()) == 1 && queue.advance_by(seconds(1)) == 1);
    queue.after(seconds(1), sprite.get(), Logs('b'));
    sprite.reset();
    CHECK(happened("as") && queue.advance_by(seconds(1)) == 0 && events.size() == 2);
    events.clear();

    Node *const kept = new Node('k');
    queue.start(TimerOptions().every(seconds(1)).target(kept).retain_target(), [] {});
    kept->release();
    CHECK(happened("") && queue.cancel_target(kept) == 1 && happened("k"));
}

void a_refused_callback_is_destroyed_uncalled() {
    const tenure::Scheduler not_a_queue;
    const TimerQueue queue = TimerQueue::from_handle(not_a_queue.handle());
    CHECK(!queue.after(seconds(0), Logs('a')));
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "tn_timer_start");
    CHECK(!queue.post(Logs('b')) && happened("AB"));
    CHECK_ERROR(TN_ERROR_WRONG_KIND, "tn_timers_post");
}

void a_missing_callback_is_refused() {
    const TimerQueue queue;
    void (*const no_function)() = nullptr;
    CHECK(!queue.after(seconds(0), no_function));
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "tn_timer_start");
    CHECK(!queue.post(std::function<void()>()));
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "tn_timers_post");
    CHECK(!tenure::Scheduler().add_update(&queue, 0, no_function));
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "tn_scheduler_add_update");
    CHECK(queue.post(tn_clear_error) && queue.advance_by(seconds(0)) == 0);
    CHECK(tn_last_error() == TN_OK);
}

void a_scoped_timer_cancels() {
    TimerQueue queue;
    {
        ScopedTimer first = queue.after(seconds(1), Logs('a'));
        ScopedTimer second = std::move(first);
        second = second.get();
        CHECK(!first && second->is_pending());
        second = queue.after(seconds(1), Logs('b'));
        first = queue.after(seconds(1), Logs('c'));
        CHECK(happened("A") && first.detach().is_pending());
    }
    CHECK(happened("B") && queue.advance_by(seconds(1)) == 1 && happened("cC"));
}

struct Ticker : tenure::Object {
    ScopedTimer timer;
};

void a_scoped_timer_outlives_its_queue_quietly() {
    ScopedTimer survivor;
    {
        TimerQueue queue;
        survivor = queue.after(seconds(1), Logs('a'));
        // This one is dropped while the queue is being destroyed.
        const tenure::Ptr<Ticker> ticker = tenure::create<Ticker>();
        ticker->timer = queue.every(seconds(1), [ticker] {});
    }
    CHECK(happened("A") && !survivor->is_pending() && !survivor->restart(seconds(1)));
}

void a_scoped_timer_dropped_on_another_thread_still_ends() {
    TimerQueue queue;
    ScopedTimer timer = queue.after(seconds(1), Logs('a'));
    std::thread([&] { timer.reset(); }).join();
    CHECK_ERROR(TN_ERROR_WRONG_THREAD, "tn_timer_cancel");
    CHECK(queue.advance_by(seconds(1)) == 0 && happened("A"));
}

void a_callback_may_drop_the_queue() {
    TimerQueue *const queue = new TimerQueue;
    queue->after(seconds(1), [queue] { delete queue; });
    queue->every(seconds(1), Logs('a'));
    CHECK(queue->advance_by(seconds(1)) == 2 && happened("aA"));
}

void other_threads_post_to_a_running_queue() {
    const TimerQueue queue = TimerQueue::realtime();
    const Nanoseconds start = tenure::now();
    std::thread sender([queue] {
        queue.post(Logs('a'));
        queue.post_start(TimerOptions().after(milliseconds(2)), [] { events += 'b'; });
    });
    sender.join();
    CHECK(queue.run() && happened("aAb") && tenure::now() - start >= milliseconds(2));

    CHECK(queue.disown());
    std::thread owner([queue] { CHECK(queue.run(tenure::RunMode::until_stopped)); });
    queue.post([&] { queue.stop(); });
    owner.join();
}

void run() {
    RUN(durations_clamp_and_round);
    RUN(time_has_64_bits);
    RUN(timers_repeat_pause_and_restart);
    RUN(options_and_events);
    RUN(timers_end_with_their_target);
    RUN(a_refused_callback_is_destroyed_uncalled);
    RUN(a_missing_callback_is_refused);
    RUN(a_scoped_timer_cancels);
    RUN(a_scoped_timer_outlives_its_queue_quietly);
    RUN(a_scoped_timer_dropped_on_another_thread_still_ends);
    RUN(a_callback_may_drop_the_queue);
    RUN(other_threads_post_to_a_running_queue);
}

} // namespace timers
