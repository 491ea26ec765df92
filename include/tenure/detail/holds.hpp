// How the containers of an engine keep their elements.
//
// They are templates over an `Engine`, which names what differs from one engine to the next:
//
//     using Base = Ref;                           the counted base class
//     using Size = ssize_t;
//     static void require(bool, const char *);    the engine's assertion
//     static Size random_below(Size limit);       from the engine's generator
#ifndef TENURE_DETAIL_HOLDS_HPP
#define TENURE_DETAIL_HOLDS_HPP

#include <type_traits>

namespace tenure {
namespace detail {

/// What a container does to an element. With `place`, the container's address, it is the argument
/// of `Base::changeHold`.
enum class Hold {
    take,  // Retains.
    adopt, // Takes over a reference that the caller has.
    drop   // Releases.
};

template <class Base>
struct Holds {
    /// `place` is the container's address. A null element is skipped. False if the element is
    /// dead, which has been reported.
    template <class T>
    static bool change(Hold how, T *element, const void *place) {
        return !element ||
               apply(how, const_cast<typename std::remove_cv<T>::type *>(element), place, 0);
    }

    /// After the elements of one container have moved to another, which was empty.
    static void moved(const void *from, const void *to) { Base::moveHolds(from, to); }

private:
    template <class T>
    static auto apply(Hold how, T *element, const void *place, int) ->
        typename std::enable_if<std::is_same<decltype(&T::release), void (Base::*)()>::value,
                                bool>::type {
        return static_cast<Base *>(element)->changeHold(how, place);
    }

    // A class with a `retain` and `release` of its own expects its containers to call them.
    template <class T>
    static bool apply(Hold how, T *element, const void *, long) {
        if (how == Hold::take) element->retain();
        if (how == Hold::drop) element->release();
        return true;
    }
};

} // namespace detail
} // namespace tenure

#endif
