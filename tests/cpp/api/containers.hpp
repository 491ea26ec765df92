// Typed arrays and dictionaries.
#include "../support.hpp"

namespace containers {

using tenure::Array;
using tenure::create;
using tenure::Dictionary;
using tenure::Ptr;

Array<Node> array_of(const char *letters) {
    Array<Node> array;
    for (; *letters; letters++) CHECK(array.push_back(create<Sprite>(*letters)));
    return array;
}

std::string names(const Array<Node> &array) {
    std::string text;
    for (Node *node : array) text += node->name;
    return text;
}

void an_array_retains_its_elements() {
    Array<Node> array = array_of("ab");
    Node *const b = array[1];
    size_t index = 0;
    CHECK(array.reserve(8) && array.insert(0, create<Node>('c')) && names(array) == "cab");
    CHECK(array.contains(b, &index) && index == 2 && b->retain_count() == 1);
    CHECK(array.set(1, b) && happened("a") && b->retain_count() == 2);
    CHECK(array.remove(b) && array.remove_unordered(array[0]) && happened("c"));
    CHECK(array[1] == nullptr);
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "tn_array_get");
    CHECK(!array.push_back(nullptr) && reported.count == 1);
    reported.count = 0;
    CHECK(array.remove_at(0) && array.empty() && array.begin() == array.end() && happened("b"));
    static_assert(!std::is_copy_constructible<Array<Node>>::value, "a copy would alias");
}

struct Tree : tenure::Object {
    Array<Tree> children;
    Dictionary<int, Tree> by_tag;
};

void a_class_can_hold_its_own_kind() {
    Ptr<Tree> root = create<Tree>();
    CHECK(root->children.push_back(create<Tree>()) && root->by_tag.set(1, root->children[0]));
    CHECK(root->by_tag.get(1)->retain_count() == 2);

    size_t listed = 0;
    const tn_visitor count_elements = [](void *total, tn_ref array) {
        *static_cast<size_t *>(total) += tn_array_count(array);
        return true;
    };
    root->children.list_held(tenure::Lister(count_elements, &listed));
    CHECK(listed == 1);
}

void deleted_elements_are_never_handed_out() {
    Array<Node> array = array_of("abc");
    Dictionary<int, Node> dictionary;
    dictionary.set(1, array[0]);
    const Array<Node>::iterator first = array.begin();
    const Dictionary<int, Node>::iterator entry = dictionary.begin();
    delete array[0];
    CHECK(!*first && !(*entry).second && !array[0] && !dictionary.get(1));
    CHECK(array.size() == 3 && names(array) == "bc" && dictionary.begin() == dictionary.end());
    CHECK(array.clear() && happened("abc"));
}

#if TN_DETAIL_RTTI
void strangers_from_c_are_never_handed_out() {
    Array<Node> nodes = array_of("ba");
    Array<Sprite> sprites = Array<Sprite>::from_handle(nodes.handle());
    Dictionary<char, Sprite> dictionary;
    nodes.insert(0, create<Node>('n'));
    tn_array_insert(nodes.handle(), 0, dictionary.handle());
    CHECK(!sprites[0] && !sprites[1] && *sprites.begin() == nodes[2]);
    sprites.sort([](Sprite &a, Sprite &b) { return a.name < b.name; });
    sprites.for_each([](Sprite &sprite) { events += sprite.name; });
    sprites.for_each_any_order([](Sprite &sprite) { events += sprite.name; });
    CHECK(happened("abab") && names(nodes) == "abn");

    tn_dictionary_set_int(dictionary.handle(), 1, nodes[3]->handle());
    tn_dictionary_set_int(dictionary.handle(), 1000, nodes[0]->handle());
    tn_dictionary_set(dictionary.handle(), "x", 1, nodes[0]->handle());
    dictionary.for_each([](char, Sprite &) { CHECK(false); });
    CHECK(!dictionary.get(1) && dictionary.begin() == dictionary.end());
    CHECK(dictionary.clear() && nodes.clear() && happened("abn"));
}
#endif

void a_pass_survives_edits() {
    Array<Node> array = array_of("abc");
    array.for_each([&](Node &node) {
        array.remove(&node);
        array.push_back(create<Node>('x'));
        events += node.name;
        return node.name != 'b';
    });
    CHECK(happened("abab") && names(array) == "cxx");
    CHECK(array.mark(array[0]));
    array.for_each_marked([&](Node &node) {
        array = Array<Node>();
        events += node.name;
    });
    CHECK(happened("ccxx"));
}

struct Padding {
    virtual ~Padding() = default;
    long unused = 0;
};

// Its Node does not start where it does.
struct Label : Padding, Node {
    explicit Label(char letter) : Node(letter) {}
};

