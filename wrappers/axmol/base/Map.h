// Axmol's Map, whose values tenure knows to be held. Optional.
#ifndef TENURE_AXMOL_BASE_MAP_H
#define TENURE_AXMOL_BASE_MAP_H

#include "base/Object.h"

#include <string>
#include <string_view>
#include <tenure/detail/map.hpp>
#include <unordered_map>

#ifndef TENURE_AXMOL_STANDALONE
#include "base/Macros.h"
#endif

#define USE_STD_UNORDERED_MAP 1

namespace ax {
namespace tenure_detail {

// Entries come in the table's order, so inside the engine it is the engine's own.
#if __has_include("base/hlookup.h")
#define USE_ROBIN_MAP 1
template <class K, class V, class Hash, class Equal>
using Table = tsl::robin_map<K, V, Hash, Equal>;
using TextHash = hlookup::string_hash;
using TextEqual = hlookup::equal_to;
#else
template <class K, class V, class Hash, class Equal>
using Table = std::unordered_map<K, V, Hash, Equal>;
struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
};
using TextEqual = std::equal_to<>;
#endif

} // namespace tenure_detail

template <class K, class V, class Hash = std::hash<K>, class Equal = std::equal_to<K>>
class Map : public tenure::detail::HoldingMap<tenure_detail::Table<K, V, Hash, Equal>,
                                              tenure_detail::Engine> {
    using Size = tenure_detail::Engine::Size;

public:
    Map() {}
    explicit Map(Size room) { this->reserve(room); }

    Size bucketCount() const { return static_cast<Size>(this->_data.bucket_count()); }
    // The engine's table has no chains, and it too answers 0.
    Size bucketSize(Size) const { return 0; }
    Size bucket(const K &) const { return 0; }
};

template <class V>
using StringMap = Map<std::string, V, tenure_detail::TextHash, tenure_detail::TextEqual>;

} // namespace ax

#endif
