// A model's scalars and columns: flat lists to their readers, stored as one strip for each state or output.
#pragma once

#include "model/domain.hpp"
#include "model/units/units.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::model {

/// An orientation has four components.
constexpr std::string_view component_letters(std::size_t width) {
    return width == 4 ? "wxyz" : "xyz";
}
/// "r.y", or just the name for a scalar.
std::string component_name(const std::string& name, std::size_t width, std::size_t index);

/// The components of each element in turn. Its nodes, one for each component, may read the domain's axes.
struct Strip {
    std::string name; ///< "r", "r'", "energy"
    Domain domain;
    std::size_t components = 1;
    std::size_t first = 0; ///< in its list

    [[nodiscard]] std::size_t size() const { return components * domain.count(); }
    [[nodiscard]] std::size_t component(std::size_t offset) const {
        return components == 1 ? 0 : offset % components;
    }
    /// "x", "r'.y", "u[2,5]", "r[3].x"
    [[nodiscard]] std::string name_at(std::size_t offset) const;

    /// Neighbours in a list.
    struct Part {
        std::size_t first = 0;
        std::size_t size = 1;
    };
    /// What the text names: all of it, an element or a component.
    [[nodiscard]] std::optional<Part> find(std::string_view text) const;
};

struct ScalarStrip : Strip {
    std::vector<NodeId> starts{}; ///< they read only parameters
    std::vector<NodeId> rates{};  ///< a position's is its velocity; a held scalar's is the constant 0
    std::size_t column = 0;       ///< of its first
};

struct ColumnStrip : Strip {
    std::vector<NodeId> nodes{};
    /// Of time and parameters. A velocity's is the derivative of its state's; an output has one if all the
    /// states that it reads do.
    std::vector<std::optional<NodeId>> exact{};
    Unit unit{};
    std::size_t group = 0;
};

/// An integrated or held scalar.
struct Scalar {
    using Stored = ScalarStrip;
    Scalar(const ScalarStrip& own, std::size_t place)
        : strip(own), offset(place), column(own.column + place), start(own.starts[own.component(place)]),
          rate(own.rates[own.component(place)]) {}

    /// Its column's.
    [[nodiscard]] std::string name() const { return strip.name_at(offset); }

    const ScalarStrip& strip;
    std::size_t offset;
    std::size_t column; ///< index into Model::columns
    NodeId start;
    NodeId rate;
};

/// An entry of a row.
struct Column {
    using Stored = ColumnStrip;
    Column(const ColumnStrip& own, std::size_t place)
        : strip(own), offset(place), node(own.nodes[own.component(place)]), unit(own.unit), group(own.group),
          exact(own.exact[own.component(place)]) {}

    [[nodiscard]] std::string name() const { return strip.name_at(offset); }

    const ColumnStrip& strip;
    std::size_t offset;
    NodeId node;
    const Unit& unit;
    std::size_t group;
    std::optional<NodeId> exact;
};

template <std::copy_constructible Entry>
class Strips {
public:
    using Stored = typename Entry::Stored;

    struct Iterator {
        using value_type = Entry;
        using difference_type = std::ptrdiff_t;

        const Strips* list = nullptr;
        std::size_t index = 0;

        Entry operator*() const { return (*list)[index]; }
        Iterator& operator++() {
            ++index;
            return *this;
        }
        Iterator operator++(int) { return {list, index++}; }
        bool operator==(const Iterator&) const = default;
    };

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] Iterator begin() const { return {this, 0}; }
    [[nodiscard]] Iterator end() const { return {this, size_}; }
    [[nodiscard]] Entry front() const { return (*this)[0]; }
    [[nodiscard]] Entry back() const { return (*this)[size_ - 1]; }
    Entry operator[](std::size_t index) const {
        const Stored& strip = strips_[number_of(index)];
        return {strip, index - strip.first};
    }

    [[nodiscard]] std::optional<Strip::Part> find(std::string_view text) const {
        for (const Stored& strip : strips_)
            if (const std::optional<Strip::Part> part = strip.find(text))
                return part;
        return std::nullopt;
    }
    /// One of each strip's lists of nodes.
    [[nodiscard]] std::vector<Batch> batches(std::vector<NodeId> Stored::* nodes) const {
        std::vector<Batch> all;
        all.reserve(strips_.size());
        for (const Stored& strip : strips_)
            all.push_back({strip.*nodes, strip.domain.axes});
        return all;
    }

    [[nodiscard]] std::span<const Stored> strips() const { return strips_; }
    std::span<Stored> strips() { return strips_; }
    Stored& strip_at(std::size_t index) { return strips_[number_of(index)]; }
    void add(Stored strip) {
        strip.first = size_;
        size_ += strip.size();
        strips_.push_back(std::move(strip));
    }

private:
    [[nodiscard]] std::size_t number_of(std::size_t index) const {
        std::size_t low = 0;
        for (std::size_t high = strips_.size(); high - low > 1;) {
            const std::size_t middle = (low + high) / 2;
            (strips_[middle].first <= index ? low : high) = middle;
        }
        return low;
    }

    std::vector<Stored> strips_;
    std::size_t size_ = 0;
};

} // namespace stepwell::model
