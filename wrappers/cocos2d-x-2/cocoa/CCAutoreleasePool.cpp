#include "cocoa/CCAutoreleasePool.h"

#include <algorithm>
#include <new>
#include <tenure.h>

namespace cocos2d {
namespace {

// Workers count on the director's drain for what they leave behind.
const struct Inheritance {
    Inheritance() noexcept { tn_pool_inherit(); }
} inheritance;

} // namespace

CCAutoreleasePool::CCAutoreleasePool() = default;

CCAutoreleasePool::~CCAutoreleasePool() { clear(); }

void CCAutoreleasePool::addObject(CCObject *object) {
    if (object) m_entries.push_back(object->getTenureRef());
}

void CCAutoreleasePool::removeObject(CCObject *object) {
    const tn_ref handle = object ? object->getTenureRef() : TN_NULL;
    m_entries.erase(std::remove(m_entries.begin(), m_entries.end(), handle), m_entries.end());
}

void CCAutoreleasePool::clear() {
    while (!m_entries.empty()) {
        const tn_ref newest = m_entries.back();
        m_entries.pop_back();
        if (tn_is_alive(newest)) static_cast<CCObject *>(tn_object_data(newest))->release();
    }
}

// One pool of a stack: a tn_pool in the shared manager, and a CCAutoreleasePool in any other.
struct CCPoolManager::Level {
    tn_pool handle;
    CCAutoreleasePool *own;
    Level *below, *above;
    // Drains under way. Only the outermost may remove the pool.
    unsigned int drains;
};

// It has no destructor, since static objects use pools after thread-locals are destroyed. So the
// bottom level lies in place, and stands for the pool that tenure gives every thread.
struct CCPoolManager::Stack {
    Level bottom;
    Level *top;
};

CCPoolManager *CCPoolManager::sharedPoolManager() {
    alignas(CCPoolManager) static unsigned char storage[sizeof(CCPoolManager)];
    static auto *const shared = new (storage) CCPoolManager(nullptr);
    return shared;
}

void CCPoolManager::purgePoolManager() { sharedPoolManager()->purge(); }

CCPoolManager::CCPoolManager() : m_own(new Stack()) {}

CCPoolManager::~CCPoolManager() {
    purge();
    delete m_own;
}

CCPoolManager::Stack &CCPoolManager::stack() {
    static thread_local Stack threads;
    return m_own ? *m_own : threads;
}

void CCPoolManager::openIfNone() {
    if (!stack().top) push();
}

void CCPoolManager::push() {
    Stack &pools = stack();
    Level *const below = pools.top;
    Level &level = below ? *new Level() : pools.bottom;
    if (m_own) level.own = new CCAutoreleasePool;
    if (!m_own && below == &pools.bottom) below->handle = tn_pool_current();
    if (!m_own && below) level.handle = tn_pool_push();
    if (below) below->above = &level;
    level.below = below;
    pools.top = &level;
}

void CCPoolManager::drain(Level &level) {
    level.drains++;
    if (level.own) {
        level.own->clear();
    } else if (!m_own) {
        tn_pool_drain_newest_first(level.below || level.above ? level.handle : tn_pool_current());
    }
    level.drains--;
}

// The top pool is empty.
void CCPoolManager::removeTop() {
    Level *const level = stack().top;
    stack().top = level->below;
    if (level->own) level->own->release();
    level->own = nullptr;
    if (!level->below) return;
    level->below->above = nullptr;
    if (level->handle) tn_pool_pop(level->handle);
    delete level;
}

// With no pool there may still be what an ended worker has left.
void CCPoolManager::pop() {
    Level &level = stack().top ? *stack().top : stack().bottom;
    drain(level);
    if (level.below && !level.above && level.drains == 0) removeTop();
}

void CCPoolManager::finalize() {
    for (Level *level = &stack().bottom; level; level = level->above) drain(*level);
}

void CCPoolManager::purge() {
    finalize();
    while (stack().top && stack().top->drains == 0) {
        Level &level = *stack().top;
        drain(level);
        if (!level.above) removeTop();
    }
}

void CCPoolManager::addObject(CCObject *object) {
    openIfNone();
    if (m_own) {
        m_own->top->own->addObject(object);
    } else if (object) {
        object->autorelease();
    }
}

void CCPoolManager::removeObject(CCObject *object) {
    if (!stack().top || !object) return;
    if (m_own) {
        m_own->top->own->removeObject(object);
    } else {
        tn_pool_remove(tn_pool_current(), object->getTenureRef());
    }
}

} // namespace cocos2d
