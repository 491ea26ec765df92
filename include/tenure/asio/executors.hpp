// Part of tenure/asio.hpp: what can be learnt from an executor of any type.
#ifndef TENURE_ASIO_EXECUTORS_HPP
#define TENURE_ASIO_EXECUTORS_HPP

#include "net.hpp"

#include <type_traits>
#include <typeinfo>

namespace tenure {
namespace asio {
namespace detail {

using io_executor = net::io_context::executor_type;

// Runs a function where it is given. An Asio timer with this executor completes on any thread that
// runs the context, whatever kind of context that is.
class inline_executor {
public:
    explicit inline_executor(net::execution_context &context) noexcept : context_(&context) {}

    net::execution_context &query(net::execution::context_t) const noexcept { return *context_; }

    template <class Function>
    void execute(Function function) const {
        function();
    }

    bool operator==(const inline_executor &other) const noexcept {
        return context_ == other.context_;
    }
    bool operator!=(const inline_executor &other) const noexcept { return !(*this == other); }

private:
    net::execution_context *context_;
};

template <class Executor>
net::execution_context &context_of(const Executor &executor, std::true_type /* has properties */) {
    return net::query(executor, net::execution::context);
}

template <class Executor>
net::execution_context &context_of(const Executor &executor, std::false_type) {
    return executor.context();
}

template <class Executor>
net::execution_context &context_of(const Executor &executor) {
    using has_properties =
        std::integral_constant<bool, net::execution::is_executor<Executor>::value>;
    return context_of(executor, has_properties());
}

// The io_context behind an executor, where that can be told.
struct io_target {
    net::io_context *context;
    // Whether the executor adds nothing, so that a thread in that context may call a handler.
    bool is_plain;
};

template <class Executor>
io_target target_of(const Executor &) noexcept {
    return {nullptr, false};
}

inline io_target target_of(const io_executor &executor) noexcept {
    return {&net::query(executor, net::execution::context), true};
}

inline io_target target_of(const net::any_io_executor &executor) noexcept;

template <class Inner>
io_target target_of(const net::strand<Inner> &executor) noexcept {
    return {target_of(executor.get_inner_executor()).context, false};
}

// Null if it holds another type, which an older Asio's `target` does not check, or without RTTI.
template <class Executor>
const Executor *held_by(const net::any_io_executor &executor) noexcept {
#if defined(BOOST_ASIO_NO_TYPEID) || defined(ASIO_NO_TYPEID)
    return static_cast<void>(executor), nullptr;
#else
    return executor.target_type() == typeid(Executor) ? executor.target<Executor>() : nullptr;
#endif
}

inline io_target target_of(const net::any_io_executor &executor) noexcept {
    if (const auto *held = held_by<io_executor>(executor)) return target_of(*held);
    if (const auto *held = held_by<net::strand<io_executor>>(executor)) return target_of(*held);
    const auto *held = held_by<net::strand<net::any_io_executor>>(executor);
    return held ? target_of(*held) : io_target{nullptr, false};
}

} // namespace detail
} // namespace asio
} // namespace tenure

#endif
