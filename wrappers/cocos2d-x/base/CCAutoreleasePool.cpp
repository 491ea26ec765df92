#include "base/CCAutoreleasePool.h"

#include <tenure.h>
#include <tenure/detail/engine_pools.hpp>

#ifdef TENURE_COCOS_STANDALONE
#include <cstdio>
#else
#include "base/CCConsole.h"
#endif

namespace cocos2d {
namespace {

using Pools = tenure::detail::EnginePools<AutoreleasePool, Ref>;

// Workers count on the director's drain for what they leave behind.
const struct Inheritance {
    Inheritance() noexcept { tn_pool_inherit(); }
} inheritance;

template <class... Values>
void logLine(const char *format, Values... values) {
#ifdef TENURE_COCOS_STANDALONE
    std::fprintf(stderr, format, values...);
    std::fputc('\n', stderr);
#else
    log(format, values...);
#endif
}

} // namespace

AutoreleasePool::AutoreleasePool() { Pools::open(*this); }

AutoreleasePool::AutoreleasePool(const std::string &name) : _name(name) { Pools::open(*this); }

AutoreleasePool::~AutoreleasePool() { Pools::close(*this); }

void AutoreleasePool::addObject(Ref *object) { Pools::add(*this, object); }

void AutoreleasePool::clear() { Pools::clear(*this); }

bool AutoreleasePool::contains(Ref *object) const { return Pools::contains(*this, object); }

void AutoreleasePool::dump() {
    logLine("autorelease pool \"%s\" holds:", _name.c_str());
    Pools::list(*this, "cocos2d::Ref", [](const void *address, const char *type, unsigned count) {
        logLine("  %p %s, count %u", address, type, count);
    });
}

PoolManager *PoolManager::getInstance() {
    static PoolManager instance;
    return &instance;
}

void PoolManager::destroyInstance() { Pools::destroy_all(); }

AutoreleasePool *PoolManager::getCurrentPool() const { return Pools::current(); }

bool PoolManager::isObjectInPools(Ref *object) const { return Pools::any_contains(object); }

} // namespace cocos2d
