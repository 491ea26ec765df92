// Keeps reports from running the lister of an object that `create` is still constructing.
#ifndef TENURE_DETAIL_CONSTRUCTION_HPP
#define TENURE_DETAIL_CONSTRUCTION_HPP

#include <tenure.h>

namespace tenure {
namespace detail {

/// Hides the next object that this thread makes, until `finish` or the end of the scope.
class Construction {
public:
    explicit Construction(bool has_lister) noexcept : is_wanted_(has_lister) {
        if (is_wanted_) waiting() = this;
    }

    // What is still hidden is some other object, which an argument or an earlier base class made.
    ~Construction() {
        if (!is_wanted_) return;
        if (waiting() == this) waiting() = nullptr;
        if (hidden_ == TN_NULL || tn_try_retain(hidden_) == TN_NULL) return;
        tn_object_set_listable(hidden_, true);
        tn_release(hidden_);
    }

    Construction(const Construction &) = delete;
    Construction &operator=(const Construction &) = delete;

    /// For the base class's constructor.
    static void notice(tn_ref made) noexcept {
        if (!waiting() || made == TN_NULL) return;
        tn_object_set_listable(made, false);
        waiting()->hidden_ = made;
        waiting() = nullptr;
    }

    void finish(tn_ref built) noexcept {
        if (!is_wanted_ || built == TN_NULL) return;
        tn_object_set_listable(built, true);
        if (built == hidden_) hidden_ = TN_NULL;
    }

private:
    static Construction *&waiting() noexcept {
        static thread_local Construction *construction = nullptr;
        return construction;
    }

    const bool is_wanted_;
    tn_ref hidden_ = TN_NULL;
};

} // namespace detail
} // namespace tenure

#endif
