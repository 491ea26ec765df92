// Callables as the library's function, context and cleanup.
#ifndef TENURE_DETAIL_CALLBACK_HPP
#define TENURE_DETAIL_CALLBACK_HPP

#include "../exceptions.hpp"
#include "allocate.hpp"
#include "reference.hpp"

#include <functional>
#include <type_traits>
#include <utility>

namespace tenure {
namespace detail {

// A callback may leave out its parameter.
template <class Function, class Argument>
auto call_with_optional(int, Function &function, const Argument &argument)
    -> decltype(static_cast<void>(function(argument))) {
    static_cast<void>(function(argument));
}

template <class Function, class Argument>
void call_with_optional(long, Function &function, const Argument &) {
    static_cast<void>(function());
}

template <class Function>
bool is_missing(const Function &) noexcept {
    return false;
}

template <class Function>
bool is_missing(Function *function) noexcept {
    return !function;
}

template <class Signature>
bool is_missing(const std::function<Signature> &function) noexcept {
    return !function;
}

/// Keeps a callable until the library cleans it up.
template <class Function>
class Callback {
public:
    template <class Given>
    Callback(Driven driven, Given &&function)
        : driven_(driven), function_(std::forward<Given>(function)) {}

    /// `start` gives a new context to the library. If its result is 0, the library refused it.
    /// For an empty callable it gets null and passes no callback, which the library reports.
    template <class Given, class Start>
    static auto hand_over(Driven driven, Given &&function, Start start)
        -> decltype(start(nullptr)) {
        Callback *const context = allocate<Callback>(driven, std::forward<Given>(function));
        if (!context) return {};
        const auto result = start(is_missing(context->function_) ? nullptr : context);
        if (!result) delete context;
        return result;
    }

    static void call(void *context) noexcept {
        guard(context, [](Function &function) { static_cast<void>(function()); });
    }

    template <class Argument>
    static void call_with(void *context, const Argument &argument) noexcept {
        guard(context, [&](Function &function) { call_with_optional(0, function, argument); });
    }

    static const Function &function_in(void *context) noexcept {
        return static_cast<Callback *>(context)->function_;
    }

    static void destroy(void *context) noexcept { delete static_cast<Callback *>(context); }

private:
    template <class Call>
    static void guard(void *context, Call invoke) noexcept {
        Callback &callback = *static_cast<Callback *>(context);
        Advance::guard(callback.driven_, [&] { invoke(callback.function_); });
    }

    Driven driven_;
    Function function_;
};

template <class Given>
using CallbackFor = Callback<typename std::decay<Given>::type>;

/// What queues and schedulers have in common. Copies share one queue or scheduler.
class Driver {
public:
    /// Its name in the C API. It is not retained.
    tn_ref handle() const noexcept { return reference_.get(); }

    /// False after a move, or if making it failed.
    explicit operator bool() const noexcept { return handle() != TN_NULL; }

    /// Lets the next thread that uses it become its owner.
    bool disown() const noexcept { return tn_disown(handle()) == TN_OK; }

protected:
    explicit Driver(Reference reference) noexcept
        : reference_(std::move(reference)), home_(&this_module()) {}

    Driven driven() const noexcept { return {handle(), home_}; }

    template <class Post, class Function>
    bool post_through(Post post, Function &&function) const {
        using Held = CallbackFor<Function>;
        return Held::hand_over(driven(), std::forward<Function>(function), [&](void *context) {
            return post(handle(), context ? Held::call : nullptr, context, Held::destroy) == TN_OK;
        });
    }

private:
    Reference reference_;
    Module *home_;
};

} // namespace detail
} // namespace tenure

#endif
