// Keeps a state [positions | velocities | others] on its constraints g(t, positions) = 0, and its
// orientations on the unit sphere. Hairer, Lubich & Wanner, Geometric Numerical Integration, IV.4 and VII.1.
#pragma once

#include <stepwell/constraint/coupling.hpp>
#include <stepwell/constraint/rotation.hpp>
#include <stepwell/state/finite.hpp>

#include <limits>
#include <memory>

namespace stepwell::detail::constraint {

/// Always in double: a caller who keeps floats rounds once a step.
using State = std::vector<double>;

/// A `Spin` among the others of a state.
struct Rotor {
    std::size_t turn = 0; ///< where its quaternion is
    std::size_t rate = 0; ///< and its angular velocity
    Vector3 inertia;

    [[nodiscard]] Spin read(const State& y) const { return Spin::read(&y[turn], &y[rate]); }
    void write(const Spin& spin, State& y) const { spin.write(&y[turn], &y[rate]); }
};

/// What stays the same throughout a run.
struct Mechanism {
    std::size_t positions = 0;
    double coarseness = 0;       ///< how far a redundant row may disagree with the others, in roundings
    std::vector<Rotor> rotors{}; ///< in the state's order
    Pattern pattern{};
    std::vector<double> weights{}; ///< 1 / mass, by entry
    Elimination plan{};
};

/// The constraints at one point. dg/dt = entries . velocities + rate.
struct Gradients {
    std::vector<double> residuals;
    std::vector<double> rates;
    std::vector<double> entries;
    std::vector<double> sizes; ///< of the terms that cancel in each residual; 0 if the positions show it
};

template <class S>
concept Linearises = requires(S& system, const State& y, Gradients& out) {
    system.linearise(0.0, y, out);
    system.linearise_row(std::size_t{}, 0.0, y, out); // its residual and entries
};

/// A member that returns false has left `y` unusable, and `culprit` names the row.
class Manifold {
public:
    Manifold() = default;
    explicit Manifold(std::shared_ptr<const Mechanism> shared)
        : mechanism_(std::move(shared)), coupling_(mechanism_->plan),
          here_{std::vector<double>(rows()), std::vector<double>(rows()), mechanism_->weights,
                std::vector<double>(rows())},
          along_(mechanism_->weights), multipliers_(rows()) {
        const auto [least, most] = std::minmax_element(along_.begin(), along_.end());
        uneven_ = !along_.empty() && *most > 1e3 * *least && *least > 0;
    }

    explicit operator bool() const { return mechanism_ != nullptr; }
    [[nodiscard]] const Mechanism& mechanism() const { return *mechanism_; }
    [[nodiscard]] std::size_t rows() const { return mechanism_->pattern.rows(); }
    [[nodiscard]] const Gradients& gradients() const { return here_; }
    /// From the last `cancel`.
    [[nodiscard]] std::span<const double> multipliers() const { return multipliers_; }
    [[nodiscard]] std::size_t culprit() const { return culprit_; }

    /// Takes the gradients at this point for what follows.
    template <Linearises System>
    bool look(System& system, double t, const State& y, Rank rank) {
        system.linearise(t, y, here_);
        return factor_here(rank);
    }

    /// Takes W G^T multipliers from velocities or accelerations, so that G vector + offsets = 0.
    void cancel(State& vector, std::span<const double> offsets) {
        const Pattern& pattern = mechanism_->pattern;
        for (std::size_t row = 0; row < rows(); ++row) {
            double sum = offsets.empty() ? 0 : offsets[row];
            for (std::size_t entry = pattern.starts[row]; entry < pattern.starts[row + 1]; ++entry)
                sum += here_.entries[entry] * vector[pattern.places[entry]];
            multipliers_[row] = sum;
        }
        coupling_.solve(mechanism_->plan, multipliers_);
        each_push([&](std::size_t slot, double push) { vector[slot] += push; });
    }
    void align_velocities(State& y) { cancel(y, here_.rates); }

