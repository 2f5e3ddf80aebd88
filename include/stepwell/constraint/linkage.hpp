// Particles and the rods between them, as a system on a manifold.
#pragma once

#include <stepwell/constraint/motion.hpp>
#include <stepwell/contact/crowd.hpp>

namespace stepwell {

/// Keeps the particles at the places `a` and `b` this far apart.
struct Rod {
    std::size_t a = 0;
    std::size_t b = 0;
    double length = 0;
};

namespace detail::constraint {

/// The rods' lengths less what they should be. The state has `Width` scalars for each particle.
template <std::size_t Width>
struct RodLengths {
    std::span<const Rod> rods;
    std::span<const double> weights; ///< by particle; 0 if it is pinned
    std::span<const std::uint32_t> starts;

    void linearise_row(std::size_t row, double /*t*/, const State& y, Gradients& out) const {
        const Rod& rod = rods[row];
        std::array<double, Width> apart{};
        double square = 0;
        for (std::size_t axis = 0; axis < Width; ++axis) {
            apart[axis] = y[(Width * rod.a) + axis] - y[(Width * rod.b) + axis];
            square += apart[axis] * apart[axis];
        }
        const double length = std::sqrt(square);
        const double inverse = length > 0 ? 1 / length : 0;
        out.residuals[row] = length - rod.length;
        double* const entries = &out.entries[starts[row]];
        for (std::size_t axis = 0; axis < Width; ++axis) {
            entries[axis] = apart[axis] * inverse;
            entries[Width + axis] = -entries[axis];
        }
    }
    void linearise(double t, const State& y, Gradients& out) const {
        for (std::size_t row = 0; row < rods.size(); ++row)
            linearise_row(row, t, y, out);
    }
};

template <class F, class V>
concept ForceOnOne = std::invocable<F&, double, const V&> || std::invocable<F&, double, const V&, const V&> ||
                     std::invocable<F&, double, const V&, const V&, std::size_t>;

/// The caller's particles. Their state is [positions | velocities].
template <class F, contact::VectorRange Positions, contact::VectorRange Velocities,
          contact::Vector V = std::ranges::range_value_t<Positions>>
struct Particles : RodLengths<contact::width_of<V>> {
    static constexpr std::size_t width = contact::width_of<V>;
    /// The force is of all the particles, and reads each stage in the caller's ranges.
    static constexpr bool all_at_once = !ForceOnOne<F, V>;

    F& function;
    Positions& positions;
    Velocities& velocities;

    [[nodiscard]] static constexpr bool kicks_read_velocity() {
        if constexpr (all_at_once)
            return !std::invocable<F&, double, const Positions&>;
        else
            return SystemOf<decltype(contact::force_on<V>(std::declval<F&>(), 0))&, V, V>::reads_velocity;
    }
    void kicks(double t, const State& y, State& out) const {
        const std::size_t count = this->weights.size();
        const auto fill = [&](const auto& acceleration_of) {
            for (std::size_t i = 0; i < count; ++i)
                put(out, count + i, this->weights[i] > 0 ? acceleration_of(i) : Vector3{});
        };
        if constexpr (all_at_once) {
            store(y);
            const auto& all = all_accelerations(t);
            if (std::ranges::size(all) == count)
                fill([&](std::size_t i) {
                    return widened(std::ranges::begin(all)[static_cast<std::ptrdiff_t>(i)]);
                });
            else
                std::fill(out.begin(), out.end(), std::numeric_limits<double>::quiet_NaN());
        } else {
            fill([&](std::size_t i) {
                auto&& force = contact::force_on<V>(function, i);
                return contact::acceleration_at<V>(force, t, get(y, i), get(y, count + i));
            });
        }
    }

    void load(State& y) const {
        each_vector([&](std::size_t place, const V& vector) { put(y, place, widened(vector)); });
    }
    void store(const State& y) const {
        each_vector([&](std::size_t place, V& vector) { vector = contact::as_vector<V>(get(y, place)); });
    }

private:
    [[nodiscard]] decltype(auto) all_accelerations(double t) const {
        if constexpr (kicks_read_velocity())
            return function(t, std::as_const(positions), std::as_const(velocities));
        else
            return function(t, std::as_const(positions));
    }
    template <class Visit>
    void each_vector(const Visit& visit) const {
        const auto count = std::ssize(this->weights);
        for (std::ptrdiff_t i = 0; i < count; ++i) {
            visit(static_cast<std::size_t>(i), std::ranges::begin(positions)[i]);
            visit(static_cast<std::size_t>(count + i), std::ranges::begin(velocities)[i]);
        }
    }
    static Vector3 widened(const V& vector) { return contact::converted<double>(contact::to_triple(vector)); }
    static Vector3 get(const State& y, std::size_t place) {
        std::array<double, 3> parts{};
        std::copy_n(&y[width * place], width, parts.begin());
        return {parts[0], parts[1], parts[2]};
    }
    static void put(State& y, std::size_t place, Vector3 vector) {
        std::copy_n(std::array{vector.x, vector.y, vector.z}.begin(), width, &y[width * place]);
    }
};

/// What `Rods` holds.
struct Linkage {
    std::vector<Rod> rods;
    std::vector<double> weights;
    Manifold manifold{};
    Forces forces{};
    State y{};
    State start{}; ///< to go back to, if the force reads the caller's ranges

    /// Plans the solves, once. The outcome names a rod or particle that is unusable. Lengths may be
    /// as far off as the particles' `rounding` makes them.
    Outcome prepare(std::size_t width, double rounding, bool solves) {
        const std::size_t positions = width * weights.size();
        const bool planned = manifold && (!solves || manifold.mechanism().plan.rows.size() == rods.size());
        if (planned && y.size() == 2 * positions)
            return {};
        for (std::size_t i = 0; i < weights.size(); ++i)
            if (!(weights[i] >= 0) || !detail::is_finite(weights[i]))
                return {.status = Status::bad_options, .index = i};
        Mechanism mechanism;
        mechanism.positions = positions;
        mechanism.coarseness = 16 * rounding / std::numeric_limits<double>::epsilon();
        for (const Rod& rod : rods) {
            if (larger(rod.a, rod.b) >= weights.size() || rod.a == rod.b || !detail::is_finite(rod.length) ||
                rod.length < 0 || (solves && rod.length == 0) || weights[rod.a] + weights[rod.b] == 0) {
                return {.status = Status::bad_options, .index = mechanism.pattern.rows()};
            }
            for (std::size_t i = 0; i < 2 * width; ++i) {
                const std::size_t particle = i < width ? rod.a : rod.b;
                mechanism.pattern.places.push_back(
                    static_cast<std::uint32_t>(positions + (width * particle) + (i % width)));
                mechanism.weights.push_back(weights[particle]);
            }
            mechanism.pattern.end_row();
        }
        if (solves && !mechanism.plan.plan(mechanism.pattern))
            return {.status = Status::bad_options, .index = rods.size()};
        manifold = Manifold(std::make_shared<const Mechanism>(std::move(mechanism)));
        y.resize(2 * positions);
        return {};
    }
};

} // namespace detail::constraint
} // namespace stepwell
