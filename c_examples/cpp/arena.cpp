// Monsters bleed from poison until they die. Nothing is released or cancelled by hand.
#include <tenure/tenure.hpp>

#include <cstdio>

using std::chrono::milliseconds;
using std::chrono::seconds;

class Monster : public tenure::Object {
public:
    Monster(const char *name, int health) : name_(name), health_(health) {}
    ~Monster() override { std::printf("%s is gone\n", name_); }

    // The timer has this monster as its target, so it ends when the monster does.
    void poison(const tenure::TimerQueue &timers) {
        timers.every(milliseconds(500), this, [this] {
            health_ -= 10;
            std::printf("%s is down to %d\n", name_, health_);
        });
    }

    bool is_dead() const { return health_ <= 0; }

private:
    const char *name_;
    int health_;
};

int main() {
    tenure::TimerQueue timers;
    tenure::Array<Monster> monsters;
    monsters.push_back(tenure::create<Monster>("the rat", 20));
    monsters.push_back(tenure::create<Monster>("the ogre", 40));
    for (Monster *monster : monsters) monster->poison(timers);
    const tenure::Weak<Monster> quarry = monsters[1];

    while (!quarry.expired() && timers.now() < seconds(10)) {
        timers.advance_by(milliseconds(20));
        monsters.for_each([&](Monster &monster) {
            if (monster.is_dead()) monsters.remove(&monster);
        });
    }

    std::printf("over after %.1f s\n", tenure::Seconds(timers.now()).count());
    return timers.now() == seconds(2) && monsters.empty() ? 0 : 1;
}
