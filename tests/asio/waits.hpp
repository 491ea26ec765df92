// Waiting, cancelling and moving.
#pragma once

#include "support.hpp"

static void an_unused_queue_is_no_work() {
    Loop loop;
    timer idle(loop.timers, hours(1));
    CHECK(loop.io.run() == 0);
    CHECK(idle.cancel() == 0 && idle.cancel_one() == 0);
    CHECK(idle.get_executor() == loop.io.get_executor());
}

static void waits_complete_by_deadline_and_then_by_age() {
    Loop loop;
    timer late(loop.timers, past(2)), early(loop.timers, past(1)), tied(loop.timers, past(1));
    timer unset(loop.timers);
    late.async_wait(loop.note('e'));
    early.async_wait(loop.note('b'));
    tied.async_wait(loop.note('d'));
    early.async_wait(loop.note('c'));
    unset.async_wait(loop.note('a'));
    CHECK(loop.log.empty());
    CHECK(loop.run() == "a+b+c+d+e+");
    CHECK(early.cancel() == 0);
    early.async_wait(loop.note('f'));
    CHECK(loop.run() == "f+");
}

static void no_wait_is_early() {
    Loop loop;
    std::vector<timer> timers;
    int calls = 0;
    for (int i = 0; i < 50; i++) {
        timers.emplace_back(loop.timers, std::chrono::microseconds(i * 7919 % 20000));
        const timer::time_point expiry = timers.back().expiry();
        timers.back().async_wait([&calls, expiry](error_code error) {
            CHECK(!error && timer::clock_type::now() >= expiry);
            calls++;
        });
    }
    loop.run();
    CHECK(calls == 50);

    timers[0].expires_after(milliseconds(3));
    error_code error = net::error::eof;
    timers[0].wait(error);
    CHECK(!error && timer::clock_type::now() >= timers[0].expiry());
}

static void an_earlier_timer_moves_the_alarm() {
    Loop loop;
    timer far(loop.timers, hours(1)), near(loop.timers);
    far.async_wait(loop.note('f'));
    loop.io.poll();
    near.expires_after(milliseconds(2));
    near.async_wait(loop.note('n', [&] { far.cancel(); }));
    CHECK(loop.run() == "n+f-");
}

static void cancels_count_their_waits() {
    Loop loop;
    timer subject(loop.timers, hours(1));
    for (char name : {'a', 'b', 'c'}) subject.async_wait(loop.note(name));
    loop.io.poll();
    CHECK(subject.cancel_one() == 1);
    CHECK(loop.log.empty());
    loop.io.poll();
    CHECK(loop.log == "a-");
    CHECK(subject.cancel() == 2);
    CHECK(subject.cancel() == 0);
    CHECK(loop.run() == "a-b-c-");

    subject.async_wait(loop.note('d'));
    CHECK(subject.cancel_one() == 1);
    CHECK(loop.run() == "d-");
}

static void a_new_expiry_cancels() {
    Loop loop;
    timer first(loop.timers, hours(1)), second(loop.timers, hours(1));
    first.async_wait(loop.note('a'));
    second.async_wait(loop.note('b'));
    loop.io.poll();
    CHECK(first.expires_after(hours(2)) == 1 && first.expires_after(hours(3)) == 0);
    CHECK(second.expires_after(hours(2)) == 1);
    CHECK(loop.run() == "a-b-");
    CHECK(tn_timers_count(loop.timers.get()) == 0);

    first.async_wait(loop.note('c'));
    CHECK(first.expires_at(past()) == 1);
    first.async_wait(loop.note('d'));
    CHECK(loop.run() == "c-d+");
}

// More timers than one batch of restarts holds are moved, to expire in reverse order.
static void rearmed_timers_keep_exact_order() {
    Loop loop;
    std::vector<timer> timers;
    std::vector<int> order;
    for (int i = 0; i < 300; i++) {
        timers.emplace_back(loop.timers, past(i));
        timers.back().async_wait([](error_code error) { CHECK(bool(error)); });
    }
    for (int i = 0; i < 300; i++) {
        CHECK(timers[i].expires_at(i % 3 ? past(1000 - i) : timer::time_point::max()) == 1);
        timers[i].async_wait([&order, i](error_code error) {
            if (!error) order.push_back(i);
        });
    }
    loop.io.poll();
    CHECK(order.size() == 200 && std::is_sorted(order.rbegin(), order.rend()));
    CHECK(tn_timers_count(loop.timers.get()) == 100);
}

