// Globals that are made before main and let go after it.
#include "../support.hpp"

namespace after_main {

struct Counted : tenure::Object {
    static int alive;
    Counted() { alive++; }
    ~Counted() override { alive--; }
};

int Counted::alive = 0;

// Made first, so destroyed last.
struct Judge {
    ~Judge() {
        CHECK(reported.count == 0);
        // The one in the base pool, which must not drain by itself.
        CHECK(Counted::alive == 1 && tn_live_count() == 1);
        tenure::TimerQueue queue;
        queue.post([] { tn_pool_reset(); });
        queue.advance_by(seconds(0));
        CHECK(Counted::alive == 0);
        puts("ok globals_release_after_main");
    }
} judge;

Counted plain;
tenure::Ptr<Counted> owner = tenure::create<Counted>();
tenure::Array<Counted> array;
tenure::ScopedTimer timer;
tenure::TimerQueue queue;

void run() {
    const tenure::Ptr<Counted> captured = tenure::create<Counted>();
    timer = queue.every(seconds(1), [captured] {});
    array.push_back(tenure::create<Counted>());
    tenure::create<Counted>().autorelease();
    CHECK(Counted::alive == 5);
}

} // namespace after_main
