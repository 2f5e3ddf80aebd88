// The gap of a contact whose bodies are apart, from a state alone.
#pragma once

#include <stepwell/contact/stop_context.hpp>

#include <array>

namespace stepwell::engine {

/// `state(i)` is scalar i of [positions | velocities].
template <std::floating_point T>
class Gap {
public:
    /// Where a body's scalars are. The ground has a width of 0.
    struct Place {
        std::size_t position = 0;
        std::size_t velocity = 0;
        std::size_t width = 0;
    };

    Gap(const detail::contact::Pair<T>& pair, Place body, Place other)
        : pair_(pair), body_(body), other_(other) {
        pair_.body = 1;
        pair_.other = 0;
    }

    /// Of the pair's first guard. The others are constant.
    [[nodiscard]] T value(const auto& state) const {
        return sweep_value(pair_.surface, offset(state), pair_.hold.side, pair_.hold.feature, T{0});
    }
    T noise(const auto& state) { return world(state).gap_noise(pair_); }

    /// Whether the gap is so far beyond rounding that a stop at time `t` leaves the pair as it is.
    [[gnu::flatten]] bool is_clear(const auto& state, double t, double step) {
        bodies_[1].velocity = triple(state, body_.velocity, body_.width);
        bodies_[0].velocity = triple(state, other_.velocity, other_.width);
        const T rounding = noise_of(world(state), pair_, {.t = t, .step = step}, 0).gap;
        return frame_at(pair_.surface, offset(state), pair_.hold.side, pair_.hold.feature).gap >
               256 * rounding;
    }

private:
    using Triple = detail::contact::Triple<T>;

    static Triple triple(const auto& state, std::size_t first, std::size_t width) {
        return {width > 0 ? state(first) : 0, width > 1 ? state(first + 1) : 0,
                width > 2 ? state(first + 2) : 0};
    }
    static Triple position(const auto& state, Place place) {
        return triple(state, place.position, place.width);
    }

    [[nodiscard]] Triple offset(const auto& state) const {
        return (position(state, body_) - position(state, other_)) - pair_.surface.origin;
    }

    detail::contact::World<T> world(const auto& state) {
        bodies_[1].position = position(state, body_);
        bodies_[0].position = position(state, other_);
        return {.bodies = bodies_};
    }

    detail::contact::Pair<T> pair_;
    Place body_;
    Place other_;
    std::array<detail::contact::Body<T>, 2> bodies_{};
};

} // namespace stepwell::engine
