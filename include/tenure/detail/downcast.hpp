// Turns the `Object`s of a pass into `T`s, at the price of one `dynamic_cast` for each type.
#ifndef TENURE_DETAIL_DOWNCAST_HPP
#define TENURE_DETAIL_DOWNCAST_HPP

#include "../object.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace tenure {
namespace detail {

/// A `tn_classifier` for an `Object`: the address of its table of virtual functions, which every
/// ABI puts first. That needs no RTTI, and it also fixes where the `Object` lies in the whole.
inline std::size_t type_of(void *object) noexcept {
    std::size_t table = 0;
    std::memcpy(&table, object, sizeof table);
    return table;
}

#if TN_DETAIL_RTTI

template <class T>
class Downcast {
public:
    /// Null unless the `Object` is a `T`.
    T *operator()(void *object) noexcept {
        const std::size_t type = type_of(object);
        Known &known = known_[static_cast<std::uint32_t>(type) * 0x9e3779b1U >> (32 - bits)];
        char *const address = static_cast<char *>(object);
        if (known.type == type) return reinterpret_cast<T *>(address + known.offset);

        T *const result = dynamic_cast<T *>(static_cast<Object *>(object));
        if (result) known = {type, reinterpret_cast<const char *>(result) - address};
        return result;
    }

private:
    struct Known {
        std::size_t type;
        std::ptrdiff_t offset;
    };

    // Types that share a place take turns in it, which costs only time.
    enum { bits = 4 };
    Known known_[1 << bits] = {};
};

#else

/// Only typed calls can have put the elements there: see `Container::handle`.
template <class T>
struct Downcast {
    T *operator()(void *object) const noexcept {
        return static_cast<T *>(static_cast<Object *>(object));
    }
};

#endif

} // namespace detail
} // namespace tenure

#endif
