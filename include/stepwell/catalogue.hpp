// Every method with its claims. Name look-up, the command, the docs and the tests all read this one list.
#pragma once

#include <stepwell/methods/all.hpp>

#include <string_view>
#include <tuple>

namespace stepwell {

struct MethodInfo {
    std::string_view name{};
    std::string_view aliases{}; ///< separated by spaces
    std::string_view about{};
    int order = 0;
    int embedded_order = 0; ///< of the error estimate's embedded step; 0 without one
    int dense_order = 0;    ///< of the values between steps
    /// For each step of `integrate`, Jacobians aside; 0 if it depends on an iteration.
    int evaluations = 0;
    int evaluations_alone = 0;         ///< for each call of `step`, which reuses nothing
    int evaluations_with_velocity = 0; ///< in `integrate`, if the force reads the velocity; 0 if it can't
    bool symplectic = false;           ///< when the force doesn't read the velocity
    bool reversible = false;           ///< likewise
    bool accepts_velocity = true;
    bool second_order_only = false;
    bool implicit = false;
    const detail::Table* detail_table = nullptr;
    const detail::Table* detail_velocity_table = nullptr;
    const void* detail_owner = nullptr; ///< of the names and tables, if the method was made at run time

    [[nodiscard]] constexpr bool error_controlled() const { return embedded_order != 0; }
};

namespace detail {

template <AnyMethod M>
struct Entry {
    M method;
    MethodInfo info;
};

/// Fills in what the table says, and the counts that equal `evaluations`.
template <AnyMethod M>
constexpr Entry<M> entry(M method, MethodInfo info) {
    info.order = M::table.order;
    info.accepts_velocity = M::velocity_table.accepts_velocity;
    info.second_order_only = M::second_order_only;
    info.implicit = M::implicit;
    info.detail_table = &M::table;
    info.detail_velocity_table = &M::velocity_table;
    if (info.dense_order == 0)
        info.dense_order = info.order;
    if (info.evaluations_alone == 0)
        info.evaluations_alone = info.evaluations;
    if (info.evaluations_with_velocity == 0 && info.accepts_velocity)
        info.evaluations_with_velocity = info.evaluations;
    return {method, info};
}

// clang-format off
inline constexpr std::tuple entries{
    entry(euler, {.name = "euler", .aliases = "forward-euler explicit-euler",
        .about = "The simplest method; an oscillator gains energy at any step", .evaluations = 1}),
    entry(semi_implicit_euler, {.name = "semi-implicit-euler", .aliases = "symplectic-euler euler-cromer",
        .about = "Velocity first, then position: the usual choice in games", .evaluations = 1,
        .symplectic = true}),
    entry(verlet, {.name = "verlet", .aliases = "velocity-verlet stormer-verlet",
        .about = "Velocity form; exact under a constant force", .evaluations = 1, .evaluations_alone = 2,
        .evaluations_with_velocity = 2, .symplectic = true, .reversible = true}),
    entry(leapfrog, {.name = "leapfrog", .aliases = "position-verlet",
        .about = "Drift, kick, drift; one evaluation even in a loop of step", .evaluations = 1,
        .evaluations_with_velocity = 2, .symplectic = true, .reversible = true}),
    entry(midpoint, {.name = "midpoint", .aliases = "explicit-midpoint",
        .about = "Uses the slope halfway through the step", .evaluations = 2}),
    entry(heun, {.name = "heun", .aliases = "improved-euler explicit-trapezoid",
        .about = "Averages the slopes at both ends", .evaluations = 2}),
    entry(rk4, {.name = "rk4", .aliases = "runge-kutta-4 runge-kutta4",
        .about = "The classic Runge-Kutta method", .evaluations = 4}),
    entry(yoshida4, {.name = "yoshida4", .aliases = "forest-ruth",
        .about = "Three Verlet steps, the middle one backward", .evaluations = 3, .evaluations_alone = 4,
        .symplectic = true, .reversible = true}),
    entry(pefrl, {.name = "pefrl", .about = "An optimised splitting, far more accurate than yoshida4",
        .evaluations = 4, .symplectic = true, .reversible = true}),
    entry(blanes_moan4, {.name = "blanes-moan4", .about = "A splitting with a very small error constant",
        .evaluations = 6, .evaluations_alone = 7, .symplectic = true, .reversible = true}),
    entry(blanes_moan6, {.name = "blanes-moan6", .about = "For long, accurate orbits",
        .evaluations = 11, .evaluations_alone = 12, .symplectic = true, .reversible = true}),
    entry(kahan_li8, {.name = "kahan-li8", .about = "For long orbits near rounding error",
        .evaluations = 17, .evaluations_alone = 18, .symplectic = true, .reversible = true}),
    entry(bs3, {.name = "bs3", .aliases = "rk23 ode23 bogacki-shampine", .about = "For loose tolerances",
        .embedded_order = 2, .dense_order = 3, .evaluations = 3}),
    entry(dopri5, {.name = "dopri5", .aliases = "rk45 ode45 dp5 dormand-prince",
        .about = "The usual general-purpose pair", .embedded_order = 4, .dense_order = 4, .evaluations = 6}),
    entry(tsit5, {.name = "tsit5", .aliases = "tsitouras5", .about = "Like dopri5, with a smaller error",
        .embedded_order = 4, .dense_order = 4, .evaluations = 6}),
    entry(dop853, {.name = "dop853", .aliases = "dopri853", .about = "For tight tolerances",
        .embedded_order = 5, .dense_order = 7, .evaluations = 12}),
    entry(rkn6, {.name = "rkn6", .aliases = "dprkn6", .about = "A Nystrom pair for moderate tolerances",
        .embedded_order = 4, .evaluations = 5, .evaluations_alone = 6}),
    entry(rkn12, {.name = "rkn12", .aliases = "dprkn12", .about = "A Nystrom pair for the tightest tolerances",
        .embedded_order = 10, .evaluations = 17}),
    entry(backward_euler, {.name = "backward-euler", .aliases = "implicit-euler",
        .about = "Stable at any step, and damps everything"}),
    entry(implicit_midpoint, {.name = "implicit-midpoint",
        .about = "Stable at any step, and keeps quadratic invariants", .symplectic = true, .reversible = true}),
    entry(rodas5p, {.name = "rodas5p", .about = "A Rosenbrock method for stiff systems",
        .embedded_order = 4, .dense_order = 4, .evaluations = 8}),
};
// clang-format on

/// Whether `typed` spells `name`, in any letter case and with `_` for `-`.
constexpr bool spells(std::string_view typed, std::string_view name) {
    bool same = typed.size() == name.size();
    for (std::size_t i = 0; same && i < typed.size(); ++i) {
        const int lower = typed[i] >= 'A' && typed[i] <= 'Z' ? typed[i] - 'A' + 'a' : typed[i];
        same = (lower == '_' ? '-' : lower) == name[i];
    }
    return same;
}

} // namespace detail

inline constexpr auto catalogue =
    std::apply([](const auto&... entry) { return std::array{entry.info...}; }, detail::entries);

/// The method with this name or alias, in any letter case and with `_` for `-`; null if there is none.
constexpr const MethodInfo* find_method(std::string_view name) {
    for (const MethodInfo& info : catalogue) {
        if (detail::spells(name, info.name))
            return &info;
        for (std::string_view rest = info.aliases; !rest.empty();) {
            const std::string_view alias = rest.substr(0, rest.find(' '));
            if (detail::spells(name, alias))
                return &info;
            rest.remove_prefix(alias.size() < rest.size() ? alias.size() + 1 : alias.size());
        }
    }
    return nullptr;
}

/// The method's entry, as a constant: `if constexpr (info_of(M{}).implicit)`.
template <detail::AnyMethod M>
constexpr const MethodInfo& info_of(M /*method*/) {
    return *find_method(std::get<detail::Entry<M>>(detail::entries).info.name);
}

/// Calls `visit(method, info)` for each method, in the catalogue's order.
template <class Visit>
constexpr void for_each_method(Visit&& visit) {
    std::size_t i = 0;
    std::apply([&](const auto&... entry) { (visit(entry.method, catalogue[i++]), ...); }, detail::entries);
}

} // namespace stepwell
