// A pool of threads updates a world's maps. Any worker may get any map, and the main thread looks
// in on them meanwhile. Each map has a domain where a server would otherwise have a mutex.
#include "../servers/require.h"

#include <tenure/tenure.hpp>

#include <atomic>
#include <cstdio>
#include <mutex>
#include <thread>
#include <vector>

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr unsigned MAPS = 8, WORKERS = 3, TICKS = 200;

struct Creature : tenure::Object {
    // Made inside the map's domain, like the creature, so it belongs there too.
    tenure::Array<tenure::Object> loot;
};

struct Item : tenure::Object {};

class Map {
public:
    // The members were made before the domain could be entered, so they are moved in.
    Map() {
        domain_.adopt(timers_);
        domain_.adopt(creatures_);
    }

    // From any thread, with no lock. It happens in the map's next update.
    void request_spawn() {
        timers_.post([this] {
            const auto creature = tenure::create<Creature>();
            Creature *const self = creature.get();
            timers_.every(seconds(1), self,
                          [self] { self->loot.push_back(tenure::create<Item>()); });
            creatures_.push_back(creature);
        });
    }

    void update() {
        const std::lock_guard<tenure::Domain> inside(domain_);
        // After the guard, so that what the update autoreleases is released inside.
        const tenure::PoolScope pool;
        timers_.advance_by(milliseconds(50));
    }

    std::size_t count_loot() {
        const std::lock_guard<tenure::Domain> inside(domain_);
        std::size_t items = 0;
        creatures_.for_each([&](Creature &creature) { items += creature.loot.size(); });
        return items;
    }

private:
    tenure::Domain domain_;
    tenure::TimerQueue timers_;
    tenure::Array<Creature> creatures_;
};

int main() {
    std::vector<Map> maps(MAPS);
    for (Map &map : maps) map.request_spawn();

    std::atomic<unsigned> next_job(0);
    std::vector<std::thread> workers;
    for (unsigned worker = 0; worker < WORKERS; worker++)
        workers.emplace_back([&] {
            for (unsigned job; (job = next_job++) < MAPS * TICKS;) maps[job % MAPS].update();
        });
    std::printf("while the workers run, the first map has %zu items\n", maps[0].count_loot());
    for (std::thread &worker : workers) worker.join();

    // Ten seconds have passed on each map, and its creature came after the first 50 ms.
    for (Map &map : maps) REQUIRE(map.count_loot() == 9);
    std::printf("afterwards, each of the %u maps has 9\n", MAPS);
}
