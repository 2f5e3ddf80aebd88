// A large Jacobian, and which of its variables influence which.
#pragma once

#include "engine/run/simulation.hpp"

#include <stepwell/control/sparse/pattern.hpp>

#include <span>
#include <vector>

namespace stepwell::analysis {

/// Rows and columns past its size are a border, as in `Simulation::jacobian`.
class SparseMatrix {
public:
    detail::SparsePattern pattern;
    std::vector<double> values; ///< one for each of the pattern's entries

    SparseMatrix(std::size_t size, std::span<const engine::JacobianEntry> entries);

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] double at(std::size_t row, std::size_t column) const;
    void multiply(std::span<const double> x, std::span<double> product) const;
    /// The entries among some variables, which are in order.
    [[nodiscard]] SparseMatrix among(std::span<const std::size_t> variables) const;

    /// Calls `use(column, value)` for the entries of a row.
    void each_in_whole_row(std::size_t row, const auto& use) const {
        for (std::size_t p = pattern.starts[row]; p < pattern.starts[row + 1]; ++p)
            use(pattern.columns[p], values[p]);
    }
    /// The same but for the border.
    void each_in_row(std::size_t row, const auto& use) const {
        each_in_whole_row(row, [&](std::uint32_t column, double value) {
            if (column < size_)
                use(column, value);
        });
    }

private:
    std::size_t size_;
    mutable std::vector<double> factors_; ///< of a product, with the border's
};

/// The sets of variables that all influence one another. Each is in order, and so are their first members.
std::vector<std::vector<std::size_t>> coupled_sets(const detail::SparsePattern& reads);

} // namespace stepwell::analysis
