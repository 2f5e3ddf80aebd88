// Where a flow carries errors from cell to cell, they can grow by a factor at each though no eigenvalue does.
// What counts there is von Neumann's analysis: the waves of an endless grid with a cell's own coefficients.
#pragma once

#include "analysis/stability/modes.hpp"
#include "analysis/stability/sparse_matrix.hpp"

#include <map>

namespace stepwell::analysis {

class Flows {
public:
    explicit Flows(const model::Model& model);

    /// Takes the Jacobian at a point of the path.
    void add(const SparseMatrix& jacobian, double t);
    /// One for the fastest wave in each direction of the complex plane.
    [[nodiscard]] std::vector<CoupledBlock> blocks() const;

private:
    /// First-order states of one shape share a grid. Those without indices are the cells of another.
    struct Grid {
        std::vector<std::size_t> extents;
        std::size_t first_cell = 0;
        /// Each field's scalar in the first cell, and how far on it is in the next.
        std::vector<std::pair<std::size_t, std::size_t>> fields{};
    };
    struct Site {
        const Grid* grid = nullptr; ///< none for a scalar that isn't of first order
        std::size_t field = 0;      ///< a component of an indexed state; 0 without indices
        std::size_t cell = 0;
    };
    struct Wave {
        Mode mode;
        double t = 0;
    };

    [[nodiscard]] double reach_of(const SparseMatrix& jacobian, std::size_t row) const;
    [[nodiscard]] double lean_of(const SparseMatrix& jacobian, std::size_t i, std::size_t j) const;
    [[nodiscard]] std::vector<bool> cells_in_flows(const SparseMatrix& jacobian) const;
    [[nodiscard]] std::vector<std::pair<double, std::size_t>>
    rows_in_flows(const SparseMatrix& jacobian) const;
    [[nodiscard]] std::vector<std::complex<double>> symbol_of(const SparseMatrix& jacobian, std::size_t row,
                                                              std::size_t field) const;
    [[nodiscard]] std::vector<std::complex<double>> waves_at(const SparseMatrix& jacobian,
                                                             std::size_t row) const;
    [[nodiscard]] bool is_smooth_at(const SparseMatrix& jacobian, std::size_t row) const;

    std::map<std::vector<std::size_t>, Grid> grids_;
    std::size_t cells_ = 0;
    std::vector<Site> sites_;
    std::map<long, Wave> waves_;
};

} // namespace stepwell::analysis
