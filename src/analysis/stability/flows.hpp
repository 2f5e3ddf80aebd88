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
    /// A component of an indexed first-order state. The first field is all the scalars without indices.
    struct Field {
        std::size_t grid = 0;
        std::vector<model::Domain::Index> indices;
        std::size_t first = 0;  ///< its scalar in the first cell
        std::size_t stride = 1; ///< how far on that is in the next
    };
    /// Fields whose ranges differ by no more than a staggered grid's do.
    struct Grid {
        std::vector<std::size_t> fields;
        std::vector<model::Domain::Index> indices; ///< they span those of any
        std::size_t first_cell = 0;
    };
    static constexpr std::size_t none = SIZE_MAX;
    struct Site {
        std::size_t grid = none; ///< for a scalar that isn't of first order
        std::size_t field = none;
        std::size_t cell = 0;
    };
    struct Wave {
        Mode mode;
        double t = 0;
    };

    std::size_t grid_for(const std::vector<model::Domain::Index>& indices);
    /// The values of its indices.
    [[nodiscard]] std::array<std::int64_t, 3> place_of(std::size_t scalar) const;
    [[nodiscard]] bool is_in_stencil(const SparseMatrix& jacobian, std::size_t row, std::size_t column) const;
    [[nodiscard]] double reach_of(const SparseMatrix& jacobian, std::size_t row, std::size_t field) const;
    [[nodiscard]] double lean_of(const SparseMatrix& jacobian, std::size_t i, std::size_t j) const;
    [[nodiscard]] std::vector<bool> cells_in_flows(const SparseMatrix& jacobian) const;
    [[nodiscard]] std::vector<std::pair<double, std::size_t>>
    rows_in_flows(const SparseMatrix& jacobian) const;
    [[nodiscard]] std::vector<std::complex<double>> symbol_of(const SparseMatrix& jacobian, std::size_t row,
                                                              std::size_t field) const;
    [[nodiscard]] std::vector<std::complex<double>> waves_at(const SparseMatrix& jacobian,
                                                             std::size_t row) const;
    [[nodiscard]] bool is_smooth_at(const SparseMatrix& jacobian, std::size_t row) const;

    std::vector<Field> fields_;
    std::vector<Grid> grids_;
    std::size_t cells_ = 0;
    std::vector<Site> sites_;
    std::map<long, Wave> waves_;
};

} // namespace stepwell::analysis