    /// Moves `y` to the nearest point of the constraints.
    template <Linearises System>
    bool project(System& system, double t, State& y) {
        normalise(y);
        start_ = y;
        system.linearise(t, y, here_);
        weigh();
        if (!meet(system, t, y, [&] { each_push([&](std::size_t slot, double by) { move(y, slot, by); }); }))
            return false;
        align_velocities(y);
        return true;
    }

    /// Free motion from the point last looked at to the time `end`, after the impulse that makes it end on
    /// the constraints. With `align_velocities` this is RATTLE with no force.
    template <Linearises System>
    bool drift(System& system, double h, double end, State& y) {
        start_ = y;
        coast(h, y);
        system.linearise(end, y, here_);
        return meet(system, end, y, [&] {
            each_push([&, per_time = 1 / h](std::size_t slot, double by) { start_[slot] += by * per_time; });
            y = start_;
            coast(h, y);
        });
    }

    void coast(double h, State& y) const {
        const std::size_t positions = mechanism_->positions;
        for (std::size_t i = 0; i < positions; ++i)
            y[i] += h * y[positions + i];
        for (const Rotor& rotor : mechanism_->rotors)
            rotor.write(tumble(rotor.read(y), rotor.inertia, h), y);
    }

    void normalise(State& y) const {
        for (const Rotor& rotor : mechanism_->rotors)
            turn(rotor, y, {});
    }

    /// One Gauss-Seidel pass of XPBD with no compliance: each row in turn moves its own positions, and their
    /// velocities by that over `h`. Macklin et al., Small steps in physics simulation, SCA 2019.
    template <Linearises System>
    void relax(System& system, double t, double h, State& y) {
        const Pattern& pattern = mechanism_->pattern;
        const std::vector<double>& weights = mechanism_->weights;
        for (std::size_t row = 0; row < rows(); ++row) {
            system.linearise_row(row, t, y, here_);
            double mobility = 0;
            for (std::size_t entry = pattern.starts[row]; entry < pattern.starts[row + 1]; ++entry)
                mobility += weights[entry] * here_.entries[entry] * here_.entries[entry];
            const double multiplier = mobility > 0 ? -here_.residuals[row] / mobility : 0;
            for (std::size_t entry = pattern.starts[row]; entry < pattern.starts[row + 1]; ++entry) {
                const double by = weights[entry] * here_.entries[entry] * multiplier;
                move(y, pattern.places[entry], by);
                y[pattern.places[entry]] += by / h;
            }
        }
    }

    /// The size of the terms in a row's residual.
    [[nodiscard]] double scale(std::size_t row, const State& y, const State& other, double least) const {
        const Pattern& pattern = mechanism_->pattern;
        double sum = 0;
        for (std::size_t entry = pattern.starts[row]; entry < pattern.starts[row + 1]; ++entry) {
            const std::size_t i = pattern.places[entry] - mechanism_->positions;
            const double size = i < mechanism_->positions ? std::abs(y[i]) + std::abs(other[i]) + least : 1;
            sum += std::abs(here_.entries[entry]) * size;
        }
        return larger(sum, here_.sizes[row]);
    }

private:
    static constexpr double rounding = std::numeric_limits<double>::epsilon();
    /// In roundings: how far a row may stay off if Newton's method gains no more, or if it is redundant.
    static constexpr double slack = 16384;

    static void turn(const Rotor& rotor, State& y, Vector3 angle) {
        Spin spin = rotor.read(y);
        spin.q = normalised(spin.q * rotation(angle));
        rotor.write(spin, y);
    }

    /// Moves the position whose velocity is at `slot`.
    void move(State& y, std::size_t slot, double by) const {
        if (slot < 2 * mechanism_->positions) {
            y[slot - mechanism_->positions] += by;
            return;
        }
        const auto& rotors = mechanism_->rotors;
        const Rotor& rotor = *std::partition_point(rotors.begin(), rotors.end(),
                                                   [&](const Rotor& each) { return each.rate + 3 <= slot; });
        turn(rotor, y, along_axis(slot - rotor.rate, by));
    }

