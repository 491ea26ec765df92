// An engine's Vector: a std::vector of pointers, each of which it holds. See holds.hpp.
#ifndef TENURE_DETAIL_VECTOR_HPP
#define TENURE_DETAIL_VECTOR_HPP

#include "holds.hpp"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <utility>
#include <vector>

namespace tenure {
namespace detail {

/// A destructor may look at the vector that is letting go of it, so each method keeps the engines'
/// order: those that go by position release first, and those that go by value remove first.
/// An element that is dead already is not added, so that the engine does not go on using it.
template <class T, class Engine>
class HoldingVector {
    using Items = std::vector<T>;
    using Size = typename Engine::Size;

public:
    using iterator = typename Items::iterator;
    using const_iterator = typename Items::const_iterator;
    using reverse_iterator = typename Items::reverse_iterator;
    using const_reverse_iterator = typename Items::const_reverse_iterator;

    HoldingVector() {}
    explicit HoldingVector(Size room) { reserve(room); }
    HoldingVector(std::initializer_list<T> elements) : _data(elements) { addRefForAllObjects(); }
    HoldingVector(const HoldingVector &other) : _data(other._data) { addRefForAllObjects(); }
    HoldingVector(HoldingVector &&other) noexcept { steal(other); }
    ~HoldingVector() { clear(); }

    HoldingVector &operator=(const HoldingVector &other) {
        if (this == &other) return *this;
        clear();
        pushBack(other);
        return *this;
    }

    HoldingVector &operator=(HoldingVector &&other) noexcept {
        if (this == &other) return *this;
        clear();
        steal(other);
        return *this;
    }

    iterator begin() { return _data.begin(); }
    iterator end() { return _data.end(); }
    reverse_iterator rbegin() { return _data.rbegin(); }
    reverse_iterator rend() { return _data.rend(); }
    const_iterator begin() const { return cbegin(); }
    const_iterator end() const { return cend(); }
    const_reverse_iterator rbegin() const { return crbegin(); }
    const_reverse_iterator rend() const { return crend(); }
    const_iterator cbegin() const { return _data.begin(); }
    const_iterator cend() const { return _data.end(); }
    const_reverse_iterator crbegin() const { return _data.rbegin(); }
    const_reverse_iterator crend() const { return _data.rend(); }

    bool empty() const { return size() == 0; }
    Size size() const { return static_cast<Size>(_data.size()); }
    Size capacity() const { return static_cast<Size>(_data.capacity()); }
    Size max_size() const { return static_cast<Size>(_data.max_size()); }
    void reserve(Size room) { _data.reserve(static_cast<std::size_t>(room)); }
    void shrinkToFit() { _data.shrink_to_fit(); }

    T at(Size index) const { return begin()[checked(index)]; }
    T front() const { return at(0); }
    T back() const { return at(size() - 1); }
    T getRandomObject() const { return empty() ? nullptr : at(Engine::random_below(size())); }

    iterator find(T element) { return std::find(begin(), end(), element); }
    const_iterator find(T element) const { return std::find(begin(), end(), element); }
    bool contains(T element) const { return find(element) != end(); }
    bool equals(const HoldingVector &other) const { return _data == other._data; }

    /// -1 if it is absent.
    Size getIndex(T element) const {
        const const_iterator found = find(element);
        return found == end() ? -1 : static_cast<Size>(found - begin());
    }

    void pushBack(T element) { insert(size(), element); }

    // By index, since `other` may be this vector.
    void pushBack(const HoldingVector &other) {
        for (Size index = 0, count = other.size(); index < count; index++)
            pushBack(other.at(index));
    }

    void insert(Size index, T element) {
        Engine::require(index >= 0 && index <= size(), "Vector::insert got an index out of range");
        _data.insert(begin() + index, given(element));
        if (!change(Hold::take, element)) _data.erase(begin() + index);
    }

    // The new one is held first, since it may be the old one.
    void replace(Size index, T element) {
        if (!change(Hold::take, given(element))) return;
        change(Hold::drop, at(index));
        begin()[index] = element;
    }

    void popBack() { remove(begin() + checked(size() - 1)); }

    void eraseObject(T element, bool removeAll = false) {
        const iterator first = find(given(element));
        if (first == end()) return;
        if (!removeAll) return remove(first);
        const iterator kept_end = std::remove(first, end(), element);
        auto removed = end() - kept_end;
        _data.erase(kept_end, end());
        while (removed-- > 0) change(Hold::drop, element);
    }

    iterator erase(Size index) {
        const iterator position = begin() + checked(index);
        return erase(position, position + 1);
    }

    iterator erase(iterator position) { return erase(static_cast<Size>(position - begin())); }

    iterator erase(iterator first, iterator last) {
        std::for_each(first, last, [this](T element) { change(Hold::drop, element); });
        return _data.erase(first, last);
    }

    void clear() {
        for (std::size_t index = 0; index < _data.size(); index++) change(Hold::drop, _data[index]);
        _data.clear();
    }

    void swap(Size first, Size second) {
        std::iter_swap(begin() + checked(first), begin() + checked(second));
    }

    void swap(T first, T second) { swap(getIndex(first), getIndex(second)); }
    void reverse() { std::reverse(begin(), end()); }

protected:
    // These two have the names that subclasses in games know.
    void addRefForAllObjects() {
        for (T element : _data) change(Hold::take, element);
    }

    Items _data;

private:
    static T given(T element) {
        Engine::require(element != nullptr, "a Vector got a null element");
        return element;
    }

    Size checked(Size index) const {
        Engine::require(index >= 0 && index < size(), "a Vector has no such element");
        return index;
    }

    bool change(Hold how, T element) {
        return Holds<typename Engine::Base>::change(how, element, this);
    }

    void remove(iterator position) {
        const T element = *position;
        _data.erase(position);
        change(Hold::drop, element);
    }

    void steal(HoldingVector &other) noexcept {
        _data = std::move(other._data);
        if (!empty()) Holds<typename Engine::Base>::moved(&other, this);
    }
};

} // namespace detail
} // namespace tenure

#endif
