// Small operations on all of a state's scalars.
#pragma once

#include <stepwell/control/grid.hpp>
#include <stepwell/state/finite.hpp>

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

} // namespace stepwell::detail
