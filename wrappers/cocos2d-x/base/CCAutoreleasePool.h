// The autorelease pools of cocos2d-x 3.13 to 4.0, kept by tenure. Each thread has its own stack.
#ifndef TENURE_COCOS_BASE_CCAUTORELEASEPOOL_H
#define TENURE_COCOS_BASE_CCAUTORELEASEPOOL_H

#include "base/CCRef.h"

#include <cstdint>
#include <string>
#include <vector>

namespace tenure {
namespace detail {
template <class Pool, class Base>
class EnginePools;
}
} // namespace tenure

namespace cocos2d {

// The thread's current pool from its construction until its destruction, which empties it.
class CC_DLL AutoreleasePool {
public:
    AutoreleasePool();
    AutoreleasePool(const std::string &name);
    AutoreleasePool(const AutoreleasePool &) = delete;
    AutoreleasePool &operator=(const AutoreleasePool &) = delete;
    ~AutoreleasePool();

    // Hands one of the caller's references to this pool.
    void addObject(Ref *object);
    // Releases the entries, oldest first. What is added meanwhile waits for the next call.
    void clear();
    bool isClearing() const { return _pool != 0 && _clears > 0; }
    bool contains(Ref *object) const;
    // Logs each entry with its address, type and count.
    void dump();

private:
    friend class tenure::detail::EnginePools<AutoreleasePool, Ref>;

    struct Bottom {};
    explicit AutoreleasePool(Bottom) {}

    std::string _name;
    std::uint64_t _pool = 0;
    AutoreleasePool *_outer = nullptr;
    unsigned int _clears = 0;
};

// A view of the calling thread's pools. It has no state, so it is usable at any time.
class CC_DLL PoolManager {
public:
    static PoolManager *getInstance();
    // Deletes the thread's open pools, innermost first, and empties its base pool.
    static void destroyInstance();

    // The older names, which 3.x still has.
    static PoolManager *sharedPoolManager() { return getInstance(); }
    static void purgePoolManager() { destroyInstance(); }

    AutoreleasePool *getCurrentPool() const;
    bool isObjectInPools(Ref *object) const;

private:
    PoolManager() = default;
};

} // namespace cocos2d

#endif
