// An engine's RefPtr: a pointer that holds what it points at. See holds.hpp.
#ifndef TENURE_DETAIL_REF_PTR_HPP
#define TENURE_DETAIL_REF_PTR_HPP

#include "holds.hpp"

#include <cstddef>
#include <utility>

namespace tenure {
namespace detail {

/// It converts to `T *`, which gives it its truth value and its comparisons.
template <class T, class Engine>
class HoldingPtr {
public:
    HoldingPtr(T *object = nullptr) : object_(object) { change(Hold::take, object); }
    HoldingPtr(const HoldingPtr &other) : HoldingPtr(other.object_) {}
    HoldingPtr(HoldingPtr &&other) noexcept : object_(nullptr) { steal(other); }
    ~HoldingPtr() { reset(); }

    HoldingPtr &operator=(T *object) {
        if (object != object_) replace(Hold::take, object);
        return *this;
    }

    HoldingPtr &operator=(const HoldingPtr &other) {
        if (this != &other) *this = other.object_;
        return *this;
    }

    HoldingPtr &operator=(HoldingPtr &&other) noexcept {
        HoldingPtr(std::move(other)).swap(*this);
        return *this;
    }

    T *get() const { return object_; }
    operator T *() const { return object_; }
    T &operator*() const { return *operator->(); }

    T *operator->() const {
        Engine::require(object_ != nullptr, "a null RefPtr was dereferenced");
        return object_;
    }

    void reset() { *this = nullptr; }

    void swap(HoldingPtr &other) noexcept {
        if (this == &other) return;
        HoldingPtr spare;
        spare.steal(other);
        other.steal(*this);
        steal(spare);
    }

    /// Takes over a reference that the caller has, and adds none.
    void weakAssign(T *object) { replace(Hold::adopt, object); }

    // The language orders no pointer against nullptr. Here null comes first.
    friend bool operator<(const HoldingPtr &, std::nullptr_t) { return false; }
    friend bool operator>(std::nullptr_t, const HoldingPtr &) { return false; }
    friend bool operator>=(const HoldingPtr &, std::nullptr_t) { return true; }
    friend bool operator<=(std::nullptr_t, const HoldingPtr &) { return true; }
    friend bool operator>(const HoldingPtr &owner, std::nullptr_t) { return owner.object_; }
    friend bool operator<(std::nullptr_t, const HoldingPtr &owner) { return owner.object_; }
    friend bool operator<=(const HoldingPtr &owner, std::nullptr_t) { return !owner.object_; }
    friend bool operator>=(std::nullptr_t, const HoldingPtr &owner) { return !owner.object_; }

private:
    void change(Hold how, T *object) { Holds<typename Engine::Base>::change(how, object, this); }

    // The old object goes last, since this pointer may be one of its members.
    void replace(Hold how, T *object) {
        T *const old = object_;
        object_ = object;
        change(how, object);
        change(Hold::drop, old);
    }

    // This one is empty.
    void steal(HoldingPtr &other) noexcept {
        std::swap(object_, other.object_);
        if (object_) Holds<typename Engine::Base>::moved(&other, this);
    }

    T *object_;
};

} // namespace detail
} // namespace tenure

#endif
