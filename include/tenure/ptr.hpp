// Owning and weak pointers to objects, and the factory.
#ifndef TENURE_PTR_HPP
#define TENURE_PTR_HPP

#include "detail/allocate.hpp"
#include "detail/reference.hpp"
#include "object.hpp"

#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

namespace tenure {

template <class T>
class Weak;

namespace detail {

template <class From, class To>
using IfPointerConverts = typename std::enable_if<std::is_convertible<From *, To *>::value>::type;

// Goes through the base, because a subclass may have a `handle` of its own.
inline tn_ref handle_of(const Object *object) noexcept {
    return object ? object->handle() : TN_NULL;
}

} // namespace detail

/// Owns one reference. It keeps the handle beside the address, so `T` may be incomplete, and
/// letting go of an object that was deleted outright is a report and not a crash.
template <class T>
class Ptr {
public:
    using element_type = T;

    constexpr Ptr() noexcept : object_(nullptr) {}
    constexpr Ptr(std::nullptr_t) noexcept : object_(nullptr) {}

    /// Retains. For the reference that `new` gives, use `adopt`.
    explicit Ptr(T *object) noexcept
        : Ptr(detail::Reference(tn_retain(detail::handle_of(object))), object) {}

    /// Takes over a reference that the caller has.
    static Ptr adopt(T *object) noexcept {
        return Ptr(detail::Reference(detail::handle_of(object)), object);
    }

    Ptr(const Ptr &other) noexcept : Ptr(other.reference_, other.object_) {}
    Ptr(Ptr &&other) noexcept : Ptr() { swap(other); }

    template <class U, class = detail::IfPointerConverts<U, T>>
    Ptr(Ptr<U> other) noexcept : Ptr(std::move(other.reference_), other.object_) {}

    Ptr &operator=(Ptr other) noexcept {
        swap(other);
        return *this;
    }

    // The object's destructor may look at this pointer, and must find it empty.
    ~Ptr() { object_ = nullptr; }

    T *get() const noexcept { return object_; }
    T &operator*() const noexcept { return *object_; }
    T *operator->() const noexcept { return object_; }
    explicit operator bool() const noexcept { return object_ != nullptr; }
    tn_ref handle() const noexcept { return reference_.get(); }

    void reset() noexcept { Ptr().swap(*this); }

    void swap(Ptr &other) noexcept {
        std::swap(reference_, other.reference_);
        std::swap(object_, other.object_);
    }

    /// Gives the reference to the caller, and becomes empty.
    T *detach() noexcept {
        T *const object = object_;
        object_ = nullptr;
        reference_.detach();
        return object;
    }

    /// Gives the reference to the thread's innermost pool, and becomes empty. If the pool cannot
    /// take it, it stays here and the result is null.
    T *autorelease() noexcept { return tn_autorelease(handle()) ? detach() : nullptr; }

private:
    template <class>
    friend class Ptr;
    friend class Weak<T>;

    Ptr(detail::Reference reference, T *object) noexcept
        : reference_(std::move(reference)), object_(reference_ ? object : nullptr) {}

    detail::Reference reference_;
    T *object_;
};

/// Makes a `T`, whose one reference the result owns. Out of memory, it throws `std::bad_alloc`
/// or, without exceptions, gives an empty pointer.
template <class T, class... Args>
Ptr<T> create(Args &&...args) {
    static_assert(std::is_base_of<Object, T>::value, "T must derive from tenure::Object");
    detail::Construction construction(decltype(detail::ObjectHooks::has_lister<T>(0))::value);
    T *const object = detail::allocate<T>(std::forward<Args>(args)...);
    construction.finish(detail::handle_of(object));
    Ptr<T> owner = Ptr<T>::adopt(object);
    if (!owner) delete static_cast<const Object *>(object);
    return owner;
}

/// Names an object without keeping it alive, and costs no count. Its order and hash do not change
/// when the object dies, and it never equals a later object at the same address.
template <class T>
class Weak {
public:
    using element_type = T;

