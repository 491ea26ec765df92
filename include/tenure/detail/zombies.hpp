// The base that sends the memory of dead objects to the library's quarantine.
#ifndef TENURE_DETAIL_ZOMBIES_HPP
#define TENURE_DETAIL_ZOMBIES_HPP

#include "config.hpp"

#include <cstddef>
#include <new>

namespace tenure {
namespace detail {

/// The memory of an object whose destructors have run, and the way to free it.
struct Block {
    void *memory;
    /// The global operator itself, so that it outlasts a plug-in whose class this was; or null.
    void (*free_plain)(void *memory);
    std::size_t size;
    void (*free_aligned)(void *memory, std::size_t size, std::size_t alignment);
    std::size_t alignment;

    void release_memory() const TN_DETAIL_NOEXCEPT {
        free_plain ? free_plain(memory) : free_aligned(memory, size, alignment);
    }
};

/// Calls `Base::dispose(const Block &)`. That leaves `Base` to choose the module which talks to the
/// library: an engine that is a DLL may have the only copy of it.
///
/// Through a virtual destructor these get the whole object and its real size. There is no operator
/// new, so every global form of it stays in view. The placement forms serve constructors that
/// throw.
/// gcc takes a member operator delete after a global new for a mistake, unless it is inlined.
template <class Base>
struct Quarantined {
#ifndef TN_NO_ZOMBIES
    TN_DETAIL_INLINED static void operator delete(void *memory,
                                                  std::size_t size) TN_DETAIL_NOEXCEPT {
        const Block block = {memory, ::operator delete, size, TN_DETAIL_NULL, 0};
        Base::dispose(block);
    }
    TN_DETAIL_INLINED static void operator delete(void *memory,
                                                  const std::nothrow_t &) TN_DETAIL_NOEXCEPT {
        ::operator delete(memory);
    }
    TN_DETAIL_INLINED static void operator delete(void *, void *) TN_DETAIL_NOEXCEPT {}

#ifdef __cpp_aligned_new
    TN_DETAIL_INLINED static void operator delete(void *memory, std::size_t size,
                                                  std::align_val_t alignment) noexcept {
        const auto deallocate = [](void *block, std::size_t, std::size_t aligned) noexcept {
            ::operator delete(block, std::align_val_t(aligned));
        };
        Base::dispose(Block{memory, nullptr, size, deallocate, std::size_t(alignment)});
    }
    TN_DETAIL_INLINED static void operator delete(void *memory, std::align_val_t alignment,
                                                  const std::nothrow_t &) noexcept {
        ::operator delete(memory, alignment);
    }
    // gcc wants this form when a constructor throws. As a template it never replaces the sized one.
    template <class = void>
    TN_DETAIL_INLINED static void operator delete(void *memory,
                                                  std::align_val_t alignment) noexcept {
        ::operator delete(memory, alignment);
    }
#endif
#endif

protected:
    ~Quarantined() {}
};

} // namespace detail
} // namespace tenure

#endif
