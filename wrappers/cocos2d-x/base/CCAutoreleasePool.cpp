#include "base/CCAutoreleasePool.h"

#include <cstring>
#include <new>
#include <tenure.h>
#include <typeinfo>

#ifdef TENURE_COCOS_STANDALONE
#include <cstdio>
#else
#include "base/CCConsole.h"
#endif

namespace cocos2d {
namespace {

// None of these has a destructor: static objects use pools after thread-locals are destroyed.
thread_local AutoreleasePool *innermost = nullptr;
thread_local AutoreleasePool *base = nullptr;
alignas(AutoreleasePool) thread_local unsigned char baseStorage[sizeof(AutoreleasePool)];

tn_ref handleOf(const Ref *object) { return object ? object->getTenureRef() : TN_NULL; }

template <class... Values>
void logLine(const char *format, Values... values) {
#ifdef TENURE_COCOS_STANDALONE
    std::fprintf(stderr, format, values...);
    std::fputc('\n', stderr);
#else
    log(format, values...);
#endif
}

// C code may have pooled things that are not Refs.
bool logEntry(void *, tn_ref entry) noexcept {
    const char *type = tn_class_name(tn_object_class(entry));
    const void *address = nullptr;
    if (type && std::strcmp(type, "cocos2d::Ref") == 0) {
        address = tn_object_data(entry);
        type = typeid(*static_cast<const Ref *>(address)).name();
    }
    logLine("  %p %s, count %u", address, type ? type : "?", unsigned(tn_retain_count(entry)));
    return true;
}

} // namespace

AutoreleasePool::AutoreleasePool() : AutoreleasePool(std::string()) {}

AutoreleasePool::AutoreleasePool(const std::string &name)
    : _name(name), _pool(tn_pool_push()), _outer(innermost) {
    if (_pool) innermost = this;
}

AutoreleasePool::~AutoreleasePool() {
    if (!_pool) return;
    _clears++;
    tn_pool_pop(_pool);
    // The pop has also closed any pool that was left open inside this one.
    for (; _pool && innermost; innermost = innermost->_outer) innermost->_pool = 0;
}

void AutoreleasePool::addObject(Ref *object) { tn_pool_add(_pool, handleOf(object)); }

void AutoreleasePool::clear() {
    const tn_pool pool = _pool;
    _clears++;
    tn_pool_drain_given(pool);
    // A destructor may have deleted this pool, so it is touched only if it is still in the stack.
    for (AutoreleasePool *open = innermost; open; open = open->_outer)
        if (open->_pool == pool) open->_clears--;
    if (base && base->_pool == pool) base->_clears--;
}

bool AutoreleasePool::contains(Ref *object) const {
    return _pool && object && tn_pool_contains(_pool, object->getTenureRef());
}

void AutoreleasePool::dump() {
    logLine("autorelease pool \"%s\" holds:", _name.c_str());
    tn_pool_for_each(_pool, logEntry, nullptr);
}

PoolManager *PoolManager::getInstance() {
    static PoolManager instance;
    return &instance;
}

void PoolManager::destroyInstance() {
    while (innermost) delete innermost;
    tn_pool_reset();
}

AutoreleasePool *PoolManager::getCurrentPool() const {
    if (innermost) return innermost;
    if (!base) base = new (baseStorage) AutoreleasePool(AutoreleasePool::Base());
    base->_pool = tn_pool_current();
    return base;
}

bool PoolManager::isObjectInPools(Ref *object) const {
    return object && tn_pool_contains(0, object->getTenureRef());
}

} // namespace cocos2d
