// The order of convergence of the caller's own update function, for a unit test.
#pragma once

#include <stepwell/step.hpp>

#include <cmath>
#include <limits>

namespace stepwell {
namespace detail {

/// The distance between two paths of one variable, as a share of the true path's size.
struct PathDistance {
    double distance = 0;
    double size = 0;

    template <State S>
    void add(const S& value, const S& truth) {
        detail::each(
            [this](auto a, auto b) {
                const auto gap = static_cast<double>(a - b);
                distance += gap * gap;
                size += static_cast<double>(b) * static_cast<double>(b);
            },
            value, truth);
    }
    [[nodiscard]] double share() const { return distance == 0 ? 0 : std::sqrt(distance / size); }
};

/// The relative error of `steps` calls of `update` over the whole path, against dop853 at half the step.
template <class Update, class F, std::floating_point Real, State... Parts>
double path_error(Update update, F& function, Real h, int steps, const Parts&... start) {
    std::tuple own{start...};
    std::tuple truth{start...};
    std::array<PathDistance, sizeof...(Parts)> distances{};
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
        for (int i = 0; i < steps; ++i) {
            const Real t = static_cast<Real>(i) * h;
            update(std::get<I>(own)..., t, h);
            stepwell::step(dop853, function, std::get<I>(truth)..., {t, h / 2});
            stepwell::step(dop853, function, std::get<I>(truth)..., {t + (h / 2), h / 2});
            (distances[I].add(std::get<I>(own), std::get<I>(truth)), ...);
        }
        return (distances[I].share() + ...);
    }(std::index_sequence_for<Parts...>{});
}

/// Halves the step until the order settles, or the error is lost in rounding or in the reference's own.
template <class Update, class F, State... Parts>
double observed_order(const Update& update, F& function, double duration, const Parts&... start) {
    using Real = RealOf<Bundle<Parts...>>;
    constexpr int most_steps = 1 << 14;
    constexpr auto rounding = static_cast<double>(std::numeric_limits<Real>::epsilon());
    const auto accurate = [&](Parts&... parts, Real t, Real h) {
        stepwell::step(dop853, function, parts..., {t, h});
    };
    double order = std::numeric_limits<double>::quiet_NaN();
    double coarser = 0; // the error at twice the step, if that could be measured
    bool exact = true;
    for (int steps = 2; steps <= most_steps; steps *= 2) {
        const auto h = static_cast<Real>(duration / steps);
        const double error = detail::path_error(update, function, h, steps, start...);
        const double doubt = detail::path_error(accurate, function, h, steps, start...);
        const bool measured = error > (10 * doubt) + (4 * rounding * std::sqrt(steps));
        const bool resolved = doubt < 1e-3;
        exact = exact && (resolved ? !measured && error < 1 : steps < most_steps);
        if (coarser > 0 && !(measured && resolved))
            break;
        const double before = std::exchange(order, coarser > 0 ? std::log2(coarser / error) : order);
        if (steps >= 256 && resolved && (exact || std::abs(order - before) < 0.005))
            break;
        if (steps == most_steps && !(std::abs(order - before) < 0.1)) // still on the move
            order = std::numeric_limits<double>::quiet_NaN();
        coarser = measured && resolved ? error : 0;
    }
    return exact ? std::numeric_limits<double>::infinity() : order;
}

} // namespace detail

// The error is measured against an accurate solution from t = 0 to `duration`, so an update that solves some
// other equation has order 0. An update that is exact to rounding has order infinity. NaN means that no order
// could be measured. Each run takes a fresh copy of `update`, which may keep values from step to step.

/// Of `update(x, v, t, h)` on x'' = acceleration(t, x) or acceleration(t, x, v).
template <std::copy_constructible Update, class F, detail::State X>
    requires std::invocable<Update&, X&, X&, detail::RealOf<X>, detail::RealOf<X>>
double measure_order(Update update, F acceleration, const X& x, const X& v, double duration) {
    return detail::observed_order(update, acceleration, duration, x, v);
}

/// Of `update(y, t, h)` on y' = rates(t, y).
template <std::copy_constructible Update, class F, detail::State Y>
    requires std::invocable<Update&, Y&, detail::RealOf<Y>, detail::RealOf<Y>>
double measure_order(Update update, F rates, const Y& y, double duration) {
    return detail::observed_order(update, rates, duration, y);
}

} // namespace stepwell
