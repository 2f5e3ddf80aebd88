// Rayleigh-Ritz projection, on subspaces that powers of the matrix have filtered. A limit needs only the edge
// of the spectrum, which converges long before any one of the eigenvectors that crowd there.
#include "analysis/stability/projection.hpp"

#include "analysis/stability/balance.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace stepwell::analysis {

namespace {

using Shape = std::vector<double>;
using Basis = std::vector<Shape>; ///< orthonormal

double dot(std::span<const double> a, std::span<const double> b) {
    return std::inner_product(a.data(), a.data() + a.size(), b.data(), 0.0);
}

void add_multiple(Shape& sum, double factor, const Shape& term) {
    std::transform(sum.data(), sum.data() + sum.size(), term.data(), sum.data(),
                   [factor](double so_far, double part) { return so_far + (factor * part); });
}

/// Gives the length that it had.
double normalise(Shape& shape) {
    const double length = std::sqrt(dot(shape, shape));
    const double factor = length > 0 ? 1 / length : 0;
    for (double& part : std::span(shape))
        part *= factor;
    return length;
}

/// False if the basis already spans the shape.
bool extend(Basis& basis, Shape shape) {
    normalise(shape);
    for (int pass = 0; pass < 2; ++pass)
        for (const Shape& known : basis)
            add_multiple(shape, -dot(known, shape), known);
    const bool is_new = normalise(shape) > 1e-9;
    if (is_new)
        basis.push_back(std::move(shape));
    return is_new;
}

struct Filter {
    double centre = 0;
    std::size_t power = 1; ///< odd, so that opposite eigenvalues stay apart
    std::size_t dimensions = 16;
    std::size_t wanted = 2;
};

/// Arnoldi's iteration on (a - centre)^power.
Basis krylov_basis(const SparseMatrix& a, const Filter& filter, const Pulse& pulse) {
    SparseMatrix shifted = a;
    for (std::size_t i = 0; i < a.size(); ++i)
        shifted.values[a.pattern.find(i, i)] -= filter.centre;
    std::minstd_rand dice; // NOLINT(*-msc51-cpp): the same start every time
    Shape shape(a.size());
    std::ranges::generate(shape, [&] { return static_cast<double>(dice()) - 0x1p30; });
    Shape product(a.size());
    Basis basis;
    while (extend(basis, shape) && basis.size() < filter.dimensions) {
        shape = basis.back();
        for (std::size_t k = 0; k < filter.power; ++k) {
            shifted.multiply(shape, product);
            shape.swap(product);
            if (k % 4 == 3)
                normalise(shape);
        }
        if (pulse)
            pulse(-1);
    }
    return basis;
}

/// Adds the modes that are farthest from the filter's centre, and gives that distance.
double add_farthest(std::vector<Shape>& modes, const SparseMatrix& a, const Filter& filter,
                    const Pulse& pulse) {
    const Basis basis = krylov_basis(a, filter, pulse);
    SquareMatrix projected(basis.size());
    Shape product(a.size());
    for (std::size_t j = 0; j < basis.size(); ++j) {
        a.multiply(basis[j], product);
        for (std::size_t i = 0; i < basis.size(); ++i)
            projected(i, j) = dot(basis[i], product);
    }
    std::vector<Eigenpair> pairs = eigenpairs(projected, Vectors::unscaled);
    const auto distance = [&](const Eigenpair& pair) { return std::abs(pair.value - filter.centre); };
    std::erase_if(pairs, [](const Eigenpair& pair) { return pair.value.imag() < 0; });
    std::ranges::sort(pairs, std::greater{}, distance);
    for (std::size_t k = 0, added = 0; k < pairs.size() && added < filter.wanted; ++k) {
        for (int part = 0; part < (pairs[k].value.imag() == 0 ? 1 : 2); ++part, ++added) {
            Shape& mode = modes.emplace_back(a.size());
            for (std::size_t i = 0; i < basis.size(); ++i)
                add_multiple(mode, part == 0 ? pairs[k].vector[i].real() : pairs[k].vector[i].imag(),
                             basis[i]);
        }
    }
    return pairs.empty() ? 0 : distance(pairs.front());
}

/// Sees a block with each position and its velocity as one variable.
class Folding {
public:
    Folding(const SparseMatrix& jacobian, std::size_t positions)
        : jacobian_(jacobian), positions_(positions), scales_(jacobian.pattern.size() - positions, 1) {
        double stiffest = 0;
        for (std::size_t i = 0; i < positions; ++i) {
            stiffest = std::max(stiffest, 2 * std::abs(jacobian.at(positions + i, i)));
            damping_ = std::max(damping_, 2 * std::abs(jacobian.at(positions + i, positions + i)));
        }
        frequency_ = stiffest > 0 ? std::sqrt(stiffest) : std::max(damping_, 1.0);
        std::ranges::copy(balancing_scales(matrix(1)), scales_.begin());
    }

