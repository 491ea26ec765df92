// tenure::Array beside a std::vector of the same objects, with the same virtual calls.
#pragma once

#include <tenure/tenure.hpp>

#include "frames.hpp"

namespace cpp_array {

struct Sprite : tenure::Object {
    virtual bool dirty() = 0;
    virtual void update() = 0;
    sprite_state state{};
};

template <int Size>
struct Kind final : Sprite {
    bool dirty() override { return state.dirty != 0; }
    void update() override { update_sprite(&state, Size); }

    static Sprite *make() { return new Kind; }
};

inline void compare(bench::Table &table, size_t count) {
    Sprite *(*const makers[])() = {Kind<1>::make, Kind<2>::make, Kind<3>::make, Kind<4>::make};
    std::vector<Sprite *> sprites(count);
    bench::Rng rng(1);
    for (uint32_t index : rng.permutation(count)) sprites[index] = makers[rng.below(4)]();
    tenure::Array<Sprite> array;
    std::vector<sprite_state *> states;
    for (Sprite *sprite : sprites) {
        REQUIRE(array.push_back(sprite));
        states.push_back(&sprite->state);
        sprite->release();
    }

    const auto ask = [](Sprite &sprite) {
        if (sprite.dirty()) sprite.update();
    };
    const auto loop = [&] {
        for (Sprite *sprite : sprites) ask(*sprite);
    };
    const auto tenth = script(count, 10), few = script(count, 1);
    const auto update_marked = [&] { array.for_each_marked([](Sprite &it) { it.update(); }); };
    const auto sprite_of = [&, offset = state_offset(sprites[0], states[0])](uint32_t at) {
        return static_cast<Sprite *>(sprite_around(states[at], offset));
    };
    const auto ns = bench::medians(
        ROUNDS, {polling(states, tenth, loop), polling(states, tenth, [&] { array.for_each(ask); }),
                 polling(states, tenth, [&] { array.for_each_any_order(ask); }),
                 marking(
                     states, few, [](uint32_t) {}, loop),
                 marking(
                     states, few, [&](uint32_t at) { array.mark(sprite_of(at)); }, update_marked),
                 marking(
                     states, few, [&](uint32_t at) { array.mark_at(at); }, update_marked)});
    const char *const peer = "C++ virtual calls";
    table.compare("In order, 4 classes mixed", "ns", ns[1], peer, ns[0]);
    table.compare("Any order, 4 classes mixed", "ns", ns[2], peer, ns[0], 1.3);
    table.compare("Marked by element, 1% dirty", "ns", ns[4], peer, ns[3], 10);
    table.compare("Marked by index, 1% dirty", "ns", ns[5], peer, ns[3], 10);
}

} // namespace cpp_array
