#include "base/AutoreleasePool.h"

#include <tenure.h>
#include <tenure/detail/engine_pools.hpp>

#ifdef TENURE_AXMOL_STANDALONE
#include <cstdio>
#else
#include "base/Macros.h"
#endif

namespace ax {
namespace {

using Pools = tenure::detail::EnginePools<AutoreleasePool, Object>;

// Workers count on the director's drain for what they leave behind.
[[maybe_unused]] const bool poolsAreInherited = (tn_pool_inherit(), true);

} // namespace

AutoreleasePool::AutoreleasePool(std::string_view name) : _name(name) { Pools::open(*this); }

AutoreleasePool::~AutoreleasePool() { Pools::close(*this); }

void AutoreleasePool::addObject(Object *object) { Pools::add(*this, object); }

void AutoreleasePool::clear() { Pools::clear(*this); }

bool AutoreleasePool::contains(Object *object) const { return Pools::contains(*this, object); }

void AutoreleasePool::dump() {
    Pools::list(*this, "ax::Object", [&](const void *address, const char *type, unsigned count) {
#ifdef TENURE_AXMOL_STANDALONE
        std::fprintf(stderr, "pool \"%s\": %p %s, count %u\n", _name.c_str(), address, type, count);
#else
        AXLOGI("pool \"{}\": {} {}, count {}", _name, address, type, count);
#endif
    });
}

PoolManager *PoolManager::getInstance() {
    static PoolManager instance;
    return &instance;
}

void PoolManager::destroyInstance() { Pools::destroy_all(); }

AutoreleasePool *PoolManager::getCurrentPool() const { return Pools::current(); }

bool PoolManager::isObjectInPools(Object *object) const { return Pools::any_contains(object); }

} // namespace ax
