// The base class, its pointers and pools.
#include "../support.hpp"

#include <memory>
#include <set>
#include <thread>
#include <unordered_set>

namespace objects {

using tenure::create;
using tenure::Ptr;
using tenure::Weak;

void counts_by_hand() {
    Node *node = new Sprite('a');
    CHECK(node->retain_count() == 1);
    node->retain();
    CHECK(node->retain_count() == 2);
    node->release();
    CHECK(happened(""));
    node->release();
    CHECK(happened("a"));
}

void stack_objects_and_delete_end_the_handle() {
    Weak<Node> weak;
    {
        Node local('a');
        weak = &local;
        CHECK(weak.lock().get() == &local);
    }
    CHECK(weak.expired() && !weak.lock());

    Ptr<Node> owner = create<Node>('b');
    delete owner.get();
    CHECK(!Ptr<Node>(owner));
    CHECK_ERROR(TN_ERROR_STALE, "tn_retain");
    owner.reset();
    CHECK_ERROR(TN_ERROR_STALE, "tn_release");
    CHECK(happened("ab"));
}

void a_copy_is_a_new_object() {
    {
        Ptr<Node> original = create<Node>('a'), second_owner = original;
        Ptr<Node> copy = create<Node>(*original);
        CHECK(copy != original && copy->retain_count() == 1);
        *copy = *original;
        CHECK(copy->handle() == copy.handle() && copy->retain_count() == 1);
        CHECK(original->retain_count() == 2);
    }
    CHECK(happened("aa"));
}

struct Later;
struct HoldsIncomplete {
    Ptr<Later> owner;
    Weak<Later> weak;
};

void pointers_copy_move_and_convert() {
    const HoldsIncomplete empty = HoldsIncomplete();
    CHECK(!empty.owner && empty.weak.expired());

    Ptr<Sprite> sprite = create<Sprite>('a');
    Ptr<const Node> node = sprite;
    CHECK(node.get() == sprite.get() && node->retain_count() == 2);
    Ptr<Node> moved = std::move(sprite);
    CHECK(sprite == nullptr && sprite.get() == nullptr && moved->retain_count() == 2);
    Ptr<Node> &same = moved;
    moved = same;
    moved = std::move(same);
    CHECK(moved->retain_count() == 2);
    node = nullptr;
    Node *const raw = moved.detach();
    CHECK(!moved && Ptr<Node>(raw)->retain_count() == 2 && happened(""));
    Ptr<Node>::adopt(raw);
    CHECK(happened("a"));
    static_assert(!std::is_convertible<Ptr<Node>, Ptr<Sprite>>::value, "no silent downcast");
}

struct Link : tenure::Object {
    Ptr<Link> next;
};

void a_long_list_is_walked_and_freed_in_bounded_stack() {
    Ptr<Link> head;
    for (int i = 0; i < 200000; i++) {
        Ptr<Link> link = create<Link>();
        link->next = std::move(head);
        head = std::move(link);
    }
    const size_t live = tn_live_count();
    head = head->next;
    head = std::move(head->next);
    CHECK(tn_live_count() == live - 2);
}

void pointers_compare_and_hash() {
    Ptr<Node> a = create<Node>('a'), b = create<Sprite>('b');
    const Weak<Node> weak = a;
    CHECK(weak == a && b != weak && nullptr != a && (a < b) != (a > b) && a <= a && a >= weak);
    CHECK(std::set<Ptr<Node>>({a, b, a}).size() == 2);
    CHECK(std::unordered_set<Ptr<Node>>({a, b, a}).size() == 2);
    const std::unordered_set<Weak<Node>> seen = {weak};
    a = nullptr;
    a = create<Node>('c');
    CHECK(seen.count(weak) == 1 && seen.count(a) == 0 && weak != nullptr);
    CHECK(a == a.get() && a.get() == a && a != b.get() && b.get() != a);
    b = nullptr;
    a = nullptr;
    CHECK(happened("abc"));
}

struct Shared : virtual tenure::Object {};

void a_dead_weak_pointer_converts_to_a_virtual_base() {
    Ptr<Shared> owner = create<Shared>();
    const Weak<Shared> weak = owner;
    CHECK(Weak<tenure::Object>(weak).lock().get() == owner.get());
    owner.reset();
    const Weak<tenure::Object> base = weak;
    CHECK(base == weak && !base.lock());
}

void weak_pointers_race_with_the_last_release() {
    for (int round = 0; round < 50; round++) {
        Ptr<Node> owner = create<Node>('a');
        const Weak<Node> weak = owner;
        std::thread reader([weak] {
            for (int i = 0; i < 1000; i++)
                if (const Ptr<Node> held = weak.lock()) CHECK(held->name == 'a');
        });
        std::this_thread::yield();
        owner.reset();
        reader.join();
        CHECK(happened("a"));
    }
}

void pools_release_at_the_drain_and_at_the_end() {
    Ptr<Node> kept;
    {
        tenure::PoolScope pool;
        create<Node>('a').autorelease();
        kept = Ptr<Node>(create<Node>('b').autorelease());
        CHECK(happened(""));
        pool.drain();
        CHECK(happened("a"));
        Node *const pooled = new Sprite('c');
        pooled->autorelease();
        pooled->release();
        CHECK_ERROR(TN_ERROR_OVER_RELEASE, TN_DETAIL_RTTI ? "Sprite" : "tenure::Object");
    }
    CHECK(happened("c"));
    kept.reset();
    CHECK(happened("b"));
}

void handles_are_cast_with_a_check() {
    Ptr<Node> node = create<Node>('a');
    const tn_ref handle = node.handle(), array = tn_array_create();
    const tn_ref plain = tn_object_alloc(tn_class_create("tenure::Object", 0, nullptr), 64);
    CHECK(tenure::object_cast(handle) == node.get());
    CHECK(!tenure::object_cast(array) && !tenure::object_cast(plain) && !tenure::object_cast(0));
#if TN_DETAIL_RTTI
    CHECK(tenure::object_cast<Node>(handle) == node.get() && !tenure::object_cast<Sprite>(handle));
#endif
    node.reset();
    CHECK(!tenure::object_cast(handle) && happened("a"));
    tn_release(array);
    tn_release(plain);
}

struct Scarce : tenure::Object {
    static void *operator new(size_t) noexcept { return nullptr; }
    static void operator delete(void *) noexcept {}
};

struct Consumer : tenure::Object {
    explicit Consumer(std::unique_ptr<int> given) : value(std::move(given)) {}
    std::unique_ptr<int> value;
};

void the_factory_forwards_and_may_fail() {
    CHECK(*create<Consumer>(std::unique_ptr<int>(new int(7)))->value == 7);
    CHECK(!create<Scarce>());
}

#if TN_DETAIL_EXCEPTIONS
struct Faulty : Node {
    Faulty() : Node('a'), child(create<Node>('b')) {
        Ptr<Faulty>(this).autorelease();
        throw 7;
    }
    Ptr<Node> child;
};

void a_throwing_constructor_leaks_nothing() {
    tenure::PoolScope pool;
    try {
        create<Faulty>();
    } catch (int) {
        events += '!';
    }
    CHECK(happened("ba!"));
}
#endif

struct HoldsItself : Node {
    using Node::Node;
    tenure::Ptr<Node> self;
};

void an_object_that_drops_itself_while_it_ends_is_destroyed_once() {
    HoldsItself *released = new HoldsItself('r');
    released->self = tenure::Ptr<Node>::adopt(released);
    released->release();
    CHECK_ERROR(TN_ERROR_STALE, "already destroyed");

    HoldsItself *deleted = new HoldsItself('d');
    deleted->self = tenure::Ptr<Node>::adopt(deleted);
    tn_object_forget(deleted->handle());
    delete deleted;
    CHECK_ERROR(TN_ERROR_STALE, "already destroyed");
    CHECK(happened("rd"));
}

void run() {
    RUN(an_object_that_drops_itself_while_it_ends_is_destroyed_once);
    RUN(counts_by_hand);
    RUN(stack_objects_and_delete_end_the_handle);
    RUN(a_copy_is_a_new_object);
    RUN(pointers_copy_move_and_convert);
    RUN(a_long_list_is_walked_and_freed_in_bounded_stack);
    RUN(pointers_compare_and_hash);
    RUN(a_dead_weak_pointer_converts_to_a_virtual_base);
    RUN(weak_pointers_race_with_the_last_release);
    RUN(pools_release_at_the_drain_and_at_the_end);
    RUN(handles_are_cast_with_a_check);
    RUN(the_factory_forwards_and_may_fail);
#if TN_DETAIL_EXCEPTIONS
    RUN(a_throwing_constructor_leaks_nothing);
#endif
}

} // namespace objects
