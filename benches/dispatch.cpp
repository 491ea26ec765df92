// A sprite batch asks each child whether it is dirty, and updates those that are.
//
// tenure, the virtual calls and the cached pointers all run over the same sprites in memory, and a
// different random set is dirty in each frame.
#include <tenure.h>
#include <tuple>

#include "dispatch/cpp_array.hpp"
#include "dispatch/frames.hpp"
#include "dispatch/objc_array.hpp"

namespace {

struct Sprite {
    virtual ~Sprite() = default;
    virtual bool dirty() = 0;
    virtual void update() = 0;
    sprite_state state{};
};
static_assert(sizeof(Sprite) == 200);

// Built with -fno-ipa-icf, so that each kind keeps methods of its own.
template <int Size>
struct Kind final : Sprite {
    bool dirty() override { return state.dirty != 0; }
    void update() override { update_sprite(&state, Size); }

    static int64_t dirty_method(void *, tn_ref, void *data, void *) {
        return static_cast<Kind *>(data)->dirty();
    }
    static int64_t update_method(void *, tn_ref, void *data, void *) {
        static_cast<Kind *>(data)->update();
        return 0;
    }
};

const tn_selector DIRTY = tn_selector_named("dirty");
const tn_selector UPDATE = tn_selector_named("update");

template <int Size>
std::pair<Sprite *, tn_ref> make_sprite() {
    static const tn_class cls = [] {
        const auto destroy = [](void *data) { delete static_cast<Sprite *>(data); };
        const tn_class made = tn_class_create("Sprite", 0, destroy);
        REQUIRE(tn_class_set_method(made, DIRTY, Kind<Size>::dirty_method, nullptr) == TN_OK);
        REQUIRE(tn_class_set_method(made, UPDATE, Kind<Size>::update_method, nullptr) == TN_OK);
        return made;
    }();
    Sprite *sprite = new Kind<Size>;
    return {sprite, tn_object_wrap(cls, sprite)};
}

// Each vector is in the batch's order, which is not the order of allocation.
struct Batch {
    Batch(size_t count, size_t kinds) : sprites(count), handles(count), states(count) {
        const decltype(&make_sprite<1>) makers[] = {make_sprite<1>, make_sprite<2>, make_sprite<3>,
                                                    make_sprite<4>};
        bench::Rng rng(1);
        for (uint32_t index : rng.permutation(count)) {
            std::tie(sprites[index], handles[index]) = makers[rng.below(kinds)]();
            states[index] = &sprites[index]->state;
        }
        for (tn_ref handle : handles) {
            REQUIRE(tn_array_append(array, handle) == TN_OK);
            tn_release(handle);
        }
    }
    ~Batch() { tn_release(array); }

    void call_virtually() const {
        for (Sprite *sprite : sprites) {
            if (sprite->dirty()) sprite->update();
        }
    }

    // Right only while every sprite is of the first kind.
    void call_cached_pair() const {
        using Method = int64_t (*)(Sprite *);
        static volatile Method cached[] = {
            [](Sprite *sprite) -> int64_t { return static_cast<Kind<1> *>(sprite)->dirty(); },
            [](Sprite *sprite) -> int64_t { return static_cast<Kind<1> *>(sprite)->update(), 0; }};
        const Method dirty = cached[0], update = cached[1];
        for (Sprite *sprite : sprites) {
            if (dirty(sprite)) update(sprite);
        }
    }

    const tn_ref array = tn_array_create();
    std::vector<Sprite *> sprites;
    std::vector<tn_ref> handles;
    std::vector<sprite_state *> states;
};

struct MessageBatch {
    explicit MessageBatch(size_t count) : sprites(count), states(count) {
        for (uint32_t index : bench::Rng(1).permutation(count))
            sprites[index] = objc_sprite_new(0, &states[index]);
    }
    ~MessageBatch() { std::for_each(sprites.begin(), sprites.end(), objc_sprite_release); }

