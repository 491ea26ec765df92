// Runs a contender through the same frames as the others, and checks what it updated.
#pragma once

#include "../harness.hpp"
#include "sprite.h"

constexpr size_t ROUNDS = 15;

using Indices = std::vector<uint32_t>;

// The sprites that change in each frame of a round.
inline std::vector<Indices> script(size_t count, size_t percent) {
    bench::Rng rng(2);
    std::vector<Indices> frames(std::max<size_t>(10, 500000 / count));
    for (Indices &changed : frames) {
        changed = rng.permutation(count);
        changed.resize(count * percent / 100);
        changed.shrink_to_fit();
    }
    return frames;
}

// Gives the median time of `frame` for each sprite, and checks that it updates all that changed.
template <class Frame>
std::function<double()> contender(const std::vector<sprite_state *> &states,
                                  const std::vector<Indices> &frames, Frame frame) {
    return [&states, &frames, frame] {
        for (sprite_state *state : states) state->updates = 0;
        std::vector<double> times;
        for (const Indices &changed : frames) times.push_back(frame(changed));
        size_t updates = 0;
        for (sprite_state *state : states) updates += state->updates;
        REQUIRE(updates == frames.size() * frames[0].size());
        return bench::median(times) / double(states.size());
    };
}

// A contender that is not charged for making the sprites dirty.
template <class Pass>
std::function<double()> polling(const std::vector<sprite_state *> &states,
                                const std::vector<Indices> &frames, Pass pass) {
    return contender(states, frames, [&states, pass](const Indices &changed) {
        for (uint32_t index : changed) states[index]->dirty = 1;
        return bench::time_ns(pass);
    });
}

// A contender that is charged for making the sprites dirty, and for marking them by index.
template <class Mark, class Pass>
std::function<double()> marking(const std::vector<sprite_state *> &states,
                                const std::vector<Indices> &frames, Mark mark, Pass pass) {
    return contender(states, frames, [&states, mark, pass](const Indices &changed) {
        return bench::time_ns([&] {
            for (uint32_t index : changed) {
                states[index]->dirty = 1;
                mark(index);
            }
            pass();
        });
    });
}

// A program that has just changed a sprite has its address too, and looks in no second table for
// it.
inline ptrdiff_t state_offset(void *sprite, sprite_state *state) {
    return reinterpret_cast<char *>(state) - static_cast<char *>(sprite);
}

inline void *sprite_around(sprite_state *state, ptrdiff_t offset) {
    return reinterpret_cast<char *>(state) - offset;
}
