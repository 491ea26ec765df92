// The types that replace Asio's: their interface, and the contexts that they run on.
#pragma once

#include "support.hpp"

#include <tenure/asio/deadline_timer.hpp>

#include <deque>

namespace posix_time = boost::posix_time;
using tenure::asio::deadline_timer;

static void a_timer_is_made_from_a_context_or_an_executor() {
    Loop loop;
    const auto strand = net::make_strand(loop.io);
    steady_timer unset(loop.io), at(loop.io, past(1)), after(loop.io.get_executor(), hours(1));
    steady_timer in_strand(strand, past(2));
    tenure::asio::system_timer wall(loop.io, hours(1));
    CHECK(loop.io.run() == 0 && unset.expiry() == steady_timer::time_point());
    CHECK(in_strand.get_executor() == net::any_io_executor(strand));

    after.async_wait(loop.note('d'));
    wall.async_wait(loop.note('e'));
    in_strand.async_wait(loop.note('c', [&] {
        CHECK(strand.running_in_this_thread());
        CHECK(after.cancel() == 1 && wall.cancel() == 1);
    }));
    at.async_wait(loop.note('b'));
    unset.async_wait(loop.note('a'));
    CHECK(loop.run() == "a+b+c+d-e-");
}

static void one_wait_is_one_run() {
    Loop loop;
    steady_timer subject(loop.io, milliseconds(1));
    subject.async_wait(loop.note('a'));
    CHECK(loop.io.run_one() == 1 && loop.log == "a+" && loop.io.stopped());
    CHECK(steady_timer::clock_type::now() >= subject.expiry());
}

static void the_older_members_are_kept() {
    Loop loop;
    steady_timer subject(loop.io);
    error_code error = net::error::eof;
    CHECK(subject.expires_from_now(hours(2), error) == 0 && !error);
    CHECK(subject.expires_from_now() > hours(1) && subject.expires_at() == subject.expiry());
    for (char name : {'a', 'b', 'c'}) subject.async_wait(loop.note(name));
    CHECK(subject.cancel_one(error) == 1 && subject.cancel(error) == 2);
    subject.async_wait(loop.note('d'));
    CHECK(subject.expires_at(steady_timer::time_point::min(), error) == 1);
    CHECK(subject.expires_from_now() == steady_timer::duration::min());
    subject.expires_from_now(milliseconds(2));
    subject.wait(error);
    CHECK(!error && steady_timer::clock_type::now() >= subject.expiry());
    CHECK(loop.run() == "a-b-c-d-");
}

static void waits_move_between_contexts_and_executor_types() {
    using concrete = steady_timer::rebind_executor<net::io_context::executor_type>::other;
    static_assert(std::is_nothrow_move_constructible<steady_timer>::value, "for vectors");
    static_assert(std::is_same<concrete::traits_type, net::steady_timer::traits_type>::value, "");
    Loop loop, other;
    concrete source(loop.io, past());
    steady_timer target(other.io, hours(1));
    source.async_wait(loop.note('s'));
    target.async_wait(other.note('t'));
    target = std::move(source);
    CHECK(target.expiry() == past() && source.cancel() == 0);
    CHECK(other.run() == "t-");
    target.async_wait(loop.note('u'));
    CHECK(loop.run() == "s+u+");
}

static void a_due_drop_in_that_is_cancelled_never_succeeds() {
    Loop loop;
    const net::any_io_executor plain = loop.io.get_executor(), strand = net::make_strand(loop.io);
    for (const net::any_io_executor &executor : {plain, strand}) {
        steady_timer first(executor, past(1)), moved(executor, past(2));
        std::unique_ptr<steady_timer> destroyed(new steady_timer(executor, past(3)));
        first.async_wait(loop.note('a', [&] {
            CHECK(moved.expires_after(hours(1)) == 1);
            destroyed.reset();
        }));
        moved.async_wait(loop.note('m'));
        destroyed->async_wait(loop.note('d'));
        CHECK(loop.run() == "a+m-d-");
    }
}

static void a_stop_inside_a_strand_holds_back_the_rest() {
    Loop loop;
    steady_timer first(net::make_strand(loop.io), past(1));
    steady_timer second(net::make_strand(loop.io), past(2));
    first.async_wait(loop.note('a', [&] { loop.io.stop(); }));
    second.async_wait(loop.note('b'));
    CHECK(loop.run() == "a+");
    CHECK(loop.run() == "b+");
}

