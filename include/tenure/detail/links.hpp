// Lists of the calls that are under way on a thread.
#ifndef TENURE_DETAIL_LINKS_HPP
#define TENURE_DETAIL_LINKS_HPP

// gcc sees a local's address go into the list, and not that the destructor takes it out.
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif

namespace tenure {
namespace detail {

/// The `links` member of a `Node`, which keeps it in a list for as long as it lives. Nodes may
/// leave in any order, because the calls of fibers that share a thread end in any order.
template <class Node>
class Links {
public:
    Links(Node *&newest, Node *node) noexcept : referrer_(&newest), older_(newest) {
        if (older_) older_->links.referrer_ = &older_;
        newest = node;
    }

    ~Links() {
        *referrer_ = older_;
        if (older_) older_->links.referrer_ = referrer_;
    }

    Links(const Links &) = delete;
    Links &operator=(const Links &) = delete;

    Node *older() const noexcept { return older_; }

private:
    Node **referrer_; // The pointer to this node: the list's head, or a newer node's `older_`.
    Node *older_;
};

} // namespace detail
} // namespace tenure

#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12
#pragma GCC diagnostic pop
#endif

#endif
