#include "engine/constraint/algebraic.hpp"

#include <stepwell/control/scalars.hpp>
#include <stepwell/control/sparse/planning.hpp>

#include <cmath>

namespace stepwell::engine {

Algebraic::Algebraic(const model::Model& model, std::span<const JacobianShape::Entry> entries,
                     double rounding)
    : rounding_(rounding) {
    Shape shape{.positions = model.positions};
    for (std::size_t which = 0; which < model.states.size(); ++which) {
        const model::State& state = model.states[which];
        for (std::size_t i = 0; state.algebraic && i < state.width * state.domain.count(); ++i) {
            shape.scalars.push_back(state.first + i);
            shape.states.push_back(which);
        }
    }
    peaks_.resize(model.states.size());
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

bool Algebraic::iterate(const FreeEquations& equations, double t, Vector& y, Vector& forces) {
    const std::vector<std::size_t>& scalars = shape_->scalars;
    equations.forces(t, y, forces);
    // From the steep side of a diode's curve, each round gains only one thermal voltage. A multiple root at
    // zero takes more than these to underflow, and so is taken for the singularity that it is.
    for (int round = 0; round < 500; ++round) {
        const bool regular = linearise(equations, t, y);
        const double miss = worst_miss(forces);
        if (!regular || miss <= 2)
            return regular;
        const double size = correct(forces, step_);
        double noise = 0;
        for (std::size_t k = 0; k < scalars.size(); ++k) {
            from_[k] = y[scalars[k]];
            noise += 64 * rounding_ * std::abs(from_[k]);
        }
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
                return is_noise;
            }
            if (size <= noise) // a large variable's rounding hides a small one's progress
                break;
        }
    }
    return false;
}

bool Algebraic::continues(const Vector& from, const Vector& guess, const Vector& y) const {
    for (std::size_t k = 0; k < shape_->scalars.size(); ++k) {
        const std::size_t i = shape_->scalars[k];
        if (std::abs(y[i] - guess[i]) > (0.3 * std::abs(y[i] - from[i])) + (1e-3 * peaks_[shape_->states[k]]))
            return false;
    }
    return true;
}

/// Between two branches the determinant has the other sign, from just beyond the fold on.
bool Algebraic::has_passed_a_fold(const FreeEquations& equations, double t, const Vector& from,
                                  const Vector& y) {
    Vector between = y;
    std::optional<bool> sign;
    for (int power = -30; power <= 0; ++power) {
        for (const std::size_t i : shape_->scalars)
            between[i] = std::lerp(from[i], y[i], std::ldexp(1.0, power));
        if (!linearise(equations, t, between))
            continue;
        const bool positive = lu_.determinant_is_positive();
        if (sign == !positive)
            return true;
        sign = positive;
    }
    return false;
}

/// Continuation: solves along the line from the last solution to (t, y), in parts that each continue the one
/// before. A jump that no part is too short for is a switch's, or a fold.
bool Algebraic::follow(const FreeEquations& equations, double t, Vector& y, Vector& forces) {
    const Vector target = y;
    Vector from = last_;
    Vector guess = y;
    Vector slope(y.size());
    double done = 0;
    double part = 0.5;
    for (int tries = 0; done < 1 && tries < 2000; ++tries) {
        const double share = std::min(1.0, done + part);
        const double time = std::lerp(last_time_, t, share);
        std::ranges::transform(last_, target, guess.begin(),
                               [&](double a, double b) { return std::lerp(a, b, share); });
        for (const std::size_t i : shape_->scalars)
            guess[i] = from[i] + ((share - done) * slope[i]);
        y = guess;
        const bool found = iterate(equations, time, y, forces);
        const bool smooth = found && continues(from, guess, y);
        if (!smooth && part > 1e-9) {
            part /= 2;
            continue;
        }
        if (!smooth && (!found || has_passed_a_fold(equations, time, from, y)))
            return false;
        for (const std::size_t i : shape_->scalars)
            slope[i] = (y[i] - from[i]) / (share - done);
        from = y;
        done = share;
        part *= 2;
    }
    return done == 1;
}

bool Algebraic::solve(const FreeEquations& equations, double t, Vector& y, Vector& forces) {
    guess_ = y;
    bool found = iterate(equations, t, y, forces);
    for (std::size_t k = 0; found && k < shape_->scalars.size(); ++k)
        peaks_[shape_->states[k]] = std::max(peaks_[shape_->states[k]], std::abs(y[shape_->scalars[k]]));
    // Just before a fold the rates are so large that a guess can land on the other branch.
    const auto is_near = [&](std::size_t i, std::size_t state) {
        return std::abs(y[i] - last_[i]) <= peaks_[state] / 2;
    };
    if (!last_.empty() && detail::all_finite(guess_) &&
        !(found && continues(last_, guess_, y) &&
          std::ranges::equal(shape_->scalars, shape_->states, is_near))) {
        if (!follow(equations, t, guess_, forces))
            return false;
        // The direct solution's bits don't depend on what was solved before.
        if (!found || !continues(guess_, y, guess_))
            y = guess_;
        found = iterate(equations, t, y, forces);
    }
    if (!found)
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
