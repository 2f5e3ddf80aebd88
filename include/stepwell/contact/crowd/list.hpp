// A crowd's storage: it grows, or else lies within the object so that nothing is allocated.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <type_traits>
#include <vector>

namespace stepwell::detail::contact {

/// The part of std::vector that crowds use. Its user keeps within the capacity.
template <class T, std::size_t Capacity>
class BoundedList {
public:
    void push_back(const T& value) { items_[size_++] = value; }
    T& emplace_back() { return items_[size_++] = T{}; }
    void pop_back() { --size_; }
    void clear() { size_ = 0; }
    void resize(std::size_t size) {
        for (; size_ < size; ++size_)
            items_[size_] = T{};
        size_ = size;
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    T& operator[](std::size_t index) { return items_[index]; }
    const T& operator[](std::size_t index) const { return items_[index]; }
    T* begin() { return items_.data(); }
    T* end() { return items_.data() + size_; }
    [[nodiscard]] const T* begin() const { return items_.data(); }
    [[nodiscard]] const T* end() const { return items_.data() + size_; }

private:
    std::array<T, Capacity> items_{};
    std::size_t size_ = 0;
};

/// As a capacity.
inline constexpr std::size_t unbounded = 0;

/// The most bodies, with the ground, that so many contacts have.
constexpr std::size_t bodies_of(std::size_t capacity) {
    return capacity == unbounded ? unbounded : (2 * capacity) + 1;
}

template <class T, std::size_t Capacity>
using List = std::conditional_t<Capacity == unbounded, std::vector<T>, BoundedList<T, Capacity>>;

template <class Items, class Unwanted>
void erase_from(Items& items, Unwanted unwanted) {
    items.resize(
        static_cast<std::size_t>(std::remove_if(items.begin(), items.end(), unwanted) - items.begin()));
}

} // namespace stepwell::detail::contact
