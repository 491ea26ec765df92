// Asio's timers on tenure's wheel: change the namespace of a timer's type, and nothing else.
// Needs C++11, exceptions and Boost 1.74 or later; define TENURE_ASIO_STANDALONE, for the whole
// program, to use standalone Asio instead. See docs/asio.md.
#ifndef TENURE_ASIO_HPP
#define TENURE_ASIO_HPP

#include "asio/queue.hpp"
#include "asio/waitable_timer.hpp"

#endif
