// A player's buffs are saved in one zone and restored in another, whose clock reads differently.
// The queue is the only record of them: the player has no table of timers.
#include "../servers/require.h"

#include <tenure/tenure.hpp>

#include <cstdint>
#include <cstdio>
#include <vector>

using std::chrono::hours;
using std::chrono::seconds;

struct Player : tenure::Object {
    int health = 100;
};

// A callback with a name, so that a listing can tell buffs from the player's other timers.
struct Buff {
    Player *player;
    int health_per_tick;

    void operator()() const { player->health += health_per_tick; }
};

// Plain numbers, fit for a database or a message to another process.
struct SavedBuff {
    int health_per_tick;
    tenure::Nanoseconds until_next_tick, interval;
    std::uint64_t ticks_left;
    bool is_paused;
};

static tenure::Timer apply(const tenure::TimerQueue &zone, Player *player, const SavedBuff &buff) {
    tenure::TimerOptions options;
    options.after(buff.until_next_tick).every(buff.interval).count(buff.ticks_left).target(player);
    const tenure::Timer timer = zone.start(options, Buff{player, buff.health_per_tick});
    if (buff.is_paused) timer.pause();
    return timer;
}

static std::vector<SavedBuff> save(const tenure::TimerQueue &zone, Player *player) {
    std::vector<SavedBuff> saved;
    zone.for_each(player, [&](const tenure::TimerInfo &info) {
        if (const Buff *const buff = info.callback<Buff>())
            saved.push_back({buff->health_per_tick, info.remaining(), info.interval(), info.count(),
                             info.is_paused()});
    });
    return saved;
}

int main() {
    const tenure::TimerQueue forest, city(hours(500));
    auto player = tenure::create<Player>();
    const tenure::Timer renew = apply(forest, player.get(), {10, seconds(3), seconds(3), 5, false});
    apply(forest, player.get(), {-1, seconds(2), seconds(2), 8, false});
    forest.every(seconds(60), player, [] { std::puts("the forest rustles"); });

    forest.advance_stepwise(seconds(5));
    renew.set_interval(seconds(1));          // haste
    forest.delay_target(player, seconds(2)); // a stun
    REQUIRE(player->health == 100 + 10 - 2);

    const std::vector<SavedBuff> saved = save(forest, player.get());
    forest.cancel_target(player);
    REQUIRE(saved.size() == 2 && forest.size() == 0);

    player = tenure::create<Player>(*player);
    for (const SavedBuff &buff : saved) apply(city, player.get(), buff);
    REQUIRE(city.next_deadline() == hours(500) + seconds(3));

    // Four hasted ticks of renew and two of poison fall in the first six seconds.
    REQUIRE(city.advance_stepwise(city.now() + seconds(6)) == 6);
    city.advance_stepwise(city.now() + seconds(60));
    REQUIRE(player->health == 100 + 5 * 10 - 8 && city.size() == 0);
    std::printf("every tick came once, and the player has %d health\n", player->health);
}