void any_order_goes_type_by_type_and_marked_skips_the_rest() {
    Array<Node> array;
    for (char letter = 'a'; letter < 'g'; letter += 3) {
        array.push_back(create<Sprite>(letter));
        array.push_back(create<Label>(static_cast<char>(letter + 1)));
        array.push_back(create<Node>(static_cast<char>(letter + 2)));
    }
    const auto note = [](Node &node) { events += node.name; };
    CHECK(array.for_each_any_order(note) && happened("adbecf") && names(array) == "abcdef");
    CHECK(array.mark_at(4) && array.mark(array[1]) && array.for_each_marked(note));
    CHECK(array.for_each_marked(note) && happened("be") && !array.mark_at(6));
    CHECK_ERROR(TN_ERROR_INVALID_ARGUMENT, "tn_array_mark_at");

    array.for_each_any_order([&](Node &node) {
        if (node.name == 'a') delete array[1];
        events += node.name;
        return node.name != 'c';
    });
    CHECK(happened("badec") && array.clear() && happened("acdef"));
}

#if TN_DETAIL_RTTI
// Its Object lies at a distance that depends on the whole object's type.
struct Shared : virtual tenure::Object {
    char name = 's';
};

template <char Letter>
struct Wider : Shared {
    Wider() { name = Letter; }
    char more[Letter] = {};
};

void a_virtual_base_is_found_in_each_type() {
    Array<Shared> array;
    for (int round = 0; round < 2; round++)
        CHECK(array.push_back(create<Wider<'0'>>()) && array.push_back(create<Wider<'z'>>()));
    CHECK(array.for_each([](Shared &each) { events += each.name; }) && happened("0z0z"));
}
#endif

void sorting_is_stable() {
    Array<Node> array = array_of("bBaAc");
    CHECK(array.sort([](const Node &a, const Node &b) { return (a.name | 32) < (b.name | 32); }));
    CHECK(array.clear() && happened("aAbBc"));
}

enum class Slot : signed char { hand = -1, head };

void dictionaries_take_strings_integers_and_enums() {
    const std::string with_zero("a\0b", 3);
    Dictionary<std::string, Node> named;
    CHECK(named.reserve(4) && named.set("z", create<Node>('z')));
    CHECK(named.set(with_zero, create<Node>('0')) && named.set("", create<Node>('e')));
    CHECK(named.set("z", named.get("z")) && named.get("z")->retain_count() == 1);
    CHECK(named.size() == 3 && !named.contains("a") && named.get(with_zero)->name == '0');

    Dictionary<Slot, Node> worn;
    worn.set(Slot::hand, named.get("z"));
    CHECK((*worn.begin()).first == Slot::hand && worn.remove(Slot::hand) && worn.empty());

    std::string keys;
    named.for_each([&](const std::string &key, Node &) { keys += key + ","; });
    CHECK(keys == "z," + with_zero + ",,");
    for (const auto &entry : named) CHECK(named.remove(entry.first));
    CHECK(happened("z0e"));
}

#if TN_DETAIL_EXCEPTIONS
void an_exception_ends_a_pass() {
    Array<Node> array = array_of("cab");
    Dictionary<int, Node> dictionary;
    dictionary.set(1, array[1]);
    dictionary.set(2, array[2]);
    CHECK(thrown([&] { array.for_each([](Node &node) { throw node.name; }); }) == 'c');
    CHECK(thrown([&] { array.for_each_any_order([](Node &node) { throw node.name; }); }) == 'c');
    CHECK(thrown([&] { dictionary.for_each([](int, Node &node) { throw node.name; }); }) == 'a');
    char calls = 0;
    CHECK(thrown([&] { array.sort([&](Node &, Node &) -> bool { throw ++calls; }); }) == 1);
    CHECK(calls == 1 && array.size() == 3 && happened(""));
    array.sort([](Node &a, Node &b) { return a.name < b.name; });
    CHECK(dictionary.clear() && array.clear() && happened("abc"));
}
#endif

void run() {
    RUN(an_array_retains_its_elements);
    RUN(a_class_can_hold_its_own_kind);
    RUN(deleted_elements_are_never_handed_out);
#if TN_DETAIL_RTTI
    RUN(strangers_from_c_are_never_handed_out);
#endif
    RUN(a_pass_survives_edits);
    RUN(any_order_goes_type_by_type_and_marked_skips_the_rest);
#if TN_DETAIL_RTTI
    RUN(a_virtual_base_is_found_in_each_type);
#endif
    RUN(sorting_is_stable);
    RUN(dictionaries_take_strings_integers_and_enums);
#if TN_DETAIL_EXCEPTIONS
    RUN(an_exception_ends_a_pass);
#endif
}

} // namespace containers
