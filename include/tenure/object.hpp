// The base class of counted C++ objects.
#ifndef TENURE_OBJECT_HPP
#define TENURE_OBJECT_HPP

#include "detail/binding.hpp"
#include "detail/config.hpp"
#include "detail/construction.hpp"
#include "detail/zombies.hpp"

#include <atomic>
#include <cstdint>
#include <new>
#include <tenure.h>
#include <type_traits>

namespace tenure {

class Object;

template <class T>
class Weak;

namespace detail {
struct ObjectHooks;
} // namespace detail

/// Takes the references that an object owns, in `Object::list_held`.
class Lister {
public:
    Lister(tn_visitor visit, void *context) noexcept : visit_(visit), context_(context) {}

    void operator()(tn_ref handle) const noexcept { visit_(context_, handle); }
    void operator()(const Object *object) const noexcept;

    /// A `Ptr`, a container or anything else with a `handle()`.
    template <class Owner>
    auto operator()(const Owner &owner) const noexcept -> decltype(void(owner.handle())) {
        visit_(context_, owner.handle());
    }

    /// It owns nothing, and listing it would invent cycles.
    template <class T>
    void operator()(const Weak<T> &) const = delete;

private:
    tn_visitor visit_;
    void *context_;
};

/// Starts with a count of 1, and is deleted by its last release. It may also live on the stack, as
/// a member or as a global, or be deleted outright. Its handle then goes stale in `~Object`, which
/// runs last, so the other destructors and the members must not drop its last reference.
class Object : public detail::Quarantined<Object> {
public:
    virtual ~Object();

    void retain() const noexcept { tn_retain(stored()); }
    void release() const noexcept { tn_release(stored()); }

    /// Hands one reference to the thread's innermost pool.
    void autorelease() const noexcept { tn_autorelease(stored()); }

    std::uint32_t retain_count() const noexcept { return tn_retain_count(stored()); }

    /// The object's name in the C API. It is not retained.
    tn_ref handle() const noexcept { return stored(); }

protected:
    /// Out of memory, it throws `std::bad_alloc` or, without exceptions, leaves the handle null.
    Object();

    /// A count belongs to an identity, so a copy starts at 1 and assignment leaves both alone.
    Object(const Object &) : Object() {}
    Object &operator=(const Object &) noexcept { return *this; }

    /// Override it to let cycle reports see what this object owns. The rules of `tn_lister` apply,
    /// and it is never called while `create` is constructing the object.
    virtual void list_held(const Lister &) const {}

private:
    friend struct detail::ObjectHooks;
    friend struct detail::Quarantined<Object>;

    static void dispose(const detail::Block &block) noexcept;

    detail::Death death(tn_zombie_type type) const noexcept {
        return {this, sizeof(Object), handle_, type, false};
    }

    // Volatile, so that the optimiser still reads it where it can see that the object is dead.
    tn_ref stored() const noexcept { return static_cast<const volatile tn_ref &>(handle_); }

    tn_ref handle_;
};

inline void Lister::operator()(const Object *object) const noexcept {
    if (object) visit_(context_, object->handle());
}

namespace detail {

// Each module has a class of its own. All answer this selector, by which they know each other.
TN_DETAIL_PER_MODULE inline tn_selector object_marker() noexcept {
    static std::atomic<tn_selector> marker(0);
    if (marker.load() == 0) marker.store(tn_selector_named("tenure::Object"));
    return marker.load();
}

struct ObjectHooks {
    static constexpr std::uint32_t zombie_flags = 0;

    TN_DETAIL_PER_MODULE static const char *name() noexcept { return "tenure::Object"; }

    TN_DETAIL_PER_MODULE static bool extend(tn_class created) noexcept {
        const tn_method nothing = [](void *, tn_ref, void *, void *) { return std::int64_t(0); };
        return tn_class_set_method(created, object_marker(), nothing, nullptr) == TN_OK;
    }

    TN_DETAIL_PER_MODULE static void destroy(Object *object) noexcept {
        using Core = Binding<Object, ObjectHooks>;
        Core::delete_released(object, object->death(Core::type_of(object, 0)));
    }

    TN_DETAIL_PER_MODULE static void list(Object &object, tn_visitor visit,
                                          void *context) noexcept {
        object.list_held(Lister(visit, context));
    }

    // An override that cannot be named from here is one too.
    template <class T>
    static auto has_lister(int) -> std::integral_constant<
        bool, !std::is_same<decltype(&T::list_held), decltype(&Object::list_held)>::value>;
    template <class T>
    static std::true_type has_lister(long);
};

using ObjectBinding = Binding<Object, ObjectHooks>;

/// Quiet null unless the handle names a live `Object`.
inline Object *find_object(tn_ref handle) noexcept {
    if (!tn_is_alive(handle) || !tn_object_responds_to(handle, object_marker())) return nullptr;
    return static_cast<Object *>(tn_object_data(handle));
}

} // namespace detail

inline Object::Object() : handle_(detail::ObjectBinding::wrap(this)) {
#if TN_DETAIL_EXCEPTIONS
    if (handle_ == TN_NULL) throw std::bad_alloc();
#endif
    detail::Construction::notice(handle_);
}

inline Object::~Object() { detail::ObjectBinding::end(this, death(0)); }

TN_DETAIL_NOT_INLINED inline void Object::dispose(const detail::Block &block) noexcept {
    detail::ObjectBinding::dispose(block);
}

} // namespace tenure

#endif
