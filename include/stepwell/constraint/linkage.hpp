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

template <contact::Vector V, class F>
struct Particles : RodLengths<contact::width_of<V>> {
    static constexpr std::size_t width = contact::width_of<V>;
    static constexpr bool reads_velocity =
        SystemOf<decltype(contact::force_on<V>(std::declval<F&>(), 0))&, V, V>::reads_velocity;
    F& function;

    [[nodiscard]] static bool kicks_read_velocity() { return reads_velocity; }
    void kicks(double t, const State& y, State& out) const {
        const std::size_t count = this->weights.size();
        for (std::size_t i = 0; i < count; ++i) {
            auto&& force = contact::force_on<V>(function, i);
            put(out, count + i,
                this->weights[i] > 0 ? contact::acceleration_at<V>(force, t, get(y, i), get(y, count + i))
                                     : Vector3{});
        }
    }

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

    /// Plans the solves, once. The outcome names a rod or particle that is unusable.
    Outcome prepare(std::size_t width, bool solves) {
        const std::size_t positions = width * weights.size();
        const bool planned = manifold && (!solves || manifold.mechanism().plan.rows.size() == rods.size());
        if (planned && y.size() == 2 * positions)
            return {};
        for (std::size_t i = 0; i < weights.size(); ++i)
            if (!(weights[i] >= 0) || !detail::is_finite(weights[i]))
                return {.status = Status::bad_options, .index = i};
        Mechanism mechanism{.positions = positions};
        for (const Rod& rod : rods) {
            if (larger(rod.a, rod.b) >= weights.size() || rod.a == rod.b || !(rod.length > 0) ||
                !detail::is_finite(rod.length) || weights[rod.a] + weights[rod.b] == 0) {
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
