#include "analysis/stability/eigenvalues.hpp"

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <cmath>
#include <utility>

namespace stepwell::analysis {

namespace {

/// Scales variable i so that its row and column have one norm off the diagonal. False if they nearly do.
bool balance_variable(SquareMatrix& a, std::size_t i) {
    const double diagonal = std::exchange(a(i, i), 0);
    double row = 0;
    double column = 0;
    for (std::size_t j = 0; j < a.size; ++j) {
        row += std::abs(a(i, j));
        column += std::abs(a(j, i));
    }
    const double factor = std::sqrt(row / column);
    const bool changes = std::isnormal(factor) && std::abs(factor - 1) >= 0.05;
    for (std::size_t j = 0; changes && j < a.size; ++j) {
        a(i, j) /= factor;
        a(j, i) *= factor;
    }
    a(i, i) = diagonal;
    return changes;
}

/// Osborne's iteration: a diagonal similarity, which keeps the eigenvalues.
void balance(SquareMatrix& a) {
    bool changed = true;
    for (int sweep = 0; changed && sweep < 100; ++sweep) {
        changed = false;
        for (std::size_t i = 0; i < a.size; ++i)
            changed = balance_variable(a, i) || changed;
    }
}

} // namespace

std::size_t Eigenpair::largest_part() const {
    const auto largest = std::ranges::max_element(vector, {}, [](auto part) { return std::norm(part); });
    return static_cast<std::size_t>(largest - vector.begin());
}

std::vector<Eigenpair> eigenpairs(SquareMatrix matrix, Vectors vectors) {
    if (!std::ranges::all_of(matrix.entries, [](double entry) { return std::isfinite(entry); }))
        return {};
    if (vectors != Vectors::unscaled)
        balance(matrix);
    const auto size = static_cast<Eigen::Index>(matrix.size);
    const Eigen::MatrixXd dense = Eigen::Map<Eigen::MatrixXd>(matrix.entries.data(), size, size).transpose();
    const Eigen::EigenSolver<Eigen::MatrixXd> solver(dense, vectors != Vectors::no);
    if (solver.info() != Eigen::Success)
        return {};
    const Eigen::MatrixXcd shapes =
        vectors != Vectors::no ? solver.eigenvectors() : Eigen::MatrixXcd(0, size);
    std::vector<Eigenpair> pairs;
    for (Eigen::Index i = 0; i < size; ++i) {
        const std::complex<double>* shape = shapes.data() + (i * shapes.rows());
        pairs.push_back({solver.eigenvalues()[i], {shape, shape + shapes.rows()}});
    }
    return pairs;
}

} // namespace stepwell::analysis
