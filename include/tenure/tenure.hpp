// The whole C++ API, for C++11 and later. See docs/cpp.md.
#ifndef TENURE_TENURE_HPP
#define TENURE_TENURE_HPP

#include "array.hpp"
#include "dictionary.hpp"
#include "domain.hpp"
#include "duration.hpp"
#include "exceptions.hpp"
#include "object.hpp"
#include "pool.hpp"
#include "ptr.hpp"
#include "scheduler.hpp"
#include "timer.hpp"
#include "timer_queue.hpp"

#endif
