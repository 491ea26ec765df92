// A lock under which threads take turns with containers, queues and schedulers.
#ifndef TENURE_DOMAIN_HPP
#define TENURE_DOMAIN_HPP

#include "detail/callback.hpp"
#include "detail/config.hpp"
#include "detail/container.hpp"
#include "detail/reference.hpp"

#include <exception>
#include <system_error>
#include <tenure.h>
#include <utility>

namespace tenure {

/// A recursive lock for `std::lock_guard`, `std::unique_lock` and the like. What is made while it
/// is locked belongs to it, and may be used by whichever thread has it locked. Copies share one
/// domain. Each method follows a `tn_domain_*` function.
class Domain {
public:
    Domain() noexcept : reference_(tn_domain_create()) {}

    /// Retains a domain from the C API.
    static Domain from_handle(tn_ref domain) noexcept {
        return Domain(detail::Reference(tn_retain(domain)));
    }

    /// Its name in the C API. It is not retained.
    tn_ref handle() const noexcept { return reference_.get(); }

    /// False after a move, or if making it failed.
    explicit operator bool() const noexcept { return handle() != TN_NULL; }

    /// A lock guard cannot be told of a failure. So, like `std::mutex`, this throws
    /// `std::system_error` or, without exceptions, ends the program.
    void lock() const {
        const tn_status status = tn_domain_enter(handle());
        if (status == TN_OK) return;
#if TN_DETAIL_EXCEPTIONS
        const std::errc cause = status == TN_ERROR_NO_MEMORY ? std::errc::not_enough_memory
                                                             : std::errc::invalid_argument;
        throw std::system_error(std::make_error_code(cause), "tenure::Domain::lock");
#else
        std::terminate();
#endif
    }

    bool try_lock() const noexcept { return tn_domain_try_enter(handle()); }
    void unlock() const noexcept { tn_domain_leave(handle()); }

    /// Moves in something that the calling thread may use, with the containers nested in it.
    bool adopt(tn_ref thing) const noexcept { return tn_domain_adopt(handle(), thing) == TN_OK; }
    bool adopt(const detail::Driver &driver) const noexcept { return adopt(driver.handle()); }

    template <class T>
    bool adopt(const detail::Container<T> &container) const noexcept {
        return adopt(container.raw());
    }

private:
    explicit Domain(detail::Reference domain) noexcept : reference_(std::move(domain)) {}

    detail::Reference reference_;
};

} // namespace tenure

#endif
