// The symplectic methods on a manifold: kicks as ever, and for each drift the manifold's.
#pragma once

#include <stepwell/methods/classic.hpp>
#include <stepwell/methods/splittings.hpp>

#include <cmath>
#include <concepts>

namespace stepwell::detail::constraint {

inline constexpr Table kick_drift_kick{.family = Family::splitting,
                                       .order = 2,
                                       .stages = 2,
                                       .last_is_first = true,
                                       .kick = {0.5, 0.5},
                                       .drift = {1}};

/// The method as kicks and drifts; null if it is no splitting.
constexpr const Table* splitting_of(const Table& table) {
    if (table.family == Family::nystrom)
        return table.stages == 2 ? &kick_drift_kick : nullptr;
    return table.family == Family::splitting ? &table : nullptr;
}

/// A manifold's drift is symmetric but only of second order. That is enough for a composition of Verlet
/// steps. Any other splitting gets each drift as such a composition, of its own order or more: this one.
constexpr const Table& drifts_of(const Table& table) {
    bool composed = true;
    for (std::size_t i = 1; i < table.stages; ++i) {
        const auto off = (2 * table.kick[i]) - table.drift[i - 1] - table.drift[i];
        composed = composed && off * off < 1e-20;
    }
    if (composed || table.order <= 2)
        return kick_drift_kick;
    return table.order <= 4 ? yoshida4_table : kahan_li8_table;
}

template <class M>
concept Splits = requires(M& motion, double t) {
    { motion.reads_velocity() } -> std::same_as<bool>;
    motion.evaluate(t);          // the force here
    motion.evaluate_ahead(t, t); // the same, with the velocity that a kick of this length would give
    motion.kick(t);
    { motion.drift(t, t) } -> std::same_as<bool>; // so long, to this time
};

/// One step. A force that reads the velocity gets that of the positions' time, to keep order 2.
template <Splits Motion>
bool split_step(const Table& table, Motion& motion, double t, double dt, double end, bool has_force) {
    const Table& parts = drifts_of(table);
    const auto time_at = [&](double fraction) {
        return fraction > 1 - 1e-12 && fraction < 1 + 1e-12 ? end : t + (fraction * dt);
    };
    double drifted = 0;
    double kicked = 0;
    bool has_any_force = has_force;
    for (std::size_t i = 0; i < table.stages; ++i) {
        if (const auto kick = static_cast<double>(table.kick[i]); kick != 0) {
            const bool ahead = motion.reads_velocity() && drifted != kicked;
            if (ahead ? !has_any_force : !has_force)
                motion.evaluate(time_at(drifted));
            if (ahead)
                motion.evaluate_ahead(time_at(drifted), (drifted - kicked) * dt);
            motion.kick(kick * dt);
            kicked += kick;
            has_any_force = true;
        }
        for (std::size_t j = 0; table.drift[i] != 0 && j + 1 < parts.stages; ++j) {
            const double part = static_cast<double>(table.drift[i]) * static_cast<double>(parts.drift[j]);
            drifted += part;
            if (!motion.drift(part * dt, time_at(drifted)))
                return false;
            has_force = false;
        }
    }
    return true;
}

} // namespace stepwell::detail::constraint