    constexpr Weak() noexcept : handle_(TN_NULL), object_(nullptr) {}
    constexpr Weak(std::nullptr_t) noexcept : Weak() {}
    Weak(T *object) noexcept : handle_(detail::handle_of(object)), object_(object) {}

    template <class U, class = detail::IfPointerConverts<U, T>>
    Weak(const Ptr<U> &owner) noexcept : handle_(owner.handle()), object_(owner.get()) {}

    // Finding a virtual base reads the object, so it has to be alive meanwhile.
    template <class U, class = detail::IfPointerConverts<U, T>>
    Weak(const Weak<U> &other) noexcept : handle_(other.handle()), object_(other.lock().get()) {}

    /// Empty if the object is gone. Safe while another thread makes the last release.
    Ptr<T> lock() const noexcept {
        return Ptr<T>(detail::Reference(tn_try_retain(handle_)), object_);
    }

    bool expired() const noexcept { return !tn_is_alive(handle_); }
    tn_ref handle() const noexcept { return handle_; }
    void reset() noexcept { *this = Weak(); }

private:
    tn_ref handle_;
    T *object_;
};

/// The `T` that a handle from the C API names, borrowed. Quiet null if it is dead or is anything
/// else. Without RTTI, `T` can only be `Object`.
template <class T = Object>
T *object_cast(tn_ref handle) noexcept {
#if TN_DETAIL_RTTI
    return dynamic_cast<T *>(detail::find_object(handle));
#else
    static_assert(std::is_same<const T, const Object>::value, "checking a type needs RTTI");
    return detail::find_object(handle);
#endif
}

namespace detail {

/// A parameter that takes a `T *` or a `Ptr<T>`.
template <class T>
struct Borrowed {
    Borrowed(T *object) noexcept : handle(handle_of(object)) {}

    template <class U, class = IfPointerConverts<U, T>>
    Borrowed(const Ptr<U> &owner) noexcept : handle(owner.handle()) {}

    tn_ref handle;
};

template <class T>
tn_ref identity(const Ptr<T> &pointer) noexcept {
    return pointer.handle();
}

template <class T>
tn_ref identity(const Weak<T> &pointer) noexcept {
    return pointer.handle();
}

inline tn_ref identity(std::nullptr_t) noexcept { return TN_NULL; }

template <class A, class B>
using Comparison = decltype(identity(std::declval<A>()) == identity(std::declval<B>()));

} // namespace detail

// Owning pointers, weak pointers and nullptr compare with each other, by handle.
#define TN_DETAIL_COMPARE(op)                                                                      \
    template <class A, class B>                                                                    \
    detail::Comparison<A, B> operator op(const A &a, const B &b) noexcept {                        \
        return detail::identity(a) op detail::identity(b);                                         \
    }
TN_DETAIL_COMPARE(==)
TN_DETAIL_COMPARE(!=)
TN_DETAIL_COMPARE(<)
TN_DETAIL_COMPARE(<=)
TN_DETAIL_COMPARE(>)
TN_DETAIL_COMPARE(>=)
#undef TN_DETAIL_COMPARE

template <class T, class U>
bool operator==(const Ptr<T> &a, U *b) noexcept {
    return a.get() == b;
}

template <class T, class U>
bool operator==(U *a, const Ptr<T> &b) noexcept {
    return a == b.get();
}

template <class T, class U>
bool operator!=(const Ptr<T> &a, U *b) noexcept {
    return a.get() != b;
}

template <class T, class U>
bool operator!=(U *a, const Ptr<T> &b) noexcept {
    return a != b.get();
}

template <class T>
void swap(Ptr<T> &a, Ptr<T> &b) noexcept {
    a.swap(b);
}

} // namespace tenure

namespace std {

template <class T>
struct hash<tenure::Ptr<T>> {
    size_t operator()(const tenure::Ptr<T> &pointer) const noexcept {
        return hash<tn_ref>()(pointer.handle());
    }
};

template <class T>
struct hash<tenure::Weak<T>> {
    size_t operator()(const tenure::Weak<T> &pointer) const noexcept {
        return hash<tn_ref>()(pointer.handle());
    }
};

} // namespace std

#endif