static void extreme_expiries_saturate() {
    Loop loop;
    timer never(loop.timers, timer::duration::max()),
        ancient(loop.timers, timer::time_point::min());
    timer negative(loop.timers, timer::duration::min());
    CHECK(never.expiry() == timer::time_point::max());
    never.async_wait(loop.note('n'));
    ancient.async_wait(loop.note('a'));
    negative.async_wait(loop.note('b'));
    loop.io.run_for(milliseconds(2));
    loop.io.poll();
    CHECK(loop.log == "a+b+" && !loop.io.stopped());
    never.cancel();
    CHECK(loop.run() == "a+b+n-");
}

// Both timers are due in one advance, and the first one's handler acts on the second.
template <class Bind>
void check_due_timers_can_be_stopped(Bind bind) {
    using Victim = std::unique_ptr<timer>;
    const std::function<void(Victim &, queue &)> ways[] = {
        [](Victim &victim, queue &) { CHECK(victim->cancel() == 1); },
        [](Victim &victim, queue &) { CHECK(victim->cancel_one() == 1); },
        [](Victim &victim, queue &) { CHECK(victim->expires_after(hours(1)) == 1); },
        [](Victim &victim, queue &) { CHECK(victim->expires_at(past()) == 1); },
        [](Victim &victim, queue &timers) { *victim = timer(timers); },
        [](Victim &victim, queue &) { timer(std::move(*victim)).expiry(); },
        [](Victim &victim, queue &) { victim.reset(); },
    };
    for (const auto &stop : ways) {
        Loop loop;
        timer first(loop.timers, past(1));
        Victim victim(new timer(loop.timers, past(2)));
        const auto executor = bind(loop.io);
        const auto stop_victim = [&] { stop(victim, loop.timers); };
        first.async_wait(net::bind_executor(executor, loop.note('a', stop_victim)));
        victim->async_wait(net::bind_executor(executor, loop.note('v')));
        CHECK(loop.run() == "a+v-");
    }
}

static void a_due_timer_that_is_stopped_never_succeeds() {
    check_due_timers_can_be_stopped([](net::io_context &io) { return io.get_executor(); });
    check_due_timers_can_be_stopped([](net::io_context &io) { return net::make_strand(io); });
    check_due_timers_can_be_stopped(
        [](net::io_context &io) { return net::io_context::strand(io); });
}

static void a_handler_can_cancel_its_timers_other_waits() {
    Loop loop;
    timer subject(loop.timers, past());
    subject.async_wait(loop.note('a', [&] { CHECK(subject.cancel() == 2); }));
    subject.async_wait(loop.note('b'));
    subject.async_wait(loop.note('c'));
    CHECK(loop.run() == "a+b-c-");
}

static void a_timer_at_an_old_address_is_unrelated() {
    Loop loop;
    timer first(loop.timers, past(1)), reused(loop.timers, past(2));
    reused.async_wait(loop.note('o'));
    first.async_wait(loop.note('a', [&] {
        reused.~timer();
        new (&reused) timer(loop.timers, hours(1));
        reused.async_wait(loop.note('n'));
    }));
    loop.io.poll();
    CHECK(loop.log == "a+o-");
    CHECK(reused.cancel() == 1);
    CHECK(loop.run() == "a+o-n-");
}

static void waits_move_with_their_timer() {
    Loop loop;
    queue other(loop.io);
    timer source(loop.timers, past(2)), target(other, hours(1)), first(loop.timers, past(1));
    source.async_wait(loop.note('s'));
    target.async_wait(loop.note('t'));
    timer middle(std::move(source));
    CHECK(middle.expiry() == past(2) && source.cancel() == 0);
    first.async_wait(loop.note('f', [&] { target = std::move(middle); }));
    CHECK(loop.run() == "f+s+t-");
    source.async_wait(loop.note('r'));
    CHECK(loop.run() == "r+");
    static_assert(std::is_nothrow_move_constructible<timer>::value, "vectors must move timers");
}

