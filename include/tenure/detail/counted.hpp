// What an engine's counted base class stores. EngineBinding, in its source file, does the rest.
#ifndef TENURE_DETAIL_COUNTED_HPP
#define TENURE_DETAIL_COUNTED_HPP

#include "zombies.hpp"

#include <atomic>
#include <cstdint>

namespace tenure {
namespace detail {

template <class Base, class Hooks>
class EngineBinding;

/// What a container does to an element. With `place`, the container's address, it is the argument
/// of `Base::changeHold`.
enum class Hold {
    take,  // Retains.
    adopt, // Takes over a reference that the caller has.
    drop   // Releases.
};

template <class Base>
class Counted : public Quarantined<Base> {
public:
    /// This object's tn_ref, for use with <tenure.h>. Kept without a retain, it is a weak
    /// reference.
    std::uint64_t getTenureRef() const { return tenure_handle_; }

protected:
    Counted() = default;
    ~Counted() = default;

private:
    template <class, class>
    friend class EngineBinding;

    // Volatile, so that the optimiser still uses them where it can see that the object is dead.
    volatile std::uint64_t tenure_handle_ = 0;

    // A `delete` gives no warning before the destructors hide the real type, so it is noted at each
    // retain and autorelease: its tn_zombie_type, and some bits of the vtable that it was noted
    // for.
    mutable volatile std::atomic<std::uint32_t> tenure_type_{0};
    mutable std::atomic<std::uint32_t> tenure_vtable_{0};
};

} // namespace detail
} // namespace tenure

#endif
