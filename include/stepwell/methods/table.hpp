// A method's coefficients, and the two ways in which kernels read them.
#pragma once

#include <stepwell/methods/wide.hpp>
#include <stepwell/state/each.hpp>

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace stepwell::detail {

inline constexpr std::size_t most_stages = 18;
inline constexpr std::size_t most_dense_rows = 7;
using Row = std::array<Wide, most_stages>;
using Matrix = std::array<Row, most_stages>;

/// Each family has one kernel, whose comment gives the formulas that use the table. An `update` has
/// no coefficients here: see control/update_stepper.hpp.
enum class Family : unsigned char { runge_kutta, nystrom, splitting, one_leg, rosenbrock, update };

struct Table {
    Family family = Family::runge_kutta;
    int order = 0;
    int error_power = 0; ///< the error estimate falls as h^error_power; 0 if there is none
    std::size_t stages = 0;
    bool accepts_velocity = true;
    bool last_is_first = false; ///< the step ends with an evaluation that the next one can start from
    double stability_limit = 0; ///< the largest stable h * lambda on y' = -lambda y, to recognise stiffness
    Row c{};
    Matrix a{};
    Row b{};
    Row e{};
    Row e_low{};
    Matrix a_velocity{};
    Row b_velocity{};
    Row e_velocity{};
    Row kick{};
    Row drift{};
    Wide gamma = 0;
    Row d{};
    Matrix coupling{};
    std::size_t dense_stages = 0; ///< evaluations that only dense output needs
    std::size_t dense_rows = 0;   ///< terms of the dense polynomial; 0 if the method has none of its own
    std::array<Row, 4> dense{};
    bool symplectic = false; ///< of an update, for contacts; in other families the coefficients show it
    double shadow = 0;       ///< likewise: see contact::shadow_of
};

/// The weights of one sum in a kernel. Those of a matrix, and the one-term ones, take a stage number.
enum class Role : unsigned char {
    a,
    b,
    e,
    e_low,
    a_velocity,
    b_velocity,
    e_velocity,
    coupling,
    mean_velocity,
    dense,
    c,
    kick,
    drift,
    one,
};
inline constexpr std::size_t role_count = static_cast<std::size_t>(Role::one) + 1;

/// Row `i` of the dense polynomial. A Runge-Kutta one starts with the cubic Hermite interpolant.
constexpr Row dense_row(const Table& table, std::size_t i) {
    const std::size_t derived = table.family == Family::runge_kutta ? 3 : 1;
    if (i >= derived)
        return i < table.dense_rows ? table.dense[i - derived] : Row{};
    Row row = table.b;
    if (i > 0 && i < table.dense_rows) {
        for (Wide& weight : row)
            weight = weight * Wide(i == 1 ? -1 : 2);
        row[0] = row[0] + Wide(i == 1 ? 1 : -1);
        row[table.stages] = row[table.stages] + Wide(i == 1 ? 0 : -1);
    }
    return row;
}

constexpr Row dense_weights(const Table& table, Role role, std::size_t i) {
    switch (role) {
    case Role::a: return table.a[i];
    case Role::b: return table.b;
    case Role::e: return table.e;
    case Role::e_low: return table.e_low;
    case Role::a_velocity: return table.a_velocity[i];
    case Role::b_velocity: return table.b_velocity;
    case Role::e_velocity: return table.e_velocity;
    case Role::coupling: return table.coupling[i];
    case Role::dense: return dense_row(table, i);
    case Role::c: return {table.c[i]};
    case Role::kick: return {table.kick[i]};
    case Role::drift: return {table.drift[i]};
    case Role::one: return {1};
    case Role::mean_velocity: break;
    }
    Row row = table.a[i];
    for (Wide& weight : row)
        weight = weight == 0 ? weight : weight / table.c[i];
    return row;
}

/// The weights that aren't zero.
template <class Real>
struct Terms {
    std::size_t count = 0;
    std::array<std::size_t, most_stages> index{};
    std::array<Real, most_stages> weight{};
};

template <class Real>
constexpr Terms<Real> terms_of(const Table& table, Role role, std::size_t i) {
    const Row row = dense_weights(table, role, i);
    Terms<Real> terms;
    for (std::size_t j = 0; j < most_stages; ++j) {
        if (row[j] != 0) {
            terms.index[terms.count] = j;
            terms.weight[terms.count++] = static_cast<Real>(row[j]);
        }
    }
    return terms;
}

/// The fraction of the step at which stage `i` is evaluated. A splitting's clock moves with its drifts.
constexpr long double stage_fraction(const Table& table, std::size_t i) {
    if (table.family != Family::splitting)
        return table.c[i];
    if (table.last_is_first && i + 1 == table.stages)
        return 1;
    Wide fraction = 0;
    for (std::size_t j = 0; j < i; ++j)
        fraction = fraction + table.drift[j];
    return fraction;
}

/// How far, in steps, any stage lies outside its step.
constexpr long double stage_overhang(const Table& table) {
    long double most = 0;
    for (std::size_t i = 0; i < table.stages; ++i) {
        const long double fraction = stage_fraction(table, i);
        const long double outside = fraction < 0 ? -fraction : fraction - 1;
        most = outside > most ? outside : most;
    }
    return most;
}

/// Whether a step's first evaluation is at its starting point.
constexpr bool starts_at_start(const Table& table) {
    return table.family == Family::splitting ? table.kick[0] != 0 : table.c[0] == 0;
}

/// The stages that a kernel's loop runs: Nystrom's reusable last one comes after it.
constexpr std::size_t looped_stages(const Table& table) {
    return table.stages - (table.family == Family::nystrom && table.last_is_first ? 1 : 0);
}

/// Where the evaluation at the new point is kept, if `last_is_first`.
constexpr std::size_t last_slot(const Table& table) {
    if (table.family == Family::splitting)
        return 1;
    return table.stages - (table.family == Family::runge_kutta && table.last_is_first ? 0 : 1);
}

constexpr std::size_t slot_count(const Table& table) {
    return last_slot(table) + 1 + table.dense_stages;
}

template <std::size_t I>
using Index = std::integral_constant<std::size_t, I>;

/// Calls `body(i)` for i in [begin, end): unrolled if both are constants.
template <std::size_t Begin, std::size_t End, class Body>
STEPWELL_DETAIL_INLINE constexpr void repeat(Index<Begin> /*begin*/, Index<End> /*end*/, const Body& body) {
    [&]<std::size_t... I>(std::index_sequence<I...>) STEPWELL_DETAIL_INLINE {
        (body(Index<Begin + I>{}), ...);
    }(std::make_index_sequence<(End > Begin ? End - Begin : 0)>{});
}

template <class Body>
STEPWELL_DETAIL_INLINE constexpr void repeat(std::size_t begin, std::size_t end, const Body& body) {
    for (std::size_t i = begin; i < end; ++i)
        body(i);
}

template <const Table& Source, Role Which, std::size_t I>
struct ConstantTerms {
    static constexpr Terms<Wide> terms = terms_of<Wide>(Source, Which, I);
    static constexpr bool ends_step = Which == Role::b || Which == Role::b_velocity;
};

/// A table read at compile time: stages unroll and zero weights vanish. `RunTimeWeights` has the same
/// members.
template <const Table& Source>
struct Unrolled {
    static constexpr std::size_t slot_total = slot_count(Source);
    static constexpr std::size_t dense_slots = Source.dense_rows;
    static constexpr Family family = Source.family;
    static constexpr bool last_is_first = Source.last_is_first;
    static constexpr bool starts_at_start = detail::starts_at_start(Source);
    static constexpr bool has_low_estimate = Source.e_low[0] != 0;
    static constexpr Index<looped_stages(Source)> stages{};
    static constexpr Index<last_slot(Source)> last{};
    static constexpr Index<last_slot(Source) + 1> dense_begin{};
    static constexpr Index<slot_total> dense_end{};
    static constexpr Index<Source.dense_rows> dense_rows{};

    static constexpr const Table& source() { return Source; }
    static constexpr bool may_be(Family other) { return family == other; }

    template <Role Which, std::size_t I = 0>
    static constexpr ConstantTerms<Source, Which, I> row(Index<I> /*stage*/ = {}) {
        return {};
    }
    template <Role Which, std::size_t I>
    static constexpr bool has(Index<I> /*stage*/) {
        return ConstantTerms<Source, Which, I>::terms.count != 0;
    }
    template <std::size_t I>
    static constexpr auto fraction(Index<I> /*stage*/) {
        constexpr long double value = stage_fraction(Source, I);
        return value;
    }
};

/// A method: its table, and the one it uses when the force reads the velocity.
template <const Table& Plain, const Table& WithVelocity = Plain>
struct Method {
    static constexpr const Table& table = Plain;
    static constexpr const Table& velocity_table = WithVelocity;
    static constexpr bool implicit = Plain.family == Family::one_leg || Plain.family == Family::rosenbrock;
    static constexpr bool second_order_only =
        Plain.family == Family::nystrom || Plain.family == Family::splitting;

    template <class System>
    using Weights = std::conditional_t<System::reads_velocity, Unrolled<WithVelocity>, Unrolled<Plain>>;
};

template <class M>
inline constexpr bool is_method = false;
template <const Table& Plain, const Table& WithVelocity>
inline constexpr bool is_method<Method<Plain, WithVelocity>> = true;
template <class M>
concept AnyMethod = is_method<M>;

} // namespace stepwell::detail
