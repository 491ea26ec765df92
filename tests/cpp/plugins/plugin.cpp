// A shared object with hidden visibility, and so with its own copy of every inline variable.
#include "plugin.hpp"

extern "C" __attribute__((visibility("default"))) void fill(tenure::Array<tenure::Object> &objects,
                                                            const tenure::TimerQueue &queue) {
    objects.push_back(tenure::create<Widget>(2));
    queue.post([] { throw 'p'; });
}
