// Measures of a state against the tolerances, and the estimates that are made from them.
#pragma once

#include <stepwell/control/controller.hpp>

namespace stepwell::detail {

inline constexpr std::size_t no_index = static_cast<std::size_t>(-1);

template <class S>
bool all_finite(const S& state) {
    bool finite = true;
    detail::each([&](const auto& scalar) { finite &= is_finite(scalar); }, state);
    return finite;
}

template <class S>
std::size_t first_non_finite(const S& state) {
    std::size_t found = no_index;
    std::size_t i = 0;
    detail::each(
        [&](const auto& scalar) {
            found = found == no_index && !is_finite(scalar) ? i : found;
            ++i;
        },
        state);
    return found;
}

template <class S>
struct Tolerance {
    using Real = RealOf<S>;
    S atol;
    Real rtol;

    /// Calls `use(value / (atol + rtol max(|before|, |after|)))` for each scalar. The least normal number
    /// in the divisor lets a variable stay zero under atol = 0.
    template <class Use>
    void each_scaled(const S& values, const S& before, const S& after, const Use& use) const {
        const auto visit = [&](Real value, Real a, Real b, Real absolute) {
            const Real floor = larger(absolute, (std::numeric_limits<Real>::min)());
            use(value / (floor + rtol * larger(std::abs(a), std::abs(b))));
        };
        detail::each(visit, values, before, after, atol);
    }

    /// The sum of the squared scaled values, in order.
    [[nodiscard]] double squares(const S& values, const S& before, const S& after) const {
        Real sum = 0;
        each_scaled(values, before, after, [&](Real scaled) { sum += scaled * scaled; });
        return static_cast<double>(sum);
    }

    /// The largest scaled value, and which scalar has it.
    [[nodiscard]] std::pair<double, std::size_t> worst(const S& values, const S& y) const {
        std::pair<double, std::size_t> found{0, 0};
        std::size_t i = 0;
        each_scaled(values, y, y, [&](Real scaled) {
            const auto size = static_cast<double>(std::abs(scaled));
            if ((is_nan(size) || size > found.first) && !is_nan(found.first)) {
                found = {size, i};
            }
            ++i;
        });
        return found;
    }
};

/// out = base + factor * term
template <class S, std::floating_point Real>
void add_scaled(S& out, const S& base, Real factor, const S& term) {
    detail::each([factor]<class L>(L& o, L b, L k) { o = b + static_cast<L>(factor) * k; }, out, base, term);
}

/// Three states that an estimate may overwrite.
template <class S>
struct Spare {
    S& rates;
    S& moved;
    S& change;
};

/// change = f(t, y + factor * direction) - rates. `direction` may be `change`.
template <class System, class Time, class S>
void change_of_rates(System& system, Time t, const S& y, double factor, const S& direction, Spare<S> spare) {
    detail::add_scaled(spare.moved, y, factor, direction);
    system.rates(t, spare.moved, spare.change);
    detail::add_scaled(spare.change, spare.change, -1.0, spare.rates);
}

/// Recognises stiffness: steps held at the method's stability limit, with a long way still to go.
struct StiffnessCheck {
    static constexpr std::uint64_t interval = 64;
    static constexpr std::uint64_t evaluations = 5;
    double patience = 100'000; ///< a stiff run that needs no more steps than this may finish
    int strikes = 0;
    bool may_relax = false; ///< with an implicit method, it recognises steps that an explicit one could take

    /// Whether to call `confirms` before step number `steps`, of which `steps_left` more are foreseen.
    [[nodiscard]] bool due(const Table& table, std::uint64_t steps, double steps_left) const {
        return steps % interval == interval - 1 && (table.stability_limit > 0 || may_relax) &&
               steps_left > patience;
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
        const bool ill_suited = table.stability_limit > 0 ? reach > 0.7 * table.stability_limit : reach < 0.3;
        strikes = ill_suited ? strikes + 1 : 0;
        return strikes >= 3;
    }
};

} // namespace stepwell::detail
