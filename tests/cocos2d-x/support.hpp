// A target that writes down what happens to it.
#pragma once

#include "../c/check.h"
#include "base/CCAutoreleasePool.h"
#include "base/CCScheduler.h"

using namespace cocos2d;

namespace {

std::string journal;

std::string takeJournal() {
    std::string taken;
    taken.swap(journal);
    return taken;
}

ccSchedulerFunc note(const char *word) {
    return [word](float) { journal += word; };
}

struct Enemy : Ref {
    std::function<void()> onUpdate, onDestroy;

    ~Enemy() override {
        if (onDestroy) onDestroy();
        journal += "~";
    }
    void update(float) {
        journal += "u";
        if (const auto act = onUpdate) act();
    }
    void think(float) { journal += "t"; }
};

const SEL_SCHEDULE think = CC_SCHEDULE_SELECTOR(Enemy::think);

AutoreleasePool *currentPool() { return PoolManager::getInstance()->getCurrentPool(); }

} // namespace