// With this many, a cancel that walked the list would take billions of steps.
static void waiters_are_woken_one_by_one_in_order() {
    net::io_context io;
    steady_timer gate(io, steady_timer::time_point::max());
    constexpr int waiters = 100000;
    int woken = 0;
    for (int i = 0; i < waiters; i++) {
        gate.async_wait([&woken, i](error_code error) { CHECK(error && woken++ == i); });
    }
    for (int i = 0; i < waiters; i++) CHECK(gate.cancel_one() == 1);
    io.run();
    CHECK(woken == waiters && gate.cancel_one() == 0);
}

static void a_context_that_ends_frees_its_handlers() {
    std::unique_ptr<net::io_context> io(new net::io_context);
    net::io_context elsewhere;
    std::string log;
    steady_timer survivor(*io, past());
    survivor.async_wait(net::bind_executor(elsewhere, Note{&log, 's', nullptr}));
    auto self = std::make_shared<steady_timer>(*io, hours(1));
    self->async_wait([self](error_code) { CHECK(false); });
    const std::weak_ptr<steady_timer> watched = self;
    self.reset();
    io->poll();
    io.reset();
    CHECK(watched.expired());
    elsewhere.run();
    CHECK(log == "s-");
    CHECK(throws<boost::system::system_error>([&] { survivor.async_wait(Note{&log, 'x', {}}); }));
}

// Keeps its work in std::function, which must be able to copy it.
struct ListExecutor {
    net::execution_context &query(net::execution::context_t) const noexcept { return *context; }
    void execute(std::function<void()> work) const { list->push_back(work); }
    bool operator==(const ListExecutor &other) const noexcept { return list == other.list; }
    bool operator!=(const ListExecutor &other) const noexcept { return list != other.list; }

    net::execution_context *context;
    std::deque<std::function<void()>> *list;
};

static void an_executor_may_copy_or_drop_its_work() {
    Loop loop;
    std::deque<std::function<void()>> list;
    steady_timer::rebind_executor<ListExecutor>::other subject(ListExecutor{&loop.io, &list});
    for (char name : {'a', 'b', 'c'}) subject.async_wait(loop.note(name));
    CHECK(loop.run().empty() && list.size() == 3);
    list.erase(list.begin() + 1);
    list[0]();
    CHECK(subject.cancel() == 1);
    list[1]();
    CHECK(loop.log == "a+c-");
}

// Newer versions of Asio deprecate `wrap`.
#if BOOST_VERSION < 108400
static void a_wrapped_handler_runs_in_its_strand() {
    Loop loop;
    net::io_context::strand strand(loop.io);
    steady_timer subject(loop.io, past());
    subject.async_wait(
        strand.wrap(loop.note('a', [&] { CHECK(strand.running_in_this_thread()); })));
    CHECK(loop.run() == "a+");
}
#endif

static void deadline_timers_take_posix_time() {
    Loop loop;
    deadline_timer soon(loop.io, posix_time::milliseconds(2)), unset(loop.io);
    deadline_timer never(loop.io.get_executor(), posix_time::ptime(posix_time::pos_infin));
    CHECK(unset.expires_at().is_not_a_date_time() && never.expires_from_now().is_pos_infinity());
    never.async_wait(loop.note('n'));
    deadline_timer moved(std::move(never));
    unset.async_wait(loop.note('u'));
    soon.async_wait(loop.note('s', [&] {
        CHECK(deadline_timer::traits_type::now() >= soon.expires_at());
        CHECK(never.cancel() == 0 && moved.expires_from_now(posix_time::milliseconds(1)) == 1);
    }));
    CHECK(loop.run() == "u+s+n-");
    moved.wait();
    CHECK(moved.expires_from_now() <= posix_time::seconds(0));
}

static void run_drop_in_tests() {
    RUN(a_timer_is_made_from_a_context_or_an_executor);
    RUN(one_wait_is_one_run);
    RUN(the_older_members_are_kept);
    RUN(waits_move_between_contexts_and_executor_types);
    RUN(a_due_drop_in_that_is_cancelled_never_succeeds);
    RUN(a_stop_inside_a_strand_holds_back_the_rest);
    RUN(waiters_are_woken_one_by_one_in_order);
    RUN(a_context_that_ends_frees_its_handlers);
    RUN(an_executor_may_copy_or_drop_its_work);
#if BOOST_VERSION < 108400
    RUN(a_wrapped_handler_runs_in_its_strand);
#endif
    RUN(deadline_timers_take_posix_time);
}
