// Coroutines that wait on a queue.
#include "../support.hpp"

#include <tenure/coroutine.hpp>

namespace coroutines {

using tenure::TimerQueue;

// Logs 's' for each step, 'L' when its local goes and 'P' when its frame does.
tenure::Coroutine cast(const TimerQueue &queue, Node *caster, int steps, Logs = Logs('p')) {
    const Logs local('l');
    for (int step = 0; step < steps; step++) {
        co_await tenure::delay(queue, seconds(2), caster);
        events += 's';
    }
}

void it_goes_on_after_each_delay() {
    const TimerQueue queue;
    cast(queue, nullptr, 3);
    CHECK(queue.advance_to(seconds(1)) == 0 && queue.advance_to(seconds(2)) == 1 && happened("s"));
    CHECK(queue.advance_stepwise(seconds(9)) == 2 && happened("ssLP") && queue.size() == 0);
}

void its_frame_ends_with_its_owner_its_timer_or_its_queue() {
    const auto survivor = tenure::create<Node>('b');
    {
        const TimerQueue queue;
        auto caster = tenure::create<Node>('a');
        cast(queue, caster.get(), 9);
        CHECK(queue.advance_by(seconds(2)) == 1 && caster->retain_count() == 1);
        caster = nullptr;
        CHECK(queue.advance_by(seconds(0)) == 0 && happened("saLP"));

        cast(queue, survivor.get(), 9);
        CHECK(queue.cancel_target(survivor) == 1 && happened("LP"));
        cast(queue, survivor.get(), 9);
    }
    CHECK(happened("LP"));
}

tenure::Coroutine drop_owner(const TimerQueue &queue, tenure::Ptr<Node> &owner) {
    const Logs local('l');
    Node *const node = owner.get();
    co_await tenure::delay(queue, seconds(1), node);
    owner = nullptr;
    events += static_cast<char>(node->name + 1);
    co_await tenure::delay(queue, seconds(0), node);
    events += '!';
}

void its_owner_lives_until_the_next_wait() {
    const TimerQueue queue;
    auto owner = tenure::create<Node>('a');
    drop_owner(queue, owner);
    CHECK(queue.advance_by(seconds(1)) == 1 && happened("baL") && queue.size() == 0);
}

void a_wait_that_is_refused_ends_it() {
    const tenure::Domain domain;
    const TimerQueue queue;
    CHECK(domain.adopt(queue));
    cast(queue, nullptr, 1);
    CHECK_ERROR(TN_ERROR_WRONG_THREAD, "domain");
    CHECK(happened("LP"));
}

#if TN_DETAIL_EXCEPTIONS
tenure::Coroutine fail(const TimerQueue &queue, bool waits, Logs = Logs('p')) {
    if (waits) co_await tenure::delay(queue, seconds(1));
    throw 'x';
}

void its_exception_goes_to_the_advance_or_else_the_handler() {
    const TimerQueue queue;
    fail(queue, true);
    CHECK(thrown([&] { queue.advance_by(seconds(1)); }) == 'x' && happened("P"));
    tenure::set_unhandled_exception_handler([](std::exception_ptr exception) {
        events += thrown([&] { std::rethrow_exception(exception); });
    });
    fail(queue, false);
    tenure::set_unhandled_exception_handler(nullptr);
    CHECK(happened("xP"));
}
#endif

void run() {
    RUN(it_goes_on_after_each_delay);
    RUN(its_frame_ends_with_its_owner_its_timer_or_its_queue);
    CHECK(happened("b"));
    RUN(its_owner_lives_until_the_next_wait);
    RUN(a_wait_that_is_refused_ends_it);
#if TN_DETAIL_EXCEPTIONS
    RUN(its_exception_goes_to_the_advance_or_else_the_handler);
#endif
}

} // namespace coroutines
