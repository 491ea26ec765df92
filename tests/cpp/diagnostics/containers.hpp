// Vector, Map and RefPtr: their counts, and the cycles through them.
#include "../../c/diagnostics/fixture.h"
#include "engine.hpp"

#include <base/CCMap.h>
#include <base/CCRefPtr.h>
#include <memory>

namespace containers {

using namespace cocos2d;

bool counts_are(std::initializer_list<const Ref *> objects, const std::vector<unsigned> &counts) {
    std::vector<unsigned> found;
    for (const Ref *object : objects) found.push_back(object->getReferenceCount());
    return found == counts;
}

void a_vector_holds_each_element_once() {
    Node a, b, c;
    Vector<Node *> vector{&a, &b};
    vector.insert(0, &c);
    vector.pushBack(vector);
    CHECK(vector.size() == 6 && vector.getIndex(&b) == 2 && counts_are({&a, &b, &c}, {3, 3, 3}));
    vector.eraseObject(&c, true);
    vector.eraseObject(&a);
    CHECK(vector.equals({&b, &a, &b}) && !vector.contains(&c) && vector.getIndex(&c) == -1);
    vector.replace(0, &c);
    vector.swap(&c, &a);
    vector.reverse();
    CHECK(vector.equals({&b, &c, &a}));
    CHECK(counts_are({&a, &b, &c}, {2, 2, 2}));

    Vector<Node *> copy = vector, moved = std::move(vector);
    CHECK(counts_are({&a, &b, &c}, {3, 3, 3}) && copy.contains(moved.getRandomObject()));
    copy.popBack();
    CHECK(*copy.erase(0) == &c && copy.front() == copy.back());
    moved.erase(moved.begin(), moved.end() - 1);
    CHECK(counts_are({&a, &b, &c}, {2, 1, 2}));
    copy = moved;
    moved = Vector<Node *>(8);
    CHECK(moved.empty() && moved.capacity() >= 8 && counts_are({&a, &c}, {2, 1}));
}

void a_map_holds_each_value_once() {
    Node a, b;
    Map<std::string, Node *> map;
    map.insert("one", &a);
    map.insert("two", &a);
    map.insert(map.find("two")->first, &b);
    CHECK(map.at("two") == &b && !map.at("none") && counts_are({&a, &b}, {2, 2}));
    CHECK(map.keys().size() == 2 && map.keys(&a) == std::vector<std::string>{"one"});

    Map<std::string, Node *> copy = map, moved = std::move(map);
    CHECK(copy.erase("one") == 1 && copy.erase("one") == 0 && copy.getRandomObject() == &b);
    moved.erase(moved.find("two"));
    CHECK(counts_are({&a, &b}, {2, 2}) && moved.bucketSize(moved.bucket("one")) == 1);
    moved.erase(moved.keys());
    CHECK(moved.empty() && counts_are({&a}, {1}));
}

void a_pointer_holds_its_object() {
    Sprite a, b;
    RefPtr<Node> first = &a, second = makeRef<Node>(&b), none;
    const RefPtr<const Node> third = first.get();
    CHECK(counts_are({&a, &b}, {3, 2}) && first && !none && first == third && first != second);
    CHECK(first == &a && none == nullptr && first > nullptr && !(none > nullptr));
    first.swap(second);
    none = std::move(first);
    CHECK(dynamic_pointer_cast<Sprite>(none) == &b);
    CHECK(counts_are({&a, &b}, {3, 2}));
    none = second;
    second = nullptr;
    CHECK(counts_are({&a, &b}, {3, 1}));
    none.weakAssign(new Node);
    CHECK(counts_are({&a, none}, {2, 1}));
}

void a_release_of_a_held_reference_is_refused() {
    Node *node = new Node;
    const Vector<Node *> vector{node};
    Map<int, Node *> map;
    map.insert(1, node);
    const RefPtr<Node> pointer = node;
    node->release();
    node->release();
    CHECK_ERROR(TN_ERROR_OVER_RELEASE, "tn_release: cocos2d::Node");
    CHECK(node->getReferenceCount() == 3);
}

void a_dead_element_is_reported_and_left_out() {
    Node alive, *dead = new Sprite;
    dead->release();
    Vector<Node *> vector{&alive};
    vector.pushBack(dead);
    CHECK_ERROR(TN_ERROR_STALE, "cocos2d::Sprite");
    vector.replace(0, dead);
    CHECK_ERROR(TN_ERROR_STALE, "cocos2d::Sprite");
    Map<int, Node *> map;
    map.insert(1, dead);
    CHECK_ERROR(TN_ERROR_STALE, "cocos2d::Sprite");
    CHECK(vector.equals({&alive}) && map.empty());
}

void a_class_with_its_own_release_gets_the_call() {
    struct Audited : Ref {
        void retain() { calls++; }
        void release() { calls += 10; }
        int calls = 0;
    } audited;
    Vector<Audited *>{&audited};
    CHECK(audited.calls == 11);
}

struct Wide {
    virtual ~Wide() {}
    Vector<Ref *> early;
};

struct Squad : Wide, Node {
    Map<int, Ref *> by_number;
    RefPtr<Ref> leader;
    Vector<Ref *> members;
};

struct ListedSquad : Squad {
    void listRetained(const RetainedLister &list) const override {
        for (const Ref *member : members) list(member);
    }
};

size_t cycles() {
    size_t found = 0;
    CHECK(tn_report_cycles(TN_NULL, keep_report, nullptr, &found) == TN_OK);
    return found;
}

// `tie` makes the squad hold the child, which holds the squad.
template <class S, class Tie>
void check_cycle(Tie tie) {
    S *squad = new S;
    Node *child = new Sprite;
    child->addChild(squad);
    tie(*squad, child);
    child->release();
    CHECK(cycles() == 0);
    squad->release();
    CHECK(cycles() == 1 && says("Squad 0x") && says("cocos2d::Sprite 0x"));
    RefPtr<Node>(child)->removeAllChildren();
}

void cycles_through_members_need_no_lister() {
    tn_track("1");
    check_cycle<Squad>([](Squad &squad, Node *child) { squad.members = {child}; });
    check_cycle<Squad>([](Squad &squad, Node *child) { squad.addChild(child); });
    check_cycle<Squad>([](Squad &squad, Node *child) { squad.early.pushBack(child); });
    check_cycle<Squad>([](Squad &squad, Node *child) { squad.by_number.insert(1, child); });
    check_cycle<Squad>([](Squad &squad, Node *child) { squad.leader = RefPtr<Ref>(child); });
    check_cycle<ListedSquad>([](Squad &squad, Node *child) { squad.members = {child, child}; });
    tn_track("0");
}

void a_container_beside_an_object_is_not_in_it() {
    struct Loner : Ref {};
    tn_track("1");
    std::vector<std::unique_ptr<Vector<Ref *>>> neighbours(100);
    for (auto &neighbour : neighbours) {
        Ref *loner = new Loner;
        neighbour.reset(new Vector<Ref *>{loner});
        loner->release();
    }
    CHECK(cycles() == 0);
    tn_track("0");
}

void run() {
    RUN(a_vector_holds_each_element_once);
    RUN(a_map_holds_each_value_once);
    RUN(a_pointer_holds_its_object);
    RUN(a_release_of_a_held_reference_is_refused);
    RUN(a_dead_element_is_reported_and_left_out);
    RUN(a_class_with_its_own_release_gets_the_call);
    RUN(cycles_through_members_need_no_lister);
    RUN(a_container_beside_an_object_is_not_in_it);
}

} // namespace containers