    /// Visits the terms of -W G^T multipliers.
    template <class Visit>
    void each_push(const Visit& visit) const {
        const Pattern& pattern = mechanism_->pattern;
        for (std::size_t row = 0; row < rows(); ++row)
            for (std::size_t entry = pattern.starts[row]; entry < pattern.starts[row + 1]; ++entry)
                visit(pattern.places[entry], -along_[entry] * multipliers_[row]);
    }

    void weigh() {
        for (std::size_t entry = 0; entry < along_.size(); ++entry)
            along_[entry] = mechanism_->weights[entry] * here_.entries[entry];
    }

    /// A row with no gradient at all is singular, not redundant.
    bool factor_here(Rank rank) {
        weigh();
        if (uneven_ && rank == Rank::find) // or a light body's rods would seem to repeat each other
            coupling_.factor(mechanism_->plan, here_.entries, here_.entries, rank);
        coupling_.factor(mechanism_->plan, here_.entries, along_, uneven_ ? Rank::keep : rank);
        const Indices& starts = mechanism_->pattern.starts;
        for (std::size_t row = 0; rank == Rank::find && row < rows(); ++row) {
            if (coupling_.is_redundant(row) && starts[row] != starts[row + 1] &&
                std::none_of(along_.begin() + starts[row], along_.begin() + starts[row + 1],
                             [](double entry) { return entry != 0 && detail::is_finite(entry); })) {
                culprit_ = row;
                return false;
            }
        }
        return true;
    }

    /// The worst residual in roundings, of the redundant rows or of the others.
    double worst_miss(const State& y, double least, bool redundant) {
        double worst = 0;
        for (std::size_t row = 0; row < rows(); ++row) {
            if (coupling_.is_redundant(row) != redundant || here_.residuals[row] == 0)
                continue;
            const double size = rounding * scale(row, y, start_, least);
            const bool finite = detail::is_finite(here_.residuals[row] + size) && size > 0;
            if (!finite || std::abs(here_.residuals[row]) > worst * size) {
                culprit_ = row;
                if (!finite)
                    return huge<double>;
                worst = std::abs(here_.residuals[row]) / size;
            }
        }
        return worst;
    }

    /// Newton's method for pushes along the gradients last weighed. `apply` makes those of `multipliers_`.
    template <class System, std::invocable Apply>
    bool meet(System& system, double t, State& y, const Apply& apply) {
        double least = 0; // for a coordinate that is held at zero
        for (std::size_t i = 0; i < mechanism_->positions; ++i)
            least = larger(least, 1e-6 * std::abs(y[i]));
        double before = huge<double>;
        for (int round = 0; round < 60; ++round) {
            const double miss = worst_miss(y, least, false);
            if (miss <= 1 || (miss >= before && miss <= slack))
                return worst_miss(y, least, true) <= slack + mechanism_->coarseness &&
                       factor_here(Rank::find);
            if (miss == huge<double>)
                break;
            if (round == 0 || miss * rounding > 1e-10) // after that the gradients hardly change
                coupling_.factor(mechanism_->plan, here_.entries, along_, Rank::keep);
            before = miss;
            multipliers_ = here_.residuals;
            coupling_.solve(mechanism_->plan, multipliers_);
            apply();
            system.linearise(t, y, here_);
        }
        return false;
    }

    std::shared_ptr<const Mechanism> mechanism_;
    Coupling coupling_;
    Gradients here_;
    std::vector<double> along_; ///< W G, by entry
    std::vector<double> multipliers_;
    State start_;
    std::size_t culprit_ = 0;
    bool uneven_ = false; ///< the masses differ widely, and none is pinned
};

} // namespace stepwell::detail::constraint
