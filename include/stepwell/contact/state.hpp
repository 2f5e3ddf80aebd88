// What `advance` keeps between ticks, and what it reports.
#pragma once

#include <stepwell/contact/obstacle.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace stepwell {

namespace detail::contact {

/// How many obstacles are followed at once: the nearest ones.
inline constexpr std::size_t capacity = 16;

/// It has no padding, so equal states have equal bytes.
struct Remembered {
    std::uint32_t obstacle = 0;
    Mode mode = Mode::apart;
    Feature feature = Feature::face;
    std::int8_t side = 0;
    bool moving = false; ///< the obstacle was

    friend bool operator==(const Remembered&, const Remembered&) = default;
    [[nodiscard]] bool touching() const { return mode == Mode::sliding || mode == Mode::stuck; }
};

/// The bits of a `Triple<double>`.
using Digits = std::array<std::uint64_t, 3>;

} // namespace detail::contact

/// One body's contacts. Save and restore it with the position and velocity, and a replay has the same bits.
struct ContactState {
    /// Whether the body rests or slides on anything, or on the obstacle at this place in the list.
    [[nodiscard]] bool touching() const {
        bool any = false;
        for (const auto& entry : detail_entries)
            any = any || entry.touching();
        return any;
    }
    [[nodiscard]] bool touching(std::size_t obstacle) const {
        bool any = false;
        for (const auto& entry : detail_entries)
            any = any || (entry.obstacle == obstacle && entry.touching());
        return any;
    }

    friend bool operator==(const ContactState&, const ContactState&) = default;

    std::array<detail::contact::Remembered, detail::contact::capacity> detail_entries{};
    detail::contact::Digits detail_position{};
    detail::contact::Digits detail_velocity{};
    std::uint64_t detail_rest = 0; ///< see `rest_fingerprint`
};

template <detail::contact::Vector V>
struct Impact {
    double t = 0;
    std::size_t obstacle = 0;      ///< its place in the list
    V position{};                  ///< of the body's centre
    V normal{};                    ///< of unit length, out of the obstacle
    detail::ScalarOf<V> speed = 0; ///< of the approach, along the normal
    std::size_t ball = 0;          ///< in a crowd, the body's place
    bool between_balls = false;    ///< in a crowd: `obstacle` is the place of another ball
};

} // namespace stepwell
