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
        EngineFrame frame(TN_DETAIL_STACK_AT(scheduler));
        tn_scheduler_advance(scheduler, delta);
        frame.thrown_.rethrow();
    }

    template <class Function>
    static void guard(Function &&function) noexcept {
#if TN_DETAIL_EXCEPTIONS
        try {
            function();
        } catch (...) {
            deliver(std::current_exception());
        }
#else
        function();
#endif
    }

    /// One that no frame can take goes to the handler of unhandled exceptions.
    static void deliver(const std::exception_ptr &exception) noexcept {
        EngineFrame *nearest = nullptr;
        const std::uintptr_t here = TN_DETAIL_STACK_AT(nearest);
        for (EngineFrame *each = newest(); each; each = each->links.older())
            if (each->stack_ >= here && (!nearest || each->stack_ < nearest->stack_))
                nearest = each;
        if (!nearest || !nearest->thrown_.keep(exception)) Advance::deliver(TN_NULL, exception);
    }

private:
    friend class Links<EngineFrame>;

    explicit EngineFrame(std::uintptr_t stack) noexcept : stack_(stack), links(newest(), this) {}

    static EngineFrame *&newest() noexcept {
        static thread_local EngineFrame *head = nullptr;
        return head;
    }

    std::uintptr_t stack_;
    Links<EngineFrame> links;
    FirstException thrown_;
};

} // namespace detail
} // namespace tenure

#endif
