// A large Jacobian, and which of its variables influence which.
#pragma once

#include "engine/run/simulation.hpp"

#include <stepwell/control/sparse/pattern.hpp>

#include <span>
#include <vector>

namespace stepwell::analysis {

struct SparseMatrix {
    detail::SparsePattern pattern;
    std::vector<double> values; ///< one for each of the pattern's entries

    SparseMatrix(std::size_t size, std::span<const engine::JacobianEntry> entries);

    [[nodiscard]] std::size_t size() const { return pattern.size(); }
    [[nodiscard]] double at(std::size_t row, std::size_t column) const;
    void multiply(std::span<const double> x, std::span<double> product) const;

    /// Calls `use(column, value)` for the entries of a row.
    void each_in_row(std::size_t row, const auto& use) const {
        for (std::size_t p = pattern.starts[row]; p < pattern.starts[row + 1]; ++p)
            use(pattern.columns[p], values[p]);
    }
};

struct Coupling {
    /// The sets of variables that all influence one another. Each is in order, and so are their first
    /// members.
    std::vector<std::vector<std::size_t>> sets;
    std::size_t longest_chain = 0; ///< of sets that each drive the next
};

Coupling coupling_of(const detail::SparsePattern& reads);

} // namespace stepwell::analysis
