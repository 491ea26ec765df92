// Axmol's RefPtr, whose object tenure knows to be held. Optional.
#ifndef TENURE_AXMOL_BASE_REFPTR_H
#define TENURE_AXMOL_BASE_REFPTR_H

#include "base/Object.h"

#include <tenure/detail/ref_ptr.hpp>

#ifndef TENURE_AXMOL_STANDALONE
#include "base/Macros.h"
#endif

namespace ax {

// A reference that a RefPtr is to take over.
template <class T>
struct ReferencedObject {
    T *_ptr;
};

template <class T>
class RefPtr : public tenure::detail::HoldingPtr<T, tenure_detail::Engine> {
    using Holding = tenure::detail::HoldingPtr<T, tenure_detail::Engine>;

public:
    RefPtr() {}
    RefPtr(T *object) : Holding(object) {}

    template <class Derived>
    RefPtr(ReferencedObject<Derived> &&given) {
        this->weakAssign(given._ptr);
    }

    RefPtr &operator=(T *object) {
        Holding::operator=(object);
        return *this;
    }
};

template <class T>
RefPtr<T> makeRef(T *object) {
    return object;
}

template <class To, class From>
RefPtr<To> static_pointer_cast(const RefPtr<From> &from) {
    return static_cast<To *>(from.get());
}

template <class To, class From>
RefPtr<To> dynamic_pointer_cast(const RefPtr<From> &from) {
    return dynamic_cast<To *>(from.get());
}

} // namespace ax

#endif