    [[nodiscard]] double frequency() const { return frequency_; }
    [[nodiscard]] double damping() const { return damping_; }

    /// For x'' = K x + C v: K / frequency + weight C. At a weight of 1, its extreme limits Verlet's step.
    [[nodiscard]] SparseMatrix matrix(double weight) const {
        std::vector<engine::JacobianEntry> entries;
        for (std::size_t row = positions_; row < jacobian_.pattern.size(); ++row) {
            const bool accelerates = row < 2 * positions_ || row >= jacobian_.size();
            jacobian_.each_in_whole_row(row, [&](std::size_t column, double value) {
                const std::uint32_t i = folded(row);
                const std::uint32_t j = folded(column);
                const double share = column < positions_             ? 1 / frequency_
                                     : accelerates && j < positions_ ? weight
                                                                     : 1;
                entries.push_back({i, j, share * value * scales_[j] / scales_[i]});
            });
        }
        return {jacobian_.size() - positions_, entries};
    }

    /// The balanced Jacobian times a vector that is `shape` from scalar `first` on, and otherwise zero.
    [[nodiscard]] Shape rates(std::size_t first, const Shape& shape) const {
        Shape whole(jacobian_.size());
        for (std::size_t i = 0; i < shape.size(); ++i)
            whole[first + i] = shape[i] * scales_[folded(first + i)];
        Shape product(whole.size());
        jacobian_.multiply(whole, product);
        for (std::size_t i = 0; i < product.size(); ++i)
            product[i] /= scales_[folded(i)];
        return product;
    }

private:
    [[nodiscard]] std::uint32_t folded(std::size_t scalar) const {
        return static_cast<std::uint32_t>(scalar < positions_ ? scalar : scalar - positions_);
    }

