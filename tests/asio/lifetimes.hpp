// Orders of destruction, threads, and the C API on the same queue.
#pragma once

#include "support.hpp"

// Kept alive only by its own pending handler, as connections usually are.
static std::weak_ptr<timer> start_self_owned(queue &timers, timer::time_point expiry, Note note) {
    const auto self = std::make_shared<timer>(timers, expiry);
    self->async_wait([self, note](error_code error) { note(error); });
    return self;
}

static void ending_the_queue_aborts_its_waits() {
    Loop loop;
    std::unique_ptr<queue> timers(new queue(loop.io));
    timer first(*timers, past(1)), due(*timers, past(2)), far(*timers, hours(1));
    first.async_wait(loop.note('a', [&] { timers.reset(); }));
    due.async_wait(loop.note('d'));
    far.async_wait(loop.note('f'));
    CHECK(loop.run() == "a+d-f-");
    CHECK(far.expires_after(hours(1)) == 0 && far.cancel() == 0);
    CHECK(throws<boost::system::system_error>([&] { far.async_wait(loop.note('x')); }));
    CHECK(loop.run().empty());
}

static void any_order_of_destruction_frees_every_handler() {
    int order[] = {0, 1, 2};
    do {
        for (bool has_run : {false, true}) {
            std::string log;
            std::unique_ptr<net::io_context> io(new net::io_context);
            std::unique_ptr<queue> timers(new queue(*io));
            std::unique_ptr<timer> plain(new timer(*timers, hours(1)));
            const Note note{&log, 'x', nullptr};
            plain->async_wait(net::bind_executor(net::make_strand(*io), note));
            const auto far = start_self_owned(*timers, timer::time_point::max(), note);
            if (has_run) io->poll();
            const auto due = start_self_owned(*timers, past(), note);
            for (int which : order) {
                if (which == 0) io.reset();
                if (which == 1) timers.reset();
                if (which == 2) plain.reset();
                CHECK(far.expired() == !io && due.expired() == !io);
            }
            CHECK(log.empty());
        }
    } while (std::next_permutation(order, order + 3));
}

static void a_handler_may_own_the_queue() {
    net::io_context io;
    const auto timers = std::make_shared<queue>(io);
    const auto subject = std::make_shared<timer>(*timers, hours(1));
    subject->async_wait([timers, subject](error_code) { CHECK(false); });
    CHECK(io.poll() == 0 && !io.stopped());
}

static void c_timers_share_the_queue() {
    Loop loop;
    timer due(loop.timers, past());
    due.async_wait(loop.note('d'));
    const tn_timer_fn cancel_it = [](void *subject, const tn_timer_event *) {
        CHECK(static_cast<timer *>(subject)->expires_at(past()) == 1);
        tn_autorelease(tn_array_create());
    };
    CHECK(tn_timer_after(loop.timers.get(), 0, cancel_it, &due));
    CHECK(loop.run() == "d-");

    // A post moves a timer that is due in the same advance.
    due.async_wait(loop.note('e'));
    const tn_post_fn postpone = [](void *subject) {
        static_cast<timer *>(subject)->expires_after(hours(1));
        static_cast<timer *>(subject)->async_wait([](error_code error) { CHECK(bool(error)); });
    };
    CHECK(tn_timers_post(loop.timers.get(), postpone, &due, nullptr) == TN_OK);
    loop.io.restart();
    loop.io.poll();
    CHECK(due.cancel() == 1 && loop.run() == "e-");

    int calls = 0;
    tn_timer_spec spec = {};
    spec.size = sizeof spec;
    spec.interval = 1000000;
    spec.count = 3;
    spec.callback = [](void *count, const tn_timer_event *) { ++*static_cast<int *>(count); };
    spec.context = &calls;
    CHECK(tn_timer_start(loop.timers.get(), &spec));
    loop.run();
    CHECK(calls == 3);
}

static void posts_from_other_threads_wake_the_context() {
    struct Inbox {
        timer *keeps_running;
        int left;
    };
    Loop loop;
    timer far(loop.timers, hours(1));
    far.async_wait(loop.note('f'));
    Inbox inbox{&far, 4000};
    const tn_post_fn receive = [](void *context) {
        Inbox &own = *static_cast<Inbox *>(context);
        if (--own.left == 0) own.keeps_running->cancel();
    };
    const auto send = [&] {
        for (int i = 0; i < 2000; i++) {
            CHECK(tn_timers_post(loop.timers.get(), receive, &inbox, nullptr) == TN_OK);
        }
    };
    std::thread first(send), second(send);
    CHECK(loop.run() == "f-");
    first.join();
    second.join();
}

static void posts_may_race_with_the_end_of_the_context() {
    for (int round = 0; round < 100; round++) {
        std::unique_ptr<Loop> loop(new Loop);
        const tn_ref handle = tn_retain(loop->timers.get());
        std::atomic<int> cleaned{0};
        const tn_destructor count = [](void *sum) { ++*static_cast<std::atomic<int> *>(sum); };
        CHECK(tn_timers_count(handle) == 0);
        std::thread sender([&] {
            for (int i = 0; i < 50; i++)
                tn_timers_post(
                    handle, [](void *) {}, &cleaned, count);
            tn_release(handle);
        });
        loop->io.poll();
        loop.reset();
        sender.join();
        CHECK(cleaned == 50);
    }
}

static void the_first_thread_to_use_the_queue_owns_it() {
    Loop loop;
    timer subject(loop.timers, past());
    net::post(loop.io, [&] { subject.async_wait(loop.note('a')); });
    std::thread([&] { CHECK(loop.run() == "a+"); }).join();

    subject.async_wait(loop.note('b'));
    std::thread([&] {
        CHECK(throws<boost::system::system_error>([&] { loop.run(); }));
        CHECK_ERROR(TN_ERROR_WRONG_THREAD, "another thread");
        timer intruder(loop.timers);
        CHECK(throws<boost::system::system_error>([&] { intruder.async_wait(loop.note('x')); }));
        CHECK_ERROR(TN_ERROR_WRONG_THREAD, "another thread");
    }).join();
    loop.timers.disown();
    std::thread([&] { CHECK(loop.run() == "b+"); }).join();
}

static void run_lifetime_tests() {
    RUN(ending_the_queue_aborts_its_waits);
    RUN(any_order_of_destruction_frees_every_handler);
    RUN(a_handler_may_own_the_queue);
    RUN(c_timers_share_the_queue);
    RUN(posts_from_other_threads_wake_the_context);
    RUN(posts_may_race_with_the_end_of_the_context);
    RUN(the_first_thread_to_use_the_queue_owns_it);
}
