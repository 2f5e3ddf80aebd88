// The indices of a `for`.
#pragma once

#include "model/graph/graph.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::model {

/// Elements are numbered from 0, the last index fastest. With no indices there is one.
struct Domain {
    struct Index {
        std::string name;
        std::int64_t first = 1;
        std::size_t count = 1;
    };

    std::vector<Index> indices;
    Axes axes; ///< one for each index, counting from 0

    [[nodiscard]] std::size_t count() const;
    /// "[2,5]", or nothing if there are no indices.
    [[nodiscard]] std::string subscript(std::size_t element) const;
    /// The inverse. Blanks don't matter.
    [[nodiscard]] std::optional<std::size_t> element(std::string_view subscript) const;
    /// "[1..100,1..100]"
    [[nodiscard]] std::string ranges() const;
};

} // namespace stepwell::model
