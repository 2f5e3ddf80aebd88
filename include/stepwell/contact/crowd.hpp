// What `advance` keeps between ticks for a range of balls, and the tick itself.
#pragma once

#include <stepwell/contact/crowd/balls.hpp>
#include <stepwell/outcome.hpp>
#include <stepwell/step.hpp>

#include <concepts>
#include <ranges>

namespace stepwell {

/// The contacts of a range of balls, and room to work on them. Copy it with the positions and velocities, and
/// a replay has the same bits.
struct Crowd {
    /// Whether the ball at this place rests or slides on anything.
    [[nodiscard]] bool touching(std::size_t ball) const {
        return ball < detail_balls.size() && detail_balls.mover(ball).touching;
    }

    detail::contact::Balls detail_balls;
};

namespace detail::contact {

template <class R>
concept VectorRange = std::ranges::random_access_range<R> && std::ranges::sized_range<R> &&
                      Vector<std::ranges::range_value_t<R>> &&
                      std::same_as<std::ranges::range_reference_t<R>, std::ranges::range_value_t<R>&>;

/// One `BodyOptions` for every ball, or a function that gives them by a ball's place.
template <class B>
concept BallOptions =
    std::same_as<B, BodyOptions> || std::is_invocable_r_v<BodyOptions, const B&, std::size_t>;

template <BallOptions B>
BodyOptions options_of(const B& bodies, [[maybe_unused]] std::size_t ball) {
    if constexpr (std::same_as<B, BodyOptions>)
        return bodies;
    else
        return bodies(ball);
}

/// The caller's force on one ball.
template <Vector V, class F>
decltype(auto) force_on(F& function, [[maybe_unused]] std::size_t ball) {
    if constexpr (std::invocable<F&, double, const V&, const V&, std::size_t>)
        return [&function, ball](double t, const V& x, const V& v) { return function(t, x, v, ball); };
    else
        return (function);
}

/// Gives each ball that is awake its path without contacts. The outcome names one that is unusable.
template <AnyMethod M, Vector V, class F, class Positions, class Velocities, BallOptions B>
Outcome launch_balls(F& function, Positions positions, Velocities velocities, const B& bodies, Balls& balls,
                     Tick tick) {
    using W = std::array<double, width_of<V>>;
    for (std::size_t ball = 0; ball < balls.size(); ++ball) {
        const BodyOptions options = options_of(bodies, ball);
        if (!usable(options))
            return {.status = Status::bad_options, .t = tick.t, .index = ball};
        const auto at = static_cast<std::ptrdiff_t>(ball);
        Path start{converted<double>(refined<V>(positions[at], balls.body(ball).position)),
                   converted<double>(refined<V>(velocities[at], balls.body(ball).velocity)),
                   {}};
        auto&& force = force_on<V>(function, ball);
        if (balls.sleeps(ball, start, options,
                         [&] { return acceleration_at<V>(force, tick.t + tick.dt, start.position, {}); })) {
            continue;
        }
        balls.carry(ball, start);
        W x = as_vector<W>(start.position);
        W v = as_vector<W>(start.velocity);
        step(M{}, force_in<V, W>(force), x, v, tick);
        if (!detail::all_finite(x) || !detail::all_finite(v))
            return {.status = Status::non_finite, .t = tick.t, .index = ball};
        balls.set_ball(ball, start, {to_triple(x), to_triple(v)}, options);
    }
    return {};
}

template <Vector V, class F, class Positions, class Velocities>
void land_balls(F& function, Positions positions, Velocities velocities, Balls& balls, Tick tick) {
    for (std::size_t ball = 0; ball < balls.size(); ++ball) {
        auto&& force = force_on<V>(function, ball);
        balls.land(ball, [&](double part, Point x, Point v) {
            return acceleration_at<V>(force, tick.t + (part * tick.dt), x, v);
        });
    }
    balls.finish();
    for (std::size_t ball = 0; ball < balls.size(); ++ball) {
        const Body<double>& body = balls.body(ball);
        positions[static_cast<std::ptrdiff_t>(ball)] = as_vector<V>(body.position);
        velocities[static_cast<std::ptrdiff_t>(ball)] = as_vector<V>(body.velocity);
    }
}

template <Vector V>
Impact<V> impact_of(const Hit& hit, const Link& link, double start) {
    const bool between_balls = link.surface == none;
    return {.t = start + hit.time,
            .obstacle = between_balls ? link.other - 1 : link.source,
            .position = as_vector<V>(hit.position),
            .normal = as_vector<V>(hit.normal),
            .speed = static_cast<ScalarOf<V>>(hit.speed),
            .ball = link.body - 1,
            .between_balls = between_balls};
}

} // namespace detail::contact
} // namespace stepwell
