// Visitors for `tn_array_for_each_data` that turn each `Object` into a `T`. They cast once for each
// type, and remember how far the `T` lies from the `Object`.
#ifndef TENURE_DETAIL_VISITS_HPP
#define TENURE_DETAIL_VISITS_HPP

#include "container.hpp"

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

/// False unless the `Object` is a `T`.
template <class T>
bool find_offset(void *object, std::ptrdiff_t &offset) noexcept {
    const T *const whole = downcast<T>(static_cast<Object *>(object));
    if (whole) offset = reinterpret_cast<const char *>(whole) - static_cast<char *>(object);
    return whole != nullptr;
}

template <class T, class Function>
bool visit_at(Pass<Function> &pass, void *object, std::ptrdiff_t offset) noexcept {
    return Pass<Function>::visit(&pass,
                                 *reinterpret_cast<T *>(static_cast<char *>(object) + offset));
}

/// For types that come in no order.
template <class T, class Function>
class MixedVisits {
public:
    explicit MixedVisits(Function &function) noexcept : pass(function) {}

    static bool visit(void *context, void *object) noexcept {
        MixedVisits &own = *static_cast<MixedVisits *>(context);
        if (own.types_[place_of(object)] != type_of(object)) return own.visit_new(object);
        return visit_at<T>(own.pass, object, own.offset_);
    }

    Pass<Function> pass;

private:
    enum { bits = 6 };

    // Types that share a place take turns in it, which costs only time.
    static std::size_t place_of(void *object) noexcept {
        return static_cast<std::uint32_t>(type_of(object)) * 0x9e3779b1U >> (32 - bits);
    }

    TN_DETAIL_COLD bool visit_new(void *object) noexcept {
        const std::ptrdiff_t before = offset_;
        if (!find_offset<T>(object, offset_)) return true;
        if (offset_ != before) std::memset(types_, 0, sizeof types_);
        types_[place_of(object)] = type_of(object);
        return visit_at<T>(pass, object, offset_);
    }

    // One for all of `types_`, so that a call need not wait for a look-up. It seldom differs from
    // type to type unless `Object` is a virtual base.
    std::ptrdiff_t offset_ = 0;
    std::size_t types_[1 << bits] = {};
};

/// For types that come one after another. They take turns with four copies of the visitor, because
/// a processor predicts a call best where it has only ever had one target.
template <class T, class Function>
class GroupedVisits {
public:
    explicit GroupedVisits(Function &function) noexcept : pass(function) {}

    static bool visit(void *context, void *object) noexcept {
        GroupedVisits &own = *static_cast<GroupedVisits *>(context);
        if (own.type_ != type_of(object)) return own.visit_new(object);
        return own.visit_current(object);
    }

    Pass<Function> pass;

private:
    bool visit_current(void *object) noexcept {
        if (copy_ < 2) return copy_ == 0 ? visit_with<0>(object) : visit_with<1>(object);
        return copy_ == 2 ? visit_with<2>(object) : visit_with<3>(object);
    }

    // Each reads an offset of its own, which also keeps the compiler from merging them.
    template <int Copy>
    TN_DETAIL_NOT_INLINED bool visit_with(void *object) noexcept {
        return visit_at<T>(pass, object, offsets_[Copy]);
    }

    TN_DETAIL_COLD bool visit_new(void *object) noexcept {
        const unsigned next = (copy_ + 1) % 4;
        if (!find_offset<T>(object, offsets_[next])) return true;
        copy_ = next;
        type_ = type_of(object);
        return visit_current(object);
    }

    std::size_t type_ = 0;
    unsigned copy_ = 3;
    std::ptrdiff_t offsets_[4] = {};
};

} // namespace detail
} // namespace tenure

#endif
