// Domains under the standard library's locks.
#include "../support.hpp"

#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>

namespace domains {

using tenure::Domain;

struct Map {
    Map() { CHECK(domain.adopt(nodes) && domain.adopt(timers) && domain.adopt(frames)); }

    Domain domain;
    tenure::Array<Node> nodes;
    tenure::TimerQueue timers;
    tenure::Scheduler frames;
};

void threads_take_turns_under_a_guard() {
    Map map;
    const auto take_turn = [&](char name) {
        const std::lock_guard<Domain> inside(map.domain);
        CHECK(map.nodes.push_back(tenure::create<Node>(name)));
        map.timers.after(seconds(1), Logs(name));
    };
    take_turn('a');
    std::thread(take_turn, 'b').join();
    CHECK(map.timers.size() == 0);
    CHECK_ERROR(TN_ERROR_WRONG_THREAD, "tenure::Domain");

    Domain copy = map.domain;
    const std::unique_lock<Domain> inside(copy, std::try_to_lock);
    std::thread([&] { CHECK(!map.domain.try_lock()); }).join();
    CHECK(inside && map.timers.advance_by(seconds(1)) == 2);
    CHECK(map.nodes.clear() && happened("aAbBab"));
}

void it_works_with_a_condition_variable_and_with_other_locks() {
    Map map, other;
    std::condition_variable_any changed;
    std::unique_lock<Domain> inside(map.domain);
    std::thread visitor([&] {
        std::lock(other.domain, map.domain);
        map.timers.after(seconds(1), [] {});
        CHECK(map.domain.adopt(other.timers));
        changed.notify_one();
        other.domain.unlock();
        map.domain.unlock();
    });
    changed.wait(inside, [&] { return map.timers.size() == 1; });
    CHECK(other.timers.size() == 0);
    visitor.join();
}

#if TN_DETAIL_EXCEPTIONS
void a_lock_that_fails_throws() {
    bool threw = false;
    try {
        Domain::from_handle(TN_NULL).lock();
    } catch (const std::system_error &) {
        threw = true;
    }
    CHECK(threw);
    CHECK_ERROR(TN_ERROR_STALE, "tn_domain_enter");
}
#endif

void run() {
    RUN(threads_take_turns_under_a_guard);
    RUN(it_works_with_a_condition_variable_and_with_other_locks);
#if TN_DETAIL_EXCEPTIONS
    RUN(a_lock_that_fails_throws);
#endif
}

} // namespace domains