    const SparseMatrix& jacobian_;
    std::size_t positions_;
    std::vector<double> scales_;
    double frequency_ = 1;
    double damping_ = 0;
};

/// A mixture of long waves seems better damped than any of them is. The flow stresses the shorter ones, and
/// its symmetric part, raised by `bound`, the longer, so between them they leave nearly one length. The
/// more `smoothing`, the longer that is.
Shape of_one_length(Shape wave, const SparseMatrix& a, const SparseMatrix& symmetric, double bound,
                    std::size_t smoothing) {
    constexpr int rounds = 96;
    Shape product(wave.size());
    for (int round = 0; round < rounds; ++round) {
        a.multiply(wave, product);
        wave.swap(product);
        for (std::size_t k = 0; k < smoothing; ++k) {
            symmetric.multiply(wave, product);
            add_multiple(wave, 1 / bound, product);
        }
        normalise(wave);
    }
    return wave;
}

/// A flow's longest waves have the least damping and its shortest the most, so they are the ends of the
/// symmetric part's spectrum. Each turns into its own rate, which is therefore added too.
void add_waves(std::vector<Shape>& modes, const SparseMatrix& a, double radius, std::size_t power,
               const Pulse& pulse) {
    std::vector<engine::JacobianEntry> symmetric;
    double asymmetry = 0;
    double bound = 0; // Gershgorin's
    for (std::uint32_t i = 0; i < a.size(); ++i) {
        double sum = 0;
        a.each_in_row(i, [&](std::uint32_t j, double value) {
            symmetric.insert(symmetric.end(), {{i, j, value / 2}, {j, i, value / 2}});
            asymmetry = std::max(asymmetry, std::abs(value - a.at(j, i)));
            sum += std::abs(value + a.at(j, i)) / 2;
        });
        bound = std::max(bound, sum);
    }
    if (asymmetry <= 1e-3 * radius)
        return;
    std::vector<Shape> waves;
    const SparseMatrix part(a.size(), symmetric);
    const double growth = add_farthest(waves, part, {-bound, (power / 2) | 1U, 32, 3}, pulse) - bound;
    // With drag, the least stable may have any length. Where some truly grow, those beside them are all but
    // undamped, and no method's fault.
    const std::size_t mixtures = growth <= 1e-6 * bound ? waves.size() : 0;
    for (std::size_t smoothing = power; smoothing > 0 && mixtures > 0 && bound > 0; smoothing /= 3)
        waves.push_back(of_one_length(waves[mixtures - 1], a, part, bound, smoothing));
    if (a.pattern.size() == a.size()) // the part has no border, and without that may be faster
        add_farthest(waves, part, {0, (power / 8) | 1U, 32, 1}, pulse);
    for (const Shape& wave : waves) {
        modes.push_back(wave);
        a.multiply(wave, modes.emplace_back(wave.size()));
    }
}

struct ExtremeModes {
    std::vector<Shape> shapes;
    double margin = 0;
};

ExtremeModes extreme_modes(const Folding& folding, const Pulse& pulse) {
    const SparseMatrix a = folding.matrix(1);
    constexpr std::size_t dimensions = 32;
    constexpr std::size_t work = 200'000'000; // multiplications
    const std::size_t power = std::clamp<std::size_t>(work / (dimensions * a.values.size()), 7, 255) | 1U;
    // The edge of a continuous spectrum is missed by 2.5 / (power dimensions^2) at most, in three dimensions.
    ExtremeModes modes{.margin = 8 / static_cast<double>(power * dimensions * dimensions)};
    const double radius = add_farthest(modes.shapes, a, {0, power, dimensions, 4}, pulse);
    // A high power forgets what grows only while it is carried through a finite chain.
    add_farthest(modes.shapes, a, {0, 3, dimensions}, pulse);
    // The modes farthest from points along the real axis outline the rest of the spectrum.
    const std::size_t lower_power = (power / 8) | 1U;
    for (const double centre : {radius, -radius})
        add_farthest(modes.shapes, a, {centre, lower_power}, pulse);
    add_waves(modes.shapes, a, radius, power, pulse);
    if (folding.damping() > 0) { // the fast modes with the least damping
        const SparseMatrix contrary = folding.matrix(-8 * folding.frequency() / folding.damping());
        add_farthest(modes.shapes, contrary, {16 * folding.frequency(), lower_power}, pulse);
    }
    return modes;
}

} // namespace

void project_on_extreme_modes(CoupledBlock& block, const SparseMatrix& jacobian, const Pulse& pulse) {
    const std::size_t p = block.positions;
    const Folding folding(jacobian, p);
    const ExtremeModes modes = extreme_modes(folding, pulse);
    Basis motions;
    Basis others;
    for (const Shape& shape : modes.shapes) {
        const auto middle = shape.begin() + static_cast<std::ptrdiff_t>(p);
        extend(motions, {shape.begin(), middle});
        extend(others, {middle, shape.end()});
    }
    std::vector<std::pair<std::size_t, const Shape*>> patterns; // each from its first scalar on
    for (const auto& [first, basis] : {std::pair{std::size_t{0}, &motions}, {p, &motions}, {2 * p, &others}})
        for (const Shape& shape : *basis)
            patterns.emplace_back(first, &shape);

    std::vector<std::size_t> scalars;
    block.positions = motions.size();
    block.jacobian = SquareMatrix(patterns.size());
    for (std::size_t j = 0; j < patterns.size(); ++j) {
        const auto& [first, shape] = patterns[j];
        const auto largest = std::ranges::max_element(*shape, {}, [](double part) { return std::abs(part); });
        scalars.push_back(block.scalars[first + static_cast<std::size_t>(largest - shape->begin())]);
        const Shape rates = folding.rates(first, *shape);
        for (std::size_t i = 0; i < patterns.size(); ++i) {
            block.jacobian(i, j) =
                i < block.positions ? static_cast<double>(j == block.positions + i)
                                    : dot(*patterns[i].second, std::span(rates).subspan(patterns[i].first));
        }
    }
    block.scalars = std::move(scalars);
    block.margin = modes.margin;
}

} // namespace stepwell::analysis
