#include "engine/constraint/algebraic.hpp"

#include <stepwell/control/sparse/planning.hpp>

#include <cmath>

namespace stepwell::engine {

Algebraic::Algebraic(const model::Model& model, std::span<const JacobianShape::Entry> entries,
                     double rounding)
    : rounding_(rounding) {
    Shape shape{.positions = model.positions};
    for (const model::State& state : model.states)
        for (std::size_t i = 0; state.algebraic && i < state.width * state.domain.count(); ++i)
            shape.scalars.push_back(state.first + i);
    const std::size_t count = shape.scalars.size();
    std::vector<std::size_t> number(model.integrated.size() + 1, count);
    for (std::size_t k = 0; k < count; ++k)
        number[shape.scalars[k]] = k;
    std::vector<bool> determines(count);
    std::vector<bool> determined(count);
    for (std::size_t entry = 0; entry < entries.size(); ++entry) {
        const std::size_t row = number[entries[entry].row];
        if (row != count)
            shape.terms.push_back({entry, row, entries[entry].column, 0});
        if (row != count && number[entries[entry].column] != count)
            determines[row] = determined[number[entries[entry].column]] = true;
    }
    for (std::size_t k = count; k-- > 0;)
        if (!determines[k] || !determined[k])
            shape.undetermined = shape.scalars[k];
    shape.plan = detail::plan_factors({count, [&](const auto& use) {
                                           for (const Shape::Term& term : shape.terms)
                                               if (number[term.column] != count)
                                                   use(term.row, number[term.column]);
                                       }});
    for (Shape::Term& term : shape.terms)
        term.place = shape.plan.pattern.find(term.row, number[term.column]);
    shape_ = std::make_shared<const Shape>(std::move(shape));
    sizes_ = right_ = step_ = next_step_ = from_ = Vector(count);
}

bool Algebraic::linearise(const FreeEquations& equations, double t, const Vector& y) {
    equations.partials(t, y, partials_);
    matrix_.assign(shape_->plan.pattern.columns.size() + 1, 0);
    std::ranges::fill(sizes_, 0);
    for (const Shape::Term& term : shape_->terms) {
        matrix_[term.place] += partials_[term.entry];
        sizes_[term.row] += std::abs(partials_[term.entry] * (term.column < y.size() ? y[term.column] : t));
    }
    term_sizes->evaluate(t, y.data(), right_.data());
    for (std::size_t k = 0; k < sizes_.size(); ++k)
        sizes_[k] = std::max(sizes_[k], right_[k] / 2);
    return lu_.factor(shape_->plan, matrix_, 0);
}

/// In units of what rounding the variables would do to each residual.
double Algebraic::worst_miss(const Vector& forces) {
    double worst = 0;
    for (std::size_t k = 0; k < sizes_.size(); ++k) {
        const double residual = std::abs(forces[shape_->scalars[k]]);
        const double miss = std::isnan(residual) ? INFINITY
                            : residual == 0      ? 0
                                                 : residual / (rounding_ * sizes_[k]);
        if (k == 0 || miss > worst) {
            worst = miss;
            culprit_ = shape_->scalars[k];
        }
    }
    return worst;
}

double Algebraic::correct(const Vector& forces, Vector& correction) {
    for (std::size_t k = 0; k < right_.size(); ++k)
        right_[k] = forces[shape_->scalars[k]];
    lu_.solve(shape_->plan, right_.data(), correction.data()); // the factors are those of -J
    double size = 0;
    for (const double part : correction)
        size += std::abs(part);
    return size;
}

std::optional<int> Algebraic::iterate(const FreeEquations& equations, double t, Vector& y, Vector& forces) {
    const std::vector<std::size_t>& scalars = shape_->scalars;
    equations.forces(t, y, forces);
    // From the steep side of a diode's curve, each round gains only one thermal voltage.
    for (int round = 0; round < 1000; ++round) {
        const bool regular = linearise(equations, t, y);
        const double miss = worst_miss(forces);
        if (!regular || miss <= 2)
            return regular ? std::optional(round) : std::nullopt;
        const double size = correct(forces, step_);
        for (std::size_t k = 0; k < scalars.size(); ++k)
            from_[k] = y[scalars[k]];
        const auto move = [&](double share) {
            for (std::size_t k = 0; k < scalars.size(); ++k)
                y[scalars[k]] = from_[k] + (share * step_[k]);
            equations.forces(t, y, forces);
        };
        // Deuflhard's test: damp the step until the next correction is smaller.
        double share = 1;
        for (move(share); !(correct(forces, next_step_) < (1 - (share / 4)) * size); move(share /= 2)) {
            // Sums over ranges may have more noise than their sizes show.
            const bool is_noise = miss * std::sqrt(rounding_) <= 1;
            if (is_noise || share < 1e-12) {
                move(0);
                return is_noise ? std::optional(round) : std::nullopt;
            }
        }
    }
    return std::nullopt;
}

/// Between two branches the determinant has the other sign. It ends with the factors at `y`.
bool Algebraic::has_passed_a_fold(const FreeEquations& equations, double t, const Vector& y) {
    constexpr int parts = 8;
    Vector between(y.size());
    int changes = 0;
    std::optional<bool> sign;
    for (int part = 0; part <= parts; ++part) {
        const double share = static_cast<double>(part) / parts;
        std::ranges::transform(last_, y, between.begin(),
                               [&](double a, double b) { return std::lerp(a, b, share); });
        if (!linearise(equations, std::lerp(last_time_, t, share), between))
            continue;
        const bool positive = lu_.determinant_is_positive();
        changes += sign == !positive ? 1 : 0;
        sign = positive;
    }
    return changes >= 2;
}

bool Algebraic::solve(const FreeEquations& equations, double t, Vector& y, Vector& forces) {
    const std::optional<int> rounds = iterate(equations, t, y, forces);
    // A solution that few rounds reach is that of the method's own guess.
    if (!rounds || (*rounds > 3 && !last_.empty() && has_passed_a_fold(equations, t, y)))
        return false;
    last_ = y;
    last_time_ = t;
    return true;
}

void Algebraic::differentiate(const Vector& y, Vector& rates) {
    const std::size_t positions = shape_->positions;
    std::ranges::fill(right_, 0);
    for (const Shape::Term& term : shape_->terms) {
        const std::size_t j = term.column;
        if (term.place + 1 == matrix_.size())
            right_[term.row] += partials_[term.entry] * (j == y.size()   ? 1
                                                         : j < positions ? y[positions + j]
                                                                         : rates[j]);
    }
    lu_.solve(shape_->plan, right_.data(), step_.data());
    for (std::size_t k = 0; k < step_.size(); ++k)
        rates[shape_->scalars[k]] = step_[k];
}

} // namespace stepwell::engine
