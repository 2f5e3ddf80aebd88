// One step of each explicit family. `weights` is an `Unrolled` or a `RunTimeWeights` table, and `system` is
// described in state/system.hpp. If the table `starts_at_start`, k[0] already holds that evaluation and is
// left alone.
#pragma once

#include <stepwell/methods/table.hpp>
#include <stepwell/state/shape.hpp>

namespace stepwell::detail {

/// One step in time. `h` is `dt` rounded once to the state's scalar. Kernels use only `h` and `at`.
template <class Time, class Step>
struct Stride {
    Time t;
    Time dt;
    Time end;
    Step h;

    /// Exactly `end` at 1, so that the model is never evaluated beyond it.
    template <std::floating_point Fraction>
    [[nodiscard]] constexpr Time at(Fraction fraction) const {
        return fraction == 1 ? end : t + static_cast<typename LaneOf<Time>::type>(fraction) * dt;
    }
};

/// A state at a step boundary, with or without the rounding error that its sums still owe it.
template <class S>
struct PlainPoint {
    S y;
};
template <class S>
struct CarriedPoint {
    S y;
    S carry;
};

template <class Point>
concept Carries = requires(Point& point) { point.carry; };

template <class S, std::size_t Slots>
struct Scratch {
    S stage;
    std::array<S, Slots> k;
};

/// part(to) = part(from) + h * sum, compensated if the points carry.
template <class System, class Part, class To, class From, class Step, class Weights, class Term>
STEPWELL_DETAIL_INLINE constexpr void move_point(System& system, const Part& part, To& to, const From& from,
                                                 const Step& h, const Weights& row, const Term& term) {
    if constexpr (Carries<To>)
        system.add_compensated(part(to.y), part(to.carry), part(from.y), part(from.carry), h, row, term);
    else
        system.add(part(to.y), part(from.y), h, row, term);
}

inline constexpr auto whole = [](auto& y) -> auto& { return y; };

/// k[i] = f(t + c[i] h, y + h sum a[i][j] k[j]) for i in [begin, end).
template <class Weights, class System, class Tick, class Y, class Work, class Begin, class End>
STEPWELL_DETAIL_INLINE constexpr void runge_kutta_stages(const Weights& weights, System& system,
                                                         const Tick& tick, const Y& y, Work& work,
                                                         Begin begin, End end) {
    const auto k = [&](std::size_t j) -> auto& { return work.k[j]; };
    detail::repeat(begin, end, [&](auto i) STEPWELL_DETAIL_INLINE {
        system.add(work.stage, y, tick.h, weights.template row<Role::a>(i), k);
        system.rates(tick.at(weights.fraction(i)), work.stage, work.k[i]);
    });
}

/// y1 = y + h sum b[j] k[j].
template <class Weights, class System, class Tick, class From, class To, class Work>
STEPWELL_DETAIL_INLINE constexpr void runge_kutta_step(const Weights& weights, System& system,
                                                       const Tick& tick, const From& from, To& to,
                                                       Work& work) {
    detail::runge_kutta_stages(weights, system, tick, from.y, work, Index<1>{}, weights.stages);
    detail::move_point(system, whole, to, from, tick.h, weights.template row<Role::b>(),
                       [&](std::size_t j) -> auto& { return work.k[j]; });
}

/// k[i] = a(t + c[i] h, x + c[i] h v + h^2 sum a[i][j] k[j], v + h sum a_velocity[i][j] k[j]),
/// x1 = x + h v + h^2 sum b[j] k[j], v1 = v + h sum b_velocity[j] k[j].
/// Each position is a drift at a mean velocity, which keeps every sum in one form.
template <class Weights, class System, class Tick, class From, class To, class Work>
STEPWELL_DETAIL_INLINE constexpr void nystrom_step(const Weights& weights, System& system, const Tick& tick,
                                                   const From& from, To& to, Work& work) {
    const auto position = [&](auto& y) -> decltype(auto) { return system.position(y); };
    const auto kicked = [&](auto& y) -> decltype(auto) { return system.kicked(y); };
    const auto acceleration = [&](std::size_t j) -> decltype(auto) { return system.velocity(work.k[j]); };
    const auto kick = [&](std::size_t j) -> decltype(auto) { return system.kicked(work.k[j]); };
    const auto mean = [&](std::size_t /*j*/) -> decltype(auto) { return system.velocity(work.stage); };

    detail::repeat(Index<0>{}, weights.stages, [&](auto i) STEPWELL_DETAIL_INLINE {
        if (i == 0 && weights.starts_at_start)
            return;
        system.add(mean(0), system.velocity(from.y), tick.h, weights.template row<Role::mean_velocity>(i),
                   acceleration);
        system.add(position(work.stage), position(from.y), tick.h, weights.template row<Role::c>(i), mean);
        if (system.reads_velocity) {
            system.add(kicked(work.stage), kicked(from.y), tick.h, weights.template row<Role::a_velocity>(i),
                       kick);
        }
        system.force(tick.at(weights.fraction(i)), work.stage, work.k[i]);
    });
    system.add(mean(0), system.velocity(from.y), tick.h, weights.template row<Role::b>(), acceleration);
    detail::move_point(system, position, to, from, tick.h, weights.template row<Role::one>(), mean);
    if (weights.last_is_first)
        system.force(tick.at(1.0), to.y, work.k[weights.last]);
    detail::move_point(system, kicked, to, from, tick.h, weights.template row<Role::b_velocity>(), kick);
}

/// For each i in turn: v += kick[i] h a(t, x), then x += drift[i] h v and t += drift[i] h.
template <class Weights, class System, class Tick, class From, class To, class Work>
STEPWELL_DETAIL_INLINE constexpr void splitting_step(const Weights& weights, System& system, const Tick& tick,
                                                     const From& from, To& to, Work& work) {
    const auto position = [&](auto& y) -> decltype(auto) { return system.position(y); };
    const auto kicked = [&](auto& y) -> decltype(auto) { return system.kicked(y); };
    const auto velocity = [&](std::size_t /*j*/) -> decltype(auto) { return system.velocity(to.y); };

    const auto stage = [&](auto i, const auto& before) STEPWELL_DETAIL_INLINE {
        auto& k = work.k[i == 0 ? 0 : 1];
        if (i != 0)
            system.force(tick.at(weights.fraction(i)), to.y, k);
        const auto& kick = weights.template row<Role::kick>(i);
        const auto acceleration = [&](std::size_t /*j*/) -> decltype(auto) { return kicked(k); };
        if (weights.template has<Role::kick>(i)) {
            detail::move_point(system, kicked, to, before, tick.h, kick, acceleration);
        } else { // a first kick of zero only copies the velocity across, and its carry
            system.add(kicked(to.y), kicked(before.y), tick.h, kick, acceleration);
            if constexpr (Carries<To>)
                system.add(kicked(to.carry), kicked(before.carry), tick.h, kick, acceleration);
        }
        if (weights.template has<Role::drift>(i)) {
            detail::move_point(system, position, to, before, tick.h, weights.template row<Role::drift>(i),
                               velocity);
        }
    };
    stage(Index<0>{}, from);
    detail::repeat(Index<1>{}, weights.stages, [&](auto i) STEPWELL_DETAIL_INLINE { stage(i, to); });
}

/// The evaluation that a step starts from.
template <class Weights, class System, class Time, class Y, class K>
STEPWELL_DETAIL_INLINE constexpr void evaluate_start(const Weights& weights, System& system, const Time& t,
                                                     const Y& y, K& k) {
    if constexpr (Weights::may_be(Family::nystrom) || Weights::may_be(Family::splitting)) {
        if (weights.family != Family::runge_kutta) {
            system.force(t, y, k);
            return;
        }
    }
    system.rates(t, y, k);
}

template <class Weights, class System, class Tick, class From, class To, class Work>
STEPWELL_DETAIL_INLINE constexpr void explicit_step(const Weights& weights, System& system, const Tick& tick,
                                                    const From& from, To& to, Work& work) {
    if constexpr (Weights::may_be(Family::runge_kutta)) {
        if (weights.family == Family::runge_kutta)
            detail::runge_kutta_step(weights, system, tick, from, to, work);
    }
    if constexpr (Weights::may_be(Family::nystrom)) {
        if (weights.family == Family::nystrom)
            detail::nystrom_step(weights, system, tick, from, to, work);
    }
    if constexpr (Weights::may_be(Family::splitting)) {
        if (weights.family == Family::splitting)
            detail::splitting_step(weights, system, tick, from, to, work);
    }
}

/// `explicit_step` for a run of steps: a Runge-Kutta pair also evaluates the new point, for its error
/// estimate, its dense output and the next step.
template <class Weights, class System, class Tick, class From, class To, class Work>
STEPWELL_DETAIL_INLINE constexpr void chained_step(const Weights& weights, System& system, const Tick& tick,
                                                   const From& from, To& to, Work& work) {
    detail::explicit_step(weights, system, tick, from, to, work);
    if (weights.family == Family::runge_kutta && weights.last_is_first)
        system.rates(tick.at(1.0), to.y, work.k[weights.last]);
}

/// The new point less the embedded one, after `chained_step`. DOP853's second estimate goes to `work.stage`.
template <class Weights, class System, class Tick, class Work, class S>
STEPWELL_DETAIL_INLINE constexpr void estimate_error(const Weights& weights, System& system, const Tick& tick,
                                                     Work& work, S& error) {
    if constexpr (Weights::may_be(Family::nystrom)) {
        if (weights.family == Family::nystrom) {
            const auto acceleration = [&](std::size_t j) -> decltype(auto) {
                return system.velocity(work.k[j]);
            };
            system.sum(system.velocity(error), tick.h, weights.template row<Role::e>(), acceleration);
            system.sum(system.position(error), tick.h, weights.template row<Role::one>(),
                       [&](std::size_t /*j*/) -> decltype(auto) { return system.velocity(error); });
            system.sum(system.velocity(error), tick.h, weights.template row<Role::e_velocity>(),
                       acceleration);
            return;
        }
    }
    const auto k = [&](std::size_t j) -> auto& { return work.k[j]; };
    system.sum(error, tick.h, weights.template row<Role::e>(), k);
    if (weights.has_low_estimate)
        system.sum(work.stage, tick.h, weights.template row<Role::e_low>(), k);
}

/// The evaluations that `chained_step` makes.
constexpr std::size_t chained_evaluations(const Table& table) {
    const bool at_new_point = table.family == Family::runge_kutta && table.last_is_first;
    const bool given_first = table.family == Family::splitting || starts_at_start(table);
    return table.stages + (at_new_point ? 1 : 0) - (given_first ? 1 : 0);
}

} // namespace stepwell::detail
