// cocos2d-x 4.0's autorelease pools, kept by tenure. Each thread has its own stack of them.
#ifndef TENURE_COCOS_BASE_CCAUTORELEASEPOOL_H
#define TENURE_COCOS_BASE_CCAUTORELEASEPOOL_H

#include "base/CCRef.h"

#include <cstdint>
#include <string>
#include <vector>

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
    friend class PoolManager;

    // Stands for the pool that tenure gives every thread, so it opens none.
    struct Base {};
    explicit AutoreleasePool(Base) {}

    std::string _name;
    std::uint64_t _pool = 0; // A tn_pool; 0 once it is closed.
    AutoreleasePool *_outer = nullptr;
    unsigned int _clears = 0; // Calls under way, which nest and on fibers overlap.
};

// A view of the calling thread's pools. It has no state, so it is usable at any time.
class CC_DLL PoolManager {
public:
    static PoolManager *getInstance();
    // Deletes the thread's open pools, innermost first, and empties its base pool.
    static void destroyInstance();

    AutoreleasePool *getCurrentPool() const;
    bool isObjectInPools(Ref *object) const;

private:
    PoolManager() = default;
};

} // namespace cocos2d

#endif
