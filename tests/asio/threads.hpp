// Asio's rules for threads, on the types that replace its timers.
#pragma once

#include "support.hpp"

#include <boost/asio/thread_pool.hpp>
#include <deque>
#if BOOST_VERSION >= 107700
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#endif

static void run_on_threads(net::io_context &io, int count) {
    std::vector<std::thread> threads;
    for (int i = 0; i < count; i++) threads.emplace_back([&] { io.run(); });
    for (std::thread &each : threads) each.join();
}

// Moves its timer at random while that comes due on other threads. Only its strand guards it.
struct Session {
    Session(const net::any_io_executor &strand, unsigned seed) : idle(strand), random(seed) {}

    void step() {
        cancelled += idle.expires_after(std::chrono::microseconds(random() % 3 * 20));
        const int serial = ++started;
        idle.async_wait([this, serial](error_code error) {
            CHECK(bool(error) == (serial != started));
            completed++;
            aborted += bool(error);
        });
        if (started < steps) net::post(idle.get_executor(), [this] { step(); });
    }

    static constexpr int steps = 500;
    steady_timer idle;
    std::mt19937 random;
    int started = 0, completed = 0;
    size_t cancelled = 0, aborted = 0;
};

static void check_sessions(const net::any_io_executor &executor, const std::function<void()> &run) {
    std::deque<Session> sessions;
    for (unsigned seed = 0; seed < 16; seed++) {
        Session &added = sessions.emplace_back(net::make_strand(executor), seed);
        net::post(added.idle.get_executor(), [&added] { added.step(); });
    }
    run();
    for (const Session &each : sessions) {
        CHECK(each.completed == Session::steps && each.aborted == each.cancelled);
    }
}

static void several_threads_run_one_context() {
    net::io_context io;
    check_sessions(io.get_executor(), [&] { run_on_threads(io, 4); });
}

static void a_thread_pool_runs_timers_until_it_is_joined() {
    net::thread_pool pool(4);
    steady_timer subject(pool, milliseconds(5));
    std::atomic<bool> has_fired{false};
    subject.async_wait([&](error_code error) { has_fired = !error; });
    check_sessions(pool.get_executor(), [&] { pool.join(); });
    CHECK(has_fired);
}

// Each handler blocks until the next has run: one that is due with it, and one that is due later.
static void a_handler_that_blocks_holds_back_no_other() {
    net::io_context io;
    steady_timer first(io, past(1)), second(io, past(2)), third(io, milliseconds(5));
    std::promise<void> second_ran, third_ran;
    int calls = 0;
    first.async_wait([&](error_code) {
        second_ran.get_future().wait();
        calls++;
    });
    second.async_wait([&](error_code) {
        third_ran.get_future().wait();
        calls++;
        second_ran.set_value();
    });
    third.async_wait([&](error_code) {
        calls++;
        third_ran.set_value();
    });
    run_on_threads(io, 3);
    CHECK(calls == 3);
}

// The timer is set from outside the context, and ends as soon as its handler has run.
static void threads_outside_the_context_use_their_own_timers() {
    net::thread_pool pool(2);
    const auto use = [&] {
        for (int i = 0; i < 300; i++) {
            steady_timer subject(pool, i % 2 ? hours(1) : hours(0));
            std::promise<bool> outcome;
            std::future<bool> was_aborted = outcome.get_future();
            subject.async_wait([outcome = std::move(outcome)](error_code error) mutable {
                outcome.set_value(bool(error));
            });
            const bool is_cancelled = i % 3 != 0 || i % 2 ? subject.cancel() == 1 : false;
            CHECK(was_aborted.get() == is_cancelled);
        }
    };
    std::thread first(use), second(use);
    first.join();
    second.join();
    pool.join();
}

#if BOOST_VERSION >= 107700
// As in a parallel group, whose first completion cancels the rest from whichever thread it is on.
static void a_signal_may_race_with_its_completion() {
    net::thread_pool pool(2);
    std::atomic<int> calls{0};
    steady_timer subject(pool, past());
    for (int i = 0; i < 1000; i++) {
        net::cancellation_signal signal;
        subject.async_wait(
            net::bind_cancellation_slot(signal.slot(), [&](error_code) { calls++; }));
        if (i % 2) std::this_thread::yield();
        signal.emit(net::cancellation_type::terminal);
    }
    pool.join();
    CHECK(calls == 1000);
}
#endif

static void run_thread_tests() {
    RUN(several_threads_run_one_context);
    RUN(a_thread_pool_runs_timers_until_it_is_joined);
    RUN(a_handler_that_blocks_holds_back_no_other);
    RUN(threads_outside_the_context_use_their_own_timers);
#if BOOST_VERSION >= 107700
    RUN(a_signal_may_race_with_its_completion);
#endif
}
