// Carries what is known of a dying object past its destructors, to its operator delete.
#ifndef TENURE_DETAIL_DEATHS_HPP
#define TENURE_DETAIL_DEATHS_HPP

#include "links.hpp"
#include "zombies.hpp"

#include <cstddef>
#include <cstdint>
#include <tenure.h>

namespace tenure {
namespace detail {

/// The fields of a `tn_zombie_spec` that are about the object.
struct Death {
    const void *base;
    std::size_t base_size;
    tn_ref handle;
    tn_zombie_type type;
    /// Its destructors had run before, and its memory was given up then.
    bool is_second;

    bool is_in(const Block &block) const noexcept {
        const auto start = reinterpret_cast<std::uintptr_t>(block.memory);
        return reinterpret_cast<std::uintptr_t>(base) - start < block.size;
    }
};

/// Marks an object as being deleted by its last release, for as long as this lives.
class LastRelease {
public:
    explicit LastRelease(const Death &death) noexcept : death_(death), links(newest(), this) {}

    /// The handle is stale by then, so this is how an engine's scheduler knows such a target.
    static bool is_under_way(const void *base) noexcept {
        return find([base](const Death &death) { return death.base == base; }) != nullptr;
    }

    static bool is_newest(const void *base) noexcept {
        return newest() && newest()->death_.base == base;
    }

    static const Death *in(const Block &block) noexcept {
        return find([&block](const Death &death) { return death.is_in(block); });
    }

private:
    friend class Links<LastRelease>;

    static LastRelease *&newest() noexcept {
        static thread_local LastRelease *head = nullptr;
        return head;
    }

    template <class Predicate>
    static const Death *find(Predicate wanted) noexcept {
        for (const LastRelease *each = newest(); each; each = each->links.older())
            if (wanted(each->death_)) return &each->death_;
        return nullptr;
    }

    Death death_;
    Links<LastRelease> links;
};

/// The object that this thread last ended in any other way. If that was a `delete`, its operator
/// delete comes next, unless the destructor of an earlier base class ends another object first.
inline Death &last_deleted() noexcept {
    static thread_local Death death = {};
    return death;
}

} // namespace detail
} // namespace tenure

#endif
