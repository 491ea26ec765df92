// Completion tokens, and what a handler may be associated with.
#pragma once

#include "support.hpp"

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#if BOOST_VERSION >= 107700
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#endif

// An old Boost has nothing for two of the tests to use, so the build on a new one must have both.
#if defined(WITH_NEW_BOOST) && (BOOST_VERSION < 107700 || !defined(BOOST_ASIO_HAS_CO_AWAIT))
#error "this Boost and compiler lack cancellation slots or coroutines"
#endif

template <class T>
struct CountingAllocator {
    using value_type = T;

    explicit CountingAllocator(int *counter) : blocks(counter) {}
    template <class Other>
    CountingAllocator(const CountingAllocator<Other> &other) : blocks(other.blocks) {}

    T *allocate(size_t count) {
        if (*blocks < 0) throw std::bad_alloc();
        ++*blocks;
        return std::allocator<T>().allocate(count);
    }
    void deallocate(T *memory, size_t count) {
        --*blocks;
        std::allocator<T>().deallocate(memory, count);
    }
    bool operator==(const CountingAllocator &other) const { return blocks == other.blocks; }
    bool operator!=(const CountingAllocator &other) const { return blocks != other.blocks; }

    int *blocks;
};

struct MoveOnlyHandler {
    using allocator_type = CountingAllocator<char>;
    allocator_type get_allocator() const noexcept { return allocator_type(blocks); }

    void operator()(error_code error) {
        CHECK(*blocks == 0);
        (*note)(error);
    }

    std::unique_ptr<Note> note;
    int *blocks;
};

static void a_move_only_handler_brings_its_allocator() {
    Loop loop;
    timer subject(loop.timers, past());
    int blocks = 0;
    const auto handler = [&](char name) {
        return MoveOnlyHandler{std::unique_ptr<Note>(new Note(loop.note(name))), &blocks};
    };
    subject.async_wait(handler('a'));
    CHECK(blocks == 1);
    CHECK(loop.run() == "a+");
    subject.async_wait(net::bind_executor(net::make_strand(loop.io), handler('b')));
    CHECK(blocks == 1);
    CHECK(loop.run() == "b+");

    blocks = -1;
    CHECK(throws<std::bad_alloc>([&] { subject.async_wait(handler('c')); }));
    CHECK(subject.cancel() == 0 && loop.run().empty());
}

static void an_lvalue_handler_is_copied() {
    Loop loop;
    timer subject(loop.timers, past());
    Note reused = loop.note('a', [&] { loop.log += '!'; });
    subject.async_wait(reused);
    subject.async_wait(reused);
    CHECK(loop.run() == "a+!a+!");
}

static void futures_get_the_outcome() {
    Loop loop;
    timer due(loop.timers, past()), far(loop.timers, hours(1));
    std::future<void> success = due.async_wait(net::use_future);
    std::future<void> failure = far.async_wait(net::use_future);
    far.async_wait(net::detached);
    CHECK(far.cancel() == 2);
    loop.run();
    success.get();
    CHECK(throws<boost::system::system_error>([&] { failure.get(); }));
}

static void a_handler_runs_on_its_own_executor() {
    Loop loop;
    timer subject(loop.timers, past());
    const auto strand = net::make_strand(loop.io);
    const auto is_inside = [&] { CHECK(strand.running_in_this_thread()); };
    subject.async_wait(net::bind_executor(strand, loop.note('a', is_inside)));
    subject.async_wait(net::bind_executor(net::any_io_executor(strand), loop.note('b', is_inside)));
    CHECK(loop.run() == "a+b+");
}

static void a_success_on_its_way_can_still_be_cancelled() {
    Loop loop;
    net::io_context elsewhere;
    timer subject(loop.timers, past());
    for (char name : {'a', 'b'}) subject.async_wait(net::bind_executor(elsewhere, loop.note(name)));
    CHECK(elsewhere.poll() == 0 && !elsewhere.stopped());
    CHECK(loop.run().empty());
    CHECK(elsewhere.run_one() == 1);
    CHECK(subject.cancel() == 1);

    subject.async_wait(net::bind_executor(elsewhere, loop.note('c')));
    CHECK(loop.run() == "a+");
    elsewhere.run();
    CHECK(loop.log == "b-c+" && subject.cancel() == 0);
}

static void cancel_counts_agree_with_handlers_on_another_thread() {
    Loop loop;
    net::io_context elsewhere;
    auto keep_running = net::make_work_guard(elsewhere);
    std::thread worker([&] { elsewhere.run(); });
    timer subject(loop.timers, past());
    size_t cancelled = 0, aborted = 0, calls = 0;
    for (int i = 0; i < 2000; i++) {
        subject.async_wait(net::bind_executor(elsewhere, [&](error_code error) {
            calls++;
            aborted += bool(error);
        }));
        loop.run();
        cancelled += subject.cancel();
    }
    keep_running.reset();
    worker.join();
    CHECK(calls == 2000 && aborted == cancelled);
}

#ifdef BOOST_ASIO_HAS_CO_AWAIT
static net::awaitable<void> wait_twice(Loop &loop) {
    timer first(loop.timers, milliseconds(1));
    co_await first.async_wait(net::use_awaitable);
    auto subject = net::use_awaitable.as_default_on(steady_timer(loop.io, milliseconds(1)));
    co_await subject.async_wait();
    loop.log += "woke ";
    subject.expires_after(hours(1));
    net::post(loop.io, [&] { subject.cancel(); });
    error_code error;
    co_await subject.async_wait(net::redirect_error(net::use_awaitable, error));
    loop.note('c')(error);
}

static void coroutines_can_wait() {
    Loop loop;
    net::co_spawn(loop.io, wait_twice(loop), net::detached);
    CHECK(loop.run() == "woke c-");
}
#endif

#if BOOST_VERSION >= 107700
static void a_cancellation_slot_cancels_one_wait() {
    Loop loop;
    timer source(loop.timers, hours(1));
    net::cancellation_signal signal;
    source.async_wait(loop.note('a'));
    source.async_wait(net::bind_cancellation_slot(signal.slot(), loop.note('b')));
    timer subject(std::move(source));
    signal.emit(net::cancellation_type::total);
    signal.emit(net::cancellation_type::terminal);
    loop.io.poll();
    signal.emit(net::cancellation_type::terminal);
    CHECK(loop.log == "b-" && subject.cancel() == 1);
    CHECK(loop.run() == "b-a-");

    subject.async_wait(net::bind_cancellation_slot(signal.slot(), loop.note('c')));
    signal.emit(net::cancellation_type::partial);
    CHECK(loop.run() == "c-");
    // Left pending, so that the signal ends before the wait does.
    subject.async_wait(net::bind_cancellation_slot(signal.slot(), loop.note('d')));
}
#endif

static void run_handler_tests() {
    RUN(a_move_only_handler_brings_its_allocator);
    RUN(an_lvalue_handler_is_copied);
    RUN(futures_get_the_outcome);
    RUN(a_handler_runs_on_its_own_executor);
    RUN(a_success_on_its_way_can_still_be_cancelled);
    RUN(cancel_counts_agree_with_handlers_on_another_thread);
#ifdef BOOST_ASIO_HAS_CO_AWAIT
    RUN(coroutines_can_wait);
#endif
#if BOOST_VERSION >= 107700
    RUN(a_cancellation_slot_cancels_one_wait);
#endif
}
