// Recognises stiffness: steps held at the method's stability limit, with a long way still to go.
#pragma once

#include <stepwell/control/tolerance.hpp>

namespace stepwell::detail {

struct StiffnessCheck {
    static constexpr std::uint64_t interval = 64;
    static constexpr std::uint64_t evaluations = 5;
    double patience = 100'000; ///< a stiff run that needs no more steps than this may finish
    int strikes = 0;
    /// With an implicit method, it recognises steps below this multiple of the fastest mode's time, which an
    /// explicit one could take more cheaply.
    double relax_below = 0;
    double unlisted_limit = 0;    ///< the `stability_limit` of an explicit method whose table has none
    bool eager = false;           ///< it looks often at the start and after a strike
    std::uint64_t not_before = 0; ///< a step's number

    [[nodiscard]] double limit_of(const Table& table) const {
        return table.stability_limit > 0 ? table.stability_limit : unlisted_limit;
    }

    /// Whether to call `confirms` before step number `steps`, of which `steps_left` more are foreseen.
    [[nodiscard]] bool due(const Table& table, std::uint64_t steps, double steps_left) const {
        const bool often = eager && (steps < interval / 2 || strikes > 0);
        return (often ? steps % 2 == 1 : steps % interval == interval - 1) && steps >= not_before &&
               (limit_of(table) > 0 || relax_below > 0) && steps_left > patience;
    }

    /// Estimates the Jacobian's spectral radius by power iteration from the last step's error estimate, which
    /// must be in `spare.change`. That is left holding the fastest mode. True on the third strike in a row.
    template <class System, class Time, class S>
    bool confirms(const Table& table, System& system, Time t, Time h, const S& y,
                  const Tolerance<S>& tolerance, Spare<S> spare) {
        using Real = RealOf<S>;
        const auto nudge = static_cast<double>(larger<Real>(1, Real(1e5) * epsilon<Real> / tolerance.rtol));
        system.rates(t, y, spare.rates);
        double size = tolerance.worst(spare.change, y).first;
        double earlier = 0;
        for (std::uint64_t i = 1; i < evaluations; ++i) {
            earlier = size;
            detail::change_of_rates(system, t, y, size > 0 ? nudge / size : 0, spare.change, spare);
            size = tolerance.worst(spare.change, y).first;
        }
        // The mean of two rounds, as an oscillation trades position for velocity in each.
        const double radius = std::sqrt(earlier * size) / nudge;
        const double reach = radius * static_cast<double>(std::abs(h));
        const bool ill_suited = limit_of(table) > 0 ? reach > 0.7 * limit_of(table) : reach < relax_below;
        strikes = ill_suited ? strikes + 1 : 0;
        return strikes >= 3;
    }
};

} // namespace stepwell::detail
