// What typed arrays and dictionaries have in common.
#ifndef TENURE_DETAIL_CONTAINER_HPP
#define TENURE_DETAIL_CONTAINER_HPP

#include "../exceptions.hpp"
#include "../ptr.hpp"
#include "reference.hpp"

#include <exception>
#include <type_traits>
#include <utility>

namespace tenure {

class Domain;

namespace detail {

/// Null unless `object` is a `T`.
template <class T>
T *downcast(Object *object) noexcept {
#if TN_DETAIL_RTTI
    return dynamic_cast<T *>(object);
#else
    // Only typed calls can have put it there: see Container::handle.
    return static_cast<T *>(object);
#endif
}

/// Null unless `element` is alive and a `T`.
template <class T>
T *element_cast(tn_ref element) noexcept {
    return downcast<T>(find_object(element));
}

template <class T>
class Container {
public:
    /// Its name in the C API, not retained. C code can add anything through it, which only RTTI
    /// can tell from a `T`.
    tn_ref handle() const noexcept {
        require_checked_elements();
        return reference_.get();
    }

    /// For the `list_held` of the object that owns it. Unlike `list(container)`, it needs no RTTI.
    void list_held(const Lister &list) const noexcept { list(raw()); }

    /// Lets the next thread that uses it become its owner.
    bool disown() const noexcept { return tn_disown(raw()) == TN_OK; }

protected:
    friend class tenure::Domain;

    explicit Container(Reference reference) noexcept : reference_(std::move(reference)) {}

    // A copy would share the elements, which nobody expects of a container.
    Container(Container &&) noexcept = default;
    Container &operator=(Container &&) noexcept = default;
    ~Container() = default;

    static Reference share(tn_ref container) noexcept {
        require_checked_elements();
        return Reference(tn_retain(container));
    }

    tn_ref raw() const noexcept { return reference_.get(); }

private:
    static void require_checked_elements() noexcept {
        static_assert(TN_DETAIL_RTTI || std::is_same<const T, const Object>::value,
                      "without RTTI, only a container of tenure::Object can be shared with C");
    }

    Reference reference_;
};

/// The context of a pass, which the first exception ends.
template <class Function>
class Pass {
public:
    explicit Pass(Function &function) noexcept : function_(function) {}

    /// Whether the pass goes on. `Function` says so with a bool, or returns nothing.
    template <class... Args>
    static bool visit(void *context, Args &&...args) noexcept {
        Pass &pass = *static_cast<Pass *>(context);
        using ReturnsNothing = std::is_void<decltype(pass.function_(args...))>;
#if TN_DETAIL_EXCEPTIONS
        try {
            return pass.ask(ReturnsNothing(), args...);
        } catch (...) {
            pass.thrown_ = std::current_exception();
            return false;
        }
#else
        return pass.ask(ReturnsNothing(), args...);
#endif
    }

    /// For a sort, which goes on calling whatever the answer.
    bool has_thrown() const noexcept { return thrown_ != nullptr; }

    bool finish(tn_status status) const {
        if (thrown_) std::rethrow_exception(thrown_);
        return status == TN_OK;
    }

private:
    template <class... Args>
    bool ask(std::true_type, Args &...args) {
        function_(args...);
        return true;
    }

    template <class... Args>
    bool ask(std::false_type, Args &...args) {
        return function_(args...);
    }

    Function &function_;
    std::exception_ptr thrown_;
};

} // namespace detail
} // namespace tenure

#endif
