// Axmol's autorelease pools, kept by tenure. They follow the rules of cocos2d-x's.
#ifndef TENURE_AXMOL_BASE_AUTORELEASEPOOL_H
#define TENURE_AXMOL_BASE_AUTORELEASEPOOL_H

#include "base/Object.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tenure::detail {
template <class Pool, class Base>
class EnginePools;
}

namespace ax {

class AX_DLL AutoreleasePool {
public:
    AutoreleasePool() : AutoreleasePool(std::string_view()) {}
    AutoreleasePool(std::string_view name);
    AutoreleasePool(const AutoreleasePool &) = delete;
    AutoreleasePool &operator=(const AutoreleasePool &) = delete;
    ~AutoreleasePool();

    void addObject(Object *object);
    void clear();
    bool isClearing() const { return _pool != 0 && _clears > 0; }
    bool contains(Object *object) const;
    void dump();

private:
    friend class tenure::detail::EnginePools<AutoreleasePool, Object>;

    struct Bottom {};
    explicit AutoreleasePool(Bottom) {}

    std::string _name;
    std::uint64_t _pool = 0;
    AutoreleasePool *_outer = nullptr;
    unsigned int _clears = 0;
};

// A view of the calling thread's pools.
class AX_DLL PoolManager {
public:
    static PoolManager *getInstance();
    static void destroyInstance();

    AutoreleasePool *getCurrentPool() const;
    bool isObjectInPools(Object *object) const;

private:
    PoolManager() = default;
};

} // namespace ax

#endif
