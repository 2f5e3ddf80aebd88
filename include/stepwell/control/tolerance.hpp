// Measures of a state against the tolerances.
#pragma once

#include <stepwell/control/controller.hpp>
#include <stepwell/control/defaults.hpp>
#include <stepwell/control/scalars.hpp>

namespace stepwell::detail {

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
            if ((is_nan(size) || size > found.first) && !is_nan(found.first))
                found = {size, i};
            ++i;
        });
        return found;
    }
};

} // namespace stepwell::detail
