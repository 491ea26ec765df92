// What an engine's counted base class stores. EngineBinding, in its source file, does the rest.
// This file and those that it includes are valid C++03, as cocos2d-x 2 needs.
#ifndef TENURE_DETAIL_COUNTED_HPP
#define TENURE_DETAIL_COUNTED_HPP

#include "zombies.hpp"

#include <stdint.h>

namespace tenure {
namespace detail {

template <class Base, class Hooks>
class EngineBinding;

template <class Base>
class Counted : public Quarantined<Base> {
public:
    /// This object's tn_ref, for use with <tenure.h>. Kept without a retain, it is a weak
    /// reference.
    uint64_t getTenureRef() const { return tenure_handle_; }

protected:
    // A copy is another object, which gets a handle of its own.
    Counted() : tenure_handle_(0), tenure_type_(0), tenure_vtable_(0) {}
    Counted(const Counted &) : tenure_handle_(0), tenure_type_(0), tenure_vtable_(0) {}
    Counted &operator=(const Counted &) { return *this; }
    ~Counted() {}

private:
    template <class, class>
    friend class EngineBinding;

    // Volatile, so that the optimiser still uses them where it can see that the object is dead.
    volatile uint64_t tenure_handle_;

    // A `delete` gives no warning before the destructors hide the real type, so it is noted at each
    // retain and autorelease: its tn_zombie_type, and some bits of the vtable that it was noted
    // for.
    // EngineBinding uses both as atomics.
    volatile uint32_t tenure_type_;
    volatile uint32_t tenure_vtable_;
};

} // namespace detail
} // namespace tenure

#endif
