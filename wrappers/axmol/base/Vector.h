// Axmol's Vector, whose elements tenure knows to be held. Optional.
#ifndef TENURE_AXMOL_BASE_VECTOR_H
#define TENURE_AXMOL_BASE_VECTOR_H

#include "base/Object.h"

#include <tenure/detail/vector.hpp>

#ifndef TENURE_AXMOL_STANDALONE
#include "base/Macros.h"
#endif

namespace ax {

template <class T>
class Vector : public tenure::detail::HoldingVector<T, tenure_detail::Engine> {
public:
    using tenure::detail::HoldingVector<T, tenure_detail::Engine>::HoldingVector;
    Vector() {}

    T operator[](tenure_detail::Engine::Size index) const { return this->at(index); }
};

} // namespace ax

#endif
