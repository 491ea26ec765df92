// An engine's Map: a hash table whose values are pointers, each of which it holds. See holds.hpp.
#ifndef TENURE_DETAIL_MAP_HPP
#define TENURE_DETAIL_MAP_HPP

#include "holds.hpp"

#include <cstddef>
#include <iterator>
#include <utility>
#include <vector>

namespace tenure {
namespace detail {

/// `Table` is the engine's own choice, and gets the same calls, so that entries come in its order.
/// Methods that take a `Key` accept whatever `Table` can look up; it defaults to the table's own.
template <class Table, class Engine>
class HoldingMap {
    using K = typename Table::key_type;
    using V = typename Table::mapped_type;
    using Size = typename Engine::Size;

public:
    using RefMap = Table;
    using iterator = typename Table::iterator;
    using const_iterator = typename Table::const_iterator;

    HoldingMap() {}
    explicit HoldingMap(Size room) { reserve(room); }
    HoldingMap(const HoldingMap &other) { *this = other; }
    HoldingMap(HoldingMap &&other) noexcept { *this = std::move(other); }
    ~HoldingMap() { clear(); }

    HoldingMap &operator=(const HoldingMap &other) {
        if (this == &other) return *this;
        clear();
        _data = other._data;
        addRefForAllObjects();
        return *this;
    }

    HoldingMap &operator=(HoldingMap &&other) noexcept {
        if (this == &other) return *this;
        clear();
        _data = std::move(other._data);
        if (!empty()) Holds<typename Engine::Base>::moved(&other, this);
        return *this;
    }

    iterator begin() { return _data.begin(); }
    iterator end() { return _data.end(); }
    const_iterator begin() const { return cbegin(); }
    const_iterator end() const { return cend(); }
    const_iterator cbegin() const { return _data.begin(); }
    const_iterator cend() const { return _data.end(); }

    bool empty() const { return size() == 0; }
    Size size() const { return static_cast<Size>(_data.size()); }
    void reserve(Size room) { _data.reserve(static_cast<std::size_t>(room)); }

    template <class Key = K>
    iterator find(const Key &key) {
        return _data.find(key);
    }

    template <class Key = K>
    const_iterator find(const Key &key) const {
        return _data.find(key);
    }

    /// Null if the key is absent.
    template <class Key = K>
    V at(const Key &key) const {
        const const_iterator entry = find(key);
        return entry == end() ? nullptr : entry->second;
    }

    V getRandomObject() const {
        return empty() ? nullptr : std::next(begin(), Engine::random_below(size()))->second;
    }

    std::vector<K> keys() const {
        return keys_where([](V) { return true; });
    }

    std::vector<K> keys(V value) const {
        return keys_where([value](V each) { return each == value; });
    }

    /// Replaces any entry with that key, unless the value is dead already.
    template <class Key = K>
    void insert(const Key &key, V value) {
        Engine::require(value != nullptr, "a Map got a null value");
        // The key may live in the entry that goes, or in its value.
        K copied(key);
        if (!change(Hold::take, value)) return;
        erase(copied);
        _data.emplace(std::move(copied), value);
    }

    iterator erase(iterator entry) { return erase(const_iterator(entry)); }

    iterator erase(const_iterator entry) {
        Engine::require(entry != cend(), "Map::erase got the end");
        change(Hold::drop, entry->second);
        return _data.erase(entry);
    }

    /// Returns how many entries went: 0 or 1.
    template <class Key = K>
    std::size_t erase(const Key &key) {
        const iterator entry = find(key);
        if (entry == end()) return 0;
        erase(entry);
        return 1;
    }

    template <class Key = K>
    void erase(const std::vector<Key> &listed) {
        for (const Key &key : listed) erase(key);
    }

    void clear() {
        change_all(Hold::drop);
        _data.clear();
    }

protected:
    // These two have the names that subclasses in games know.
    void addRefForAllObjects() { change_all(Hold::take); }

    Table _data;

private:
    bool change(Hold how, V value) {
        return Holds<typename Engine::Base>::change(how, value, this);
    }

    void change_all(Hold how) {
        for (const auto &entry : _data) change(how, entry.second);
    }

    template <class Predicate>
    std::vector<K> keys_where(Predicate wanted) const {
        std::vector<K> found;
        for (const auto &entry : _data)
            if (wanted(entry.second)) found.push_back(entry.first);
        return found;
    }
};

} // namespace detail
} // namespace tenure

#endif
