// What a C++ program does, rightly and wrongly, for its own sanitizers to judge.

#include "../../c/check.h"
#include "base/CCRef.cpp" // NOLINT(bugprone-suspicious-include): one unit compiles faster

#include <atomic>
#include <mutex>
#include <tenure/domain.hpp>
#include <tenure/ptr.hpp>
#include <tenure/timer_queue.hpp>
#include <thread>

namespace {

int total;

struct Request : tenure::Object {
    ~Request() override { total += status; }
    int status = 0;
};

struct Sprite : cocos2d::Ref {};

// Puts the threads in an order that TSan knows nothing of, so that only the library can tell it.
template <class First, class Second>
void in_turn(First on_other_thread, Second then_here) {
    std::atomic<bool> is_done(false);
    std::thread other([&] {
        on_other_thread();
        is_done.store(true, std::memory_order_relaxed);
    });
    while (!is_done.load(std::memory_order_relaxed)) std::this_thread::yield();
    then_here();
    other.join();
}

void pointers() {
    auto mine = tenure::create<Request>(), theirs = mine;
    in_turn([&] { theirs->status = 200, theirs = nullptr; }, [&] { mine = nullptr; });
    CHECK(total == 200);
}

// Each thread grows the quarantine, and frees zombies that the other one made.
void refs() {
    const auto churn = [] {
        for (int i = 0; i < 3000; i++) (new Sprite)->release();
    };
    in_turn(churn, churn);
}

void posts() {
    auto queue = tenure::TimerQueue::realtime();
    const auto post = [&] {
        queue.post([status = 200] { total = status; });
        queue.stop();
    };
    in_turn(post, [&] { queue.run(tenure::RunMode::until_stopped); });
    CHECK(total == 200);
}

void stop() {
    auto queue = tenure::TimerQueue::realtime();
    const auto write_and_stop = [&] { total = 200, queue.stop(); };
    in_turn(write_and_stop, [&] {
        queue.run(tenure::RunMode::until_stopped);
        CHECK(total == 200);
    });
}

// The visitor gets in only while the loop sleeps, and grows the queue that the loop then uses.
void domain() {
    tenure::Domain map;
    const std::lock_guard<tenure::Domain> inside(map);
    auto queue = tenure::TimerQueue::realtime();
    std::thread visitor([&] {
        const std::lock_guard<tenure::Domain> visit(map);
        for (int i = 0; i < 300; i++) queue.after({}, [] { total++; });
        queue.after({}, [&] { queue.stop(); });
        total++;
    });
    total++;
    queue.run(tenure::RunMode::until_stopped);
    CHECK(total == 302);
    visitor.join();
}

// Each domain orders only its own visits.
void two_domains() {
    tenure::Domain first, second;
    const auto count_in = [](tenure::Domain &map) {
        const std::lock_guard<tenure::Domain> inside(map);
        total++;
    };
    in_turn([&] { count_in(first); }, [&] { count_in(second); });
}

// The report asks each object for its type, which the other thread then destroys.
void report() {
    auto request = tenure::create<Request>();
    in_turn([] { tn_report_live(TN_NULL, nullptr, nullptr); }, [&] { request = nullptr; });
}

// The library reports the calls that it can, and ASan the field.
void zombie_field() {
    struct Coin : cocos2d::Ref {
        virtual int worth() { return value; }
        int value = 5;
    };
    Coin *coin = new Coin;
    coin->release();
    coin->retain();
    total = coin->worth();
    total = coin->value;
}

void leaked_object() { CHECK((new Request)->retain_count() == 1); }

// A pool has had it, and the retain that was meant to outlast the pool is never balanced.
void leaked_ref() {
    (new Sprite)->autorelease()->retain();
    tn_pool_drain();
}

tn_ref dictionary, array;
Request *pointed_at;

void held() {
    pointed_at = new Request;
    array = tn_array_create();
    CHECK(tn_array_append(array, tenure::create<Request>().handle()) == TN_OK);
    dictionary = tn_dictionary_create();
    CHECK(tn_dictionary_set_int(dictionary, 1, tenure::create<Request>().handle()) == TN_OK);
}

// Overwrites the pointers that the calls above it left on the stack.
__attribute__((noinline)) void wipe_stack() {
    volatile char bytes[1 << 15];
    for (volatile char &byte : bytes) byte = 0;
}

__attribute__((noinline)) void fill_pool() {
    for (int i = 0; i < 10; i++) (new Sprite)->autorelease();
}

} // namespace

// On a thread, so that no stale pointer is left on a stack for LSan to find.
int main(int argc, char **argv) {
    CHECK(argc == 2);
    const auto asked = [&](const char *scene) { return strcmp(argv[1], scene) == 0; };
    if (asked("pointers"))
        std::thread(pointers).join();
    else if (asked("refs"))
        std::thread(refs).join();
    else if (asked("posts"))
        std::thread(posts).join();
    else if (asked("stop"))
        std::thread(stop).join();
    else if (asked("domain"))
        domain();
    else if (asked("two_domains"))
        two_domains();
    else if (asked("report"))
        std::thread(report).join();
    else if (asked("leaked_object"))
        std::thread(leaked_object).join();
    else if (asked("zombie_field"))
        zombie_field();
    else if (asked("leaked_ref"))
        std::thread(leaked_ref).join();
    else if (asked("held"))
        std::thread(held).join();
    else if (asked("pooled"))
        fill_pool(), wipe_stack();
    else
        CHECK(!"a known scene");
}
