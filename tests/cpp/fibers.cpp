// Fibers that yield inside callbacks and destructors, and end in every order.
#include "base/CCAutoreleasePool.h"
#include "base/CCScheduler.h"
#include "fiber.h"
#include "support.hpp"

#include <algorithm>
#include <mutex>
#include <tenure/detail/binding.hpp>

namespace {

using Body = std::function<void(char name)>;

// Starts the fibers a, b and c, ends them in each order in turn, and calls `afterwards` with it.
void in_every_order(const Body &body, const std::function<void(const std::string &)> &afterwards) {
    std::string order = "abc";
    do {
        fiber fibers[3];
        std::function<void()> bodies[3];
        for (int index = 0; index < 3; index++) {
            bodies[index] = [&body, index] { body(static_cast<char>('a' + index)); };
            const auto call = [](void *own) { (*static_cast<std::function<void()> *>(own))(); };
            fiber_start(&fibers[index], call, &bodies[index]);
        }
        for (const char name : order) CHECK(fiber_resume(&fibers[name - 'a']));
        afterwards(order);
    } while (std::next_permutation(order.begin(), order.end()));
}

struct YieldsAndThrows {
    char letter;
    void operator()() const {
        fiber_yield();
        throw letter;
    }
};

void each_caught_its_own(const std::string &order) {
    CHECK(happened(order.c_str()));
    tenure::TimerQueue later;
    later.post(Throws{'z'});
    CHECK(thrown([&] { later.advance_by(seconds(0)); }) == 'z');
}

void each_queue_rethrows_its_own() {
    const Body body = [](char name) {
        tenure::TimerQueue queue;
        queue.after(seconds(0), YieldsAndThrows{name});
        CHECK(thrown([&] { queue.advance_by(seconds(0)); }) == name);
        events += name;
    };
    in_every_order(body, each_caught_its_own);
}

void each_scheduler_rethrows_its_own() {
    const Body body = [](char name) {
        tenure::Scheduler scheduler;
        scheduler.add_update(&name, 0, YieldsAndThrows{name});
        CHECK(thrown([&] { scheduler.advance(seconds(0)); }) == name);
        events += name;
    };
    in_every_order(body, each_caught_its_own);
}

void each_engine_scheduler_rethrows_its_own() {
    struct Target {
        YieldsAndThrows act;
        void update(float) const { act(); }
    };
    const Body body = [](char name) {
        cocos2d::Scheduler scheduler;
        Target target{{name}};
        if (name == 'b')
            scheduler.performFunctionInCocosThread(target.act);
        else
            scheduler.scheduleUpdate(&target, 0, false);
        CHECK(thrown([&] { scheduler.update(1); }) == name);
        events += name;
    };
    in_every_order(body, each_caught_its_own);
}

struct Connection : cocos2d::Ref {
    ~Connection() override {
        fiber_yield();
        CHECK(tenure::detail::LastRelease::is_under_way(this));
    }
};

void a_destructor_still_knows_that_it_was_released() {
    const void *addresses[3] = {};
    const Body body = [&](char name) {
        Connection *const connection = new Connection;
        addresses[name - 'a'] = connection;
        connection->release();
    };
    in_every_order(body, [&](const std::string &) {
        for (const void *address : addresses)
            CHECK(!tenure::detail::LastRelease::is_under_way(address));
    });
}

cocos2d::AutoreleasePool *current_pool() {
    return cocos2d::PoolManager::getInstance()->getCurrentPool();
}

void overlapping_clears_leave_the_pool_idle() {
    const Body body = [](char) {
        (new Connection)->autorelease();
        current_pool()->clear();
    };
    in_every_order(body, [](const std::string &) { CHECK(!current_pool()->isClearing()); });
}

void pools_on_the_stacks_of_fibers_all_close() {
    cocos2d::AutoreleasePool *const base = current_pool();
    const Body body = [](char) {
        const cocos2d::AutoreleasePool pool;
        (new Connection)->autorelease();
    };
    in_every_order(body, [=](const std::string &) { CHECK(current_pool() == base); });
}

void fibers_leave_their_domains_in_any_order() {
    const tenure::Domain common, own[3];
    const Body body = [&](char name) {
        const std::lock_guard<const tenure::Domain> first(common), second(own[name - 'a']);
        tenure::TimerQueue queue;
        queue.after(seconds(0), fiber_yield);
        CHECK(queue.advance_by(seconds(0)) == 1 && queue.size() == 0);
    };
    in_every_order(body, [&](const std::string &) {
        CHECK(tn_retain_count(common.handle()) == 1 && tenure::TimerQueue().disown());
        for (const tenure::Domain &domain : own) CHECK(tn_retain_count(domain.handle()) == 1);
    });
}

} // namespace

int main() {
    RUN(each_queue_rethrows_its_own);
    RUN(each_scheduler_rethrows_its_own);
    RUN(each_engine_scheduler_rethrows_its_own);
    RUN(a_destructor_still_knows_that_it_was_released);
    RUN(overlapping_clears_leave_the_pool_idle);
    RUN(pools_on_the_stacks_of_fibers_all_close);
    RUN(fibers_leave_their_domains_in_any_order);
}