    std::vector<void *> sprites;
    std::vector<sprite_state *> states;
};

struct Targets {
    double in_order, any_order, cached_pair, messages, marked;
};

void mixed_classes(bench::Table &table, size_t count, const Targets &targets) {
    const Batch batch(count, 4);
    const auto frames = script(count, 10);
    const auto time = [&](auto pass) { return polling(batch.states, frames, pass); };
    const auto ns = bench::medians(
        ROUNDS, {time([&] { batch.call_virtually(); }),
                 time([&] { tn_array_send_if(batch.array, DIRTY, UPDATE, nullptr); }),
                 time([&] { tn_array_send_if_any_order(batch.array, DIRTY, UPDATE, nullptr); })});
    table.compare("In order, 4 classes mixed", "ns", ns[1], "C++ virtual calls", ns[0],
                  targets.in_order);
    table.compare("Any order, 4 classes mixed", "ns", ns[2], "C++ virtual calls", ns[0],
                  targets.any_order);
}

void one_class(bench::Table &table, size_t count, const Targets &targets) {
    const Batch batch(count, 1);
    const MessageBatch objc(count);
    const auto frames = script(count, 10);
    const auto time = [&](auto pass) { return polling(batch.states, frames, pass); };
    const auto ns = bench::medians(
        ROUNDS, {time([&] { tn_array_send_if(batch.array, DIRTY, UPDATE, nullptr); }),
                 time([&] { batch.call_cached_pair(); }), polling(objc.states, frames, [&] {
                     objc_sprites_update(objc.sprites.data(), count);
                 })});
    table.compare("In order, 1 class", "ns", ns[0], "one cached pair", ns[1], targets.cached_pair);
    table.compare("In order, 1 class", "ns", ns[0], "GNUstep messages", ns[2], targets.messages);
}

void marked(bench::Table &table, size_t count, const Targets &targets) {
    const Batch batch(count, 4);
    const auto frames = script(count, 1);
    const auto time = [&](auto mark, auto pass) {
        return marking(batch.states, frames, mark, pass);
    };
    const auto send = [&] { tn_array_send_marked(batch.array, UPDATE, nullptr); };
    const auto ns = bench::medians(
        ROUNDS, {time([](uint32_t) {}, [&] { batch.call_virtually(); }),
                 time([&](uint32_t at) { tn_array_mark(batch.array, batch.handles[at]); }, send),
                 time([&](uint32_t at) { tn_array_mark_at(batch.array, at); }, send)});
    table.compare("Marked by element, 1% dirty", "ns", ns[1], "C++ virtual calls", ns[0],
                  targets.marked);
    table.compare("Marked by index, 1% dirty", "ns", ns[2], "C++ virtual calls", ns[0],
                  targets.marked);
}

} // namespace

// With an argument of c, cpp or objc, only that part runs.
int main(int argc, char **argv) {
    const auto wants = [&](const std::string &part) { return argc < 2 || part == argv[1]; };
    REQUIRE(wants("c") || wants("cpp") || wants("objc"));
    bench::Table table("dispatch");
    const auto open = [&](const std::string &what, size_t count) {
        table.section(what + " of " + bench::with_commas(count) + " sprites, time for each");
    };
    const std::tuple<size_t, Targets, objc_array::Targets> sizes[] = {
        {1000, {0.9, 1.5, 0.7, 1.5, 10}, {1.3, 1.1}}, {100000, {1.2, 1.7, 0.9, 0, 10}, {2, 2.3}}};
    for (const auto &[count, targets, objc_targets] : sizes) {
        if (wants("c")) {
            open("A batch", count);
            mixed_classes(table, count, targets);
            one_class(table, count, targets);
            marked(table, count, targets);
        }
        if (wants("cpp")) {
            open("A tenure::Array", count);
            cpp_array::compare(table, count);
        }
        if (wants("objc")) {
            open("A TNArray", count);
            objc_array::compare(table, count, objc_targets);
        }
    }
    REQUIRE(tn_last_error() == TN_OK && tn_live_count() == 0);
}
