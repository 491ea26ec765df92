// Carries the exceptions of an engine's callbacks to the call that is running the frame.
#ifndef TENURE_DETAIL_ENGINE_FRAME_HPP
#define TENURE_DETAIL_ENGINE_FRAME_HPP

#include "exceptions.hpp"
#include "links.hpp"

#include <cstdint>
#include <exception>
#include <tenure.h>

// A sanitizer may move a local off the stack, so a local's address is the second choice.
#ifdef __GNUC__
#define TN_DETAIL_STACK_AT(local) reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0))
#else
#define TN_DETAIL_STACK_AT(local) reinterpret_cast<std::uintptr_t>(&local)
#endif

namespace tenure {
namespace detail {

/// An update's context is its bare target, which does not say which scheduler calls it. So an
/// exception goes to the nearest frame up the stack. That is right on fibers too, since another
/// fiber's frames lie outside this stack.
class EngineFrame {
public:
    static void run(tn_ref scheduler, double delta) {
        Advance advance(scheduler);
        EngineFrame frame(scheduler, TN_DETAIL_STACK_AT(advance));
        advance.finish(tn_scheduler_advance(scheduler, delta));
    }

    template <class Function>
    static void guard(Function &&function) noexcept {
        const std::exception_ptr exception = call_catching(function);
        if (exception) deliver(exception);
    }

    static void deliver(const std::exception_ptr &exception) noexcept {
        tn_ref scheduler = TN_NULL;
        const std::uintptr_t here = TN_DETAIL_STACK_AT(scheduler);
        std::uintptr_t nearest = UINTPTR_MAX;
        for (const EngineFrame *each = newest(); each; each = each->links.older()) {
            if (each->stack_ < here || each->stack_ > nearest) continue;
            nearest = each->stack_;
            scheduler = each->scheduler_;
        }
        Advance::deliver(scheduler, exception);
    }

private:
    friend class Links<EngineFrame>;

    EngineFrame(tn_ref scheduler, std::uintptr_t stack) noexcept
        : scheduler_(scheduler), stack_(stack), links(newest(), this) {}

    static EngineFrame *&newest() noexcept {
        static thread_local EngineFrame *head = nullptr;
        return head;
    }

    tn_ref scheduler_;
    std::uintptr_t stack_;
    Links<EngineFrame> links;
};

} // namespace detail
} // namespace tenure

#endif
