// TNArray beside `for ... in` over an NSArray of the same objects, with the same methods.
#pragma once

#include "frames.hpp"

namespace objc_array {

struct Batch {
    Batch(size_t count, size_t kinds) : sprites(count), states(count) {
        bench::Rng rng(1);
        for (uint32_t index : rng.permutation(count))
            sprites[index] = objc_sprite_new(rng.below(kinds), &states[index]);
        arrays = objc_arrays_new(sprites.data(), count);
        std::for_each(sprites.begin(), sprites.end(), objc_sprite_release);
    }
    ~Batch() { objc_arrays_release(arrays); }

    std::vector<void *> sprites;
    std::vector<sprite_state *> states;
    objc_arrays arrays;
};

struct Targets {
    double one_class, mixed;
};

inline void compare(bench::Table &table, size_t count, const Targets &targets) {
    const char *const peer = "for...in, NSArray";
    const auto tenth = script(count, 10), few = script(count, 1);
    const auto time = [&](const Batch &batch, void (*pass)(objc_arrays)) {
        return polling(batch.states, tenth, [&batch, pass] { pass(batch.arrays); });
    };
    {
        const Batch batch(count, 1);
        const auto ns =
            bench::medians(ROUNDS, {time(batch, objc_for_in), time(batch, objc_in_order)});
        table.compare("In order, 1 class", "ns", ns[1], peer, ns[0], targets.one_class);
    }
    const Batch batch(count, 4);
    const auto mark = [&, offset = state_offset(batch.sprites[0], batch.states[0])](uint32_t at) {
        objc_mark(batch.arrays, sprite_around(batch.states[at], offset));
    };
    const auto ns = bench::medians(
        ROUNDS, {time(batch, objc_for_in), time(batch, objc_in_order), time(batch, objc_any_order),
                 marking(
                     batch.states, few, [](uint32_t) {}, [&] { objc_for_in(batch.arrays); }),
                 marking(batch.states, few, mark, [&] { objc_marked(batch.arrays); })});
    table.compare("In order, 4 classes mixed", "ns", ns[1], peer, ns[0], targets.mixed);
    table.compare("Any order, 4 classes mixed", "ns", ns[2], peer, ns[0]);
    table.compare("Marked by element, 1% dirty", "ns", ns[4], peer, ns[3], 10);
}

} // namespace objc_array
