#ifndef TENURE_TESTS_CPP_PLUGIN_HPP
#define TENURE_TESTS_CPP_PLUGIN_HPP

#include <tenure/array.hpp>
#include <tenure/timer_queue.hpp>

struct Widget : tenure::Object {
    explicit Widget(int given) : number(given) {}
    int number;
};

using Fill = void(tenure::Array<tenure::Object> &objects, const tenure::TimerQueue &queue);

#endif
