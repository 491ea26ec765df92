// The methods of the scoped pools of cocos2d-x 3 and 4 and of Axmol, for their source file.
#ifndef TENURE_DETAIL_ENGINE_POOLS_HPP
#define TENURE_DETAIL_ENGINE_POOLS_HPP

#include <cstring>
#include <new>
#include <tenure.h>
#include <typeinfo>

namespace tenure {
namespace detail {

/// Each thread's stack of `Pool`s, which hold `Base`s. `Pool` befriends this, and has:
///
///     struct Bottom {}; explicit Pool(Bottom);     stands for the thread's base pool; opens none
///     std::uint64_t _pool = 0;                     its tn_pool, or 0 once it is closed
///     Pool *_outer = nullptr;
///     unsigned int _clears = 0;                    calls under way, which nest and may overlap
///
/// The source file also calls tn_pool_inherit before `main`.
template <class Pool, class Base>
class EnginePools {
public:
    static void open(Pool &pool) noexcept {
        pool._pool = tn_pool_push();
        pool._outer = stack().innermost;
        if (pool._pool) stack().innermost = &pool;
    }

    static void close(Pool &pool) noexcept {
        if (!pool._pool) return;
        pool._clears++;
        tn_pool_pop(pool._pool);
        // The pop has also closed any pool that was left open inside this one.
        for (Pool *&top = stack().innermost; pool._pool && top; top = top->_outer) top->_pool = 0;
    }

    static void add(Pool &pool, const Base *object) noexcept {
        tn_pool_add(pool._pool, object ? object->getTenureRef() : TN_NULL);
    }

    static void clear(Pool &pool) noexcept {
        const tn_pool handle = pool._pool;
        pool._clears++;
        tn_pool_drain_given(handle);
        // A destructor may have deleted the pool, so it is touched only if it is still open.
        for (Pool *each = stack().innermost; each; each = each->_outer)
            if (each->_pool == handle) each->_clears--;
        if (stack().bottom && stack().bottom->_pool == handle) stack().bottom->_clears--;
    }

    static bool contains(const Pool &pool, const Base *object) noexcept {
        return pool._pool && object && tn_pool_contains(pool._pool, object->getTenureRef());
    }

    static bool any_contains(const Base *object) noexcept {
        return object && tn_pool_contains(0, object->getTenureRef());
    }

    /// Calls `log(address, type, count)` for each entry. Those that C code has pooled, and so are
    /// not of the class `base_name`, have a null address.
    template <class Log>
    static void list(const Pool &pool, const char *base_name, Log log) {
        const auto describe = [&](tn_ref entry) {
            const char *type = tn_class_name(tn_object_class(entry));
            const void *address = nullptr;
            if (type && std::strcmp(type, base_name) == 0) {
                address = tn_object_data(entry);
                type = typeid(*static_cast<const Base *>(address)).name();
            }
            log(address, type ? type : "?", static_cast<unsigned int>(tn_retain_count(entry)));
        };
        using Describe = decltype(describe);
        const auto visit = [](void *own, tn_ref entry) noexcept {
            (*static_cast<Describe *>(own))(entry);
            return true;
        };
        tn_pool_for_each(pool._pool, visit,
                         const_cast<void *>(static_cast<const void *>(&describe)));
    }

    static Pool *current() noexcept {
        Stack &own = stack();
        if (own.innermost) return own.innermost;
        if (!own.bottom) own.bottom = new (own.storage) Pool(typename Pool::Bottom());
        own.bottom->_pool = tn_pool_current();
        return own.bottom;
    }

    /// Deletes the thread's open pools, innermost first, and empties its base pool.
    static void destroy_all() noexcept {
        while (stack().innermost) delete stack().innermost;
        tn_pool_reset();
    }

private:
    // It has no destructor: static objects use pools after thread-locals are destroyed.
    struct Stack {
        Pool *innermost;
        Pool *bottom;
        alignas(Pool) unsigned char storage[sizeof(Pool)];
    };

    static Stack &stack() noexcept {
        static thread_local Stack own;
        return own;
    }
};

} // namespace detail
} // namespace tenure

#endif
