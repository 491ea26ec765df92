// Ties a counted base class, tenure's own or an engine's, to the library.
#ifndef TENURE_DETAIL_BINDING_HPP
#define TENURE_DETAIL_BINDING_HPP

#include "config.hpp"
#include "links.hpp"
#include "zombies.hpp"

#include <atomic>
#include <tenure.h>
#include <typeinfo>

namespace tenure {
namespace detail {

/// `Base` has a virtual destructor. `Hooks` has what differs from one base class to the next:
///
///     static const char *name();                         the class's name in the library
///     static bool extend(tn_class);                      adds to the class; false if that failed
///     static void destroy(Base *);                       the last release, which deletes
///     static void list(Base &, tn_visitor, void *);      see tn_lister
template <class Base, class Hooks>
class Binding {
public:
    /// For `Base`'s constructor: a handle with a count of 1, or `TN_NULL` if memory ran out.
    TN_DETAIL_PER_MODULE static tn_ref wrap(Base *object) noexcept {
        return tn_object_wrap(registered_class(), object);
    }

    /// For `Base::dispose`.
    static void dispose(const Block &block) noexcept {
        if (!tn_quarantine(block.memory, block.size, block.alignment, block.deallocate))
            block.deallocate(block.memory, block.size, block.alignment);
    }

private:
    // Each module registers a class of its own, so that unloading one leaves no other's objects
    // with a destructor in unmapped code. A failure is tried again, and of racing threads one wins.
    TN_DETAIL_PER_MODULE static tn_class registered_class() noexcept {
        static std::atomic<tn_class> registered(0);
        tn_class known = registered.load();
        if (known != 0) return known;
        const tn_class created = create_class();
        return registered.compare_exchange_strong(known, created) ? created : known;
    }

    TN_DETAIL_PER_MODULE static tn_class create_class() noexcept {
        const tn_class created = tn_class_create(Hooks::name(), 0, destroy);
        if (created == 0) return 0;
#if TN_DETAIL_RTTI
        tn_class_set_namer(created, type_name);
#endif
        tn_class_set_lister(created, list);
        return Hooks::extend(created) ? created : 0;
    }

    TN_DETAIL_PER_MODULE static void destroy(void *data) noexcept {
        Hooks::destroy(static_cast<Base *>(data));
    }

    TN_DETAIL_PER_MODULE static void list(void *data, tn_visitor visit, void *context) noexcept {
        Hooks::list(*static_cast<Base *>(data), visit, context);
    }

#if TN_DETAIL_RTTI
    TN_DETAIL_PER_MODULE static const char *type_name(void *data) noexcept {
        return typeid(*static_cast<Base *>(data)).name();
    }
#endif
};

/// Marks an object as being deleted by its last release, for as long as this lives. Its handle is
/// stale by then, and an engine's scheduler must still tell it from a target that is no object.
class LastRelease {
public:
    explicit LastRelease(const void *object) noexcept : object_(object), links(newest(), this) {}

    static bool is_under_way(const void *address) noexcept {
        for (const LastRelease *each = newest(); each; each = each->links.older())
            if (each->object_ == address) return true;
        return false;
    }

private:
    friend class Links<LastRelease>;

    static LastRelease *&newest() noexcept {
        static thread_local LastRelease *head = nullptr;
        return head;
    }

    const void *object_;
    Links<LastRelease> links;
};

} // namespace detail
} // namespace tenure

#endif