static void a_timer_that_rearms_itself_starves_nothing() {
    Loop loop;
    timer subject(loop.timers, past());
    int calls = 0;
    bool is_interrupted = false;
    std::function<void(error_code)> again = [&](error_code error) {
        CHECK(!error);
        if (++calls == 1000) net::post(loop.io, [&] { is_interrupted = true; });
        if (!is_interrupted) subject.async_wait(again);
    };
    subject.async_wait(again);
    subject.async_wait(again);
    loop.run();
    CHECK(calls >= 1000 && calls < 2000);
}

static void a_throwing_handler_loses_no_other() {
    Loop loop;
    timer subject(loop.timers, past()), later(loop.timers, milliseconds(2));
    timer cancelled(loop.timers);
    const auto fail = [] { throw std::runtime_error("from a handler"); };
    const tn_pool pool = tn_pool_current();
    cancelled.async_wait(loop.note('x', fail));
    cancelled.cancel();
    subject.async_wait(loop.note('a', fail));
    subject.async_wait(loop.note('b'));
    later.async_wait(loop.note('c'));
    CHECK(throws<std::runtime_error>([&] { loop.io.run(); }) && loop.log == "x-");
    CHECK(throws<std::runtime_error>([&] { loop.io.run(); }) && loop.log == "x-a+");
    CHECK(tn_pool_current() == pool);
    CHECK(loop.run() == "x-a+b+c+");
}

static void stopping_the_context_holds_back_the_rest() {
    Loop loop;
    timer first(loop.timers, past(1)), second(loop.timers, past(2));
    first.async_wait(loop.note('a', [&] { loop.io.stop(); }));
    second.async_wait(loop.note('b'));
    CHECK(loop.run() == "a+");
    CHECK(loop.run() == "b+");
}

// Handlers act at random on timers that are mostly due. A wait must succeed exactly if nothing
// cancelled it before its handler began.
static void random_handlers_agree_with_a_model() {
    Loop loop;
    std::mt19937 random(5);
    std::vector<timer> timers;
    while (timers.size() < 600) timers.emplace_back(loop.timers);
    std::vector<std::vector<size_t>> pending(timers.size());
    std::vector<bool> is_cancelled;
    size_t completed = 0, succeeded = 0;
    const auto note_cancel = [&](size_t index, size_t count) {
        CHECK(count == pending[index].size());
        for (size_t id : pending[index]) is_cancelled[id] = true;
        pending[index].clear();
    };
    std::function<void()> act = [&] {
        const size_t index = random() % timers.size(), id = is_cancelled.size();
        if (id == 20000) return;
        switch (random() % 6) {
        case 0:
            note_cancel(index, timers[index].cancel());
            break;
        case 1:
            note_cancel(index, timers[index].expires_at(past(int(random() % 99))));
            break;
        case 2:
            timers[index] = timer(std::move(timers[index]));
            break;
        }
        is_cancelled.push_back(false);
        pending[index].push_back(id);
        timers[index].async_wait([&, index, id](error_code error) {
            CHECK(bool(error) == is_cancelled[id]);
            if (!error) {
                CHECK(pending[index].front() == id);
                pending[index].erase(pending[index].begin());
                succeeded++;
            }
            completed++;
            act();
        });
    };
    for (int i = 0; i < 1000; i++) act();
    loop.run();
    CHECK(completed == 20000 && succeeded > 2000 && succeeded < 18000);
}

static void run_wait_tests() {
    RUN(an_unused_queue_is_no_work);
    RUN(waits_complete_by_deadline_and_then_by_age);
    RUN(no_wait_is_early);
    RUN(an_earlier_timer_moves_the_alarm);
    RUN(cancels_count_their_waits);
    RUN(a_new_expiry_cancels);
    RUN(rearmed_timers_keep_exact_order);
    RUN(extreme_expiries_saturate);
    RUN(a_due_timer_that_is_stopped_never_succeeds);
    RUN(a_handler_can_cancel_its_timers_other_waits);
    RUN(a_timer_at_an_old_address_is_unrelated);
    RUN(waits_move_with_their_timer);
    RUN(a_timer_that_rearms_itself_starves_nothing);
    RUN(a_throwing_handler_loses_no_other);
    RUN(stopping_the_context_holds_back_the_rest);
    RUN(random_handlers_agree_with_a_model);
}
