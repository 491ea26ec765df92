// A log that keeps its last line, and a generator that is not random.
#pragma once

#define AXASSERT(condition, message)
#define AXLOGI(format, pool, address, type, count)                                                 \
    (ax::logged = (pool) + ' ' + (type) + ' ' + std::to_string(count), (void)(address))

#include <string>

namespace ax {

inline std::string logged;

inline int random(int, int most) { return most; }

} // namespace ax
