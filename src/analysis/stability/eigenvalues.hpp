// Eigenvalues of a small dense matrix. Only eigenvalues.cpp sees Eigen's solver, which is slow to compile.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace stepwell::analysis {

struct SquareMatrix {
    std::size_t size = 0;
    std::vector<double> entries; ///< row by row

    explicit SquareMatrix(std::size_t rows) : size(rows), entries(rows * rows) {}
    double& operator()(std::size_t row, std::size_t column) { return entries[(row * size) + column]; }
    double operator()(std::size_t row, std::size_t column) const { return entries[(row * size) + column]; }
};

struct Eigenpair {
    std::complex<double> value;
    /// In balanced coordinates, so that the sizes of its parts don't depend on their units.
    std::vector<std::complex<double>> vector;

    [[nodiscard]] std::size_t largest_part() const;
};

/// `unscaled` ones are in the matrix's own coordinates.
enum class Vectors : std::uint8_t { no, yes, unscaled };

/// Empty if an entry isn't finite, or the iteration fails.
std::vector<Eigenpair> eigenpairs(SquareMatrix matrix, Vectors vectors);

} // namespace stepwell::analysis
