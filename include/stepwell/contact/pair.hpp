// The records that contacts work on: bodies, and pairs of a body with an obstacle or with another body.
#pragma once

#include <stepwell/contact/geometry.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace stepwell::detail::contact {

/// Body 0 never moves. It stands for every fixed obstacle. One that moves has a body of no `weight`, whose
/// position is added to its own.
inline constexpr std::uint32_t ground = 0;

template <class S>
struct Body {
    Triple<S> position;
    Triple<S> velocity;
    Triple<S> acceleration; ///< from every force but the contacts'
    S weight = 0;           ///< 1 / mass
    S radius = 0;

    Triple<S> result{};         ///< what the solver works on
    Triple<S> saved{};          ///< the velocity before an instant's impacts
    S load = 0;                 ///< the largest term in `result`, which sets its rounding error
    std::uint32_t contacts = 0; ///< how many rows of the last solve it was in
};

/// Constraints between the bodies, through which a push on one moves the others.
template <class S>
class Ties {
public:
    /// Makes the changes to `member` since it was last noted obey the constraints, if `spreads`; then notes
    /// it.
    virtual void note(std::span<Body<S>> bodies, Triple<S> Body<S>::* member, bool spreads) = 0;

protected:
    ~Ties() = default;
};

/// Null for a pair whose bodies are free.
template <class S, class P>
Ties<S>* ties_of([[maybe_unused]] const P& pair) {
    if constexpr (requires { pair.ties; })
        return pair.ties;
    return nullptr;
}

/// A contact's force, impulse or displacement, as the change that it makes to the relative motion.
template <class S>
struct Push {
    S normal = 0;
    Triple<S> tangent;

    friend Push operator+(Push a, Push b) { return {a.normal + b.normal, a.tangent + b.tangent}; }
    friend Push operator*(S k, Push a) { return {k * a.normal, k * a.tangent}; }
};

template <class To, class From>
Push<To> converted(const Push<From>& push) {
    return {static_cast<To>(push.normal), converted<To>(push.tangent)};
}

/// The law along the surface: no friction, Coulomb's against a known slip, static friction up to its limit,
/// or no slip at any price.
enum class Grip : std::uint8_t { none, sliding, limited, unlimited };

/// A pair's entry in a solve. Along the normal: relative result + bias >= 0, or = 0 if it may pull.
template <class S>
struct Row {
    S bias = 0;
    bool may_pull = false;
    Grip grip = Grip::none;
    Triple<S> direction{}; ///< of the slip
    S tolerance = 0;
    Push<S> push{};
    Push<S> change{};
    Push<S> trend{};
};

/// A pair's entry in an instant's impacts.
template <class S>
struct Blow {
    S least_approach = 0; ///< any slower is no impact
    S least_rebound = 0;  ///< any slower is dropped
    S speed = 0;          ///< the quickest approach; 0 if there was no impact
    S impulse = 0;        ///< the normal one, as a change of relative speed
    S restitution = 0;    ///< of its latest impact
};

/// How two bodies divide a push between them.
template <class S>
struct Shares {
    S body = 1; ///< m' / (m + m')
    S other = 0;
    S mass = 1; ///< the reduced mass
};

/// From each body's 1 / mass.
template <class S>
Shares<S> shares_of(double weight, double other_weight) {
    const double mass = 1 / (weight + other_weight);
    return {other_weight == 0 ? 1 : static_cast<S>(weight * mass), static_cast<S>(other_weight * mass),
            static_cast<S>(mass)};
}

enum class Mode : std::uint8_t {
    apart,
    passing, ///< it met the obstacle while the contact was off, and isn't clear of it yet
    sliding,
    stuck
};

/// What a pair keeps from one instant to the next. Forces within a step depend on nothing else.
template <class S>
struct Hold {
    Mode mode = Mode::apart;
    Feature feature = Feature::face;
    bool shared = false;  ///< one of its bodies has another lasting contact
    bool steered = false; ///< friction follows the velocity within the step, not just `direction`
    S side = 0;           ///< of a sheet or wall: 1, -1, or 0 before it is known
    Triple<S> direction;  ///< of the slip

    friend bool operator==(const Hold&, const Hold&) = default;
    [[nodiscard]] bool touching() const { return mode == Mode::sliding || mode == Mode::stuck; }
};

/// Sizes below which a pair's distances and speeds are rounding error.
template <class S>
struct Noise {
    S gap = 0;
    S speed = 0;
    S edge = 0;  ///< of the distance along a wall
    S sweep = 0; ///< how far the swept test lets the body in
    S slip = 0;  ///< how far the slip may reverse unseen
    S force = 1; ///< a factor on the rounding error of forces
};

template <class S>
struct Pair {
    std::uint32_t body = 0;
    std::uint32_t other = ground; ///< the surface moves with it
    Shares<S> shares{};
    Surface<S> surface;
    S restitution = 0;
    S friction = 0;
    bool swept = true;
    bool enabled = true;
    Ties<S>* ties = nullptr; ///< the same for all pairs

    Hold<S> hold{};
    Push<S> force{}; ///< at the last instant: where each solve within the step starts
    Noise<S> noise{};
    std::uint32_t bounces = 0; ///< in this step
    std::uint32_t strikes = 0; ///< stops in quick succession with no impact to show for them
    double stopped_at = 0;     ///< the last of those

    // The rest is rewritten at each instant.
    Hold<S> before{};
    Frame<S> frame{};
    Row<S> row{};
    Blow<S> blow{};
    S pressing = 0;       ///< the acceleration with which the two close in
    bool closed = false;  ///< no gap, to rounding
    bool hidden = false;  ///< out of reach behind a flat surface that the body is on
    bool grazing = false; ///< closed, but only passing by
    bool fired = false;   ///< one of its guards made the driver stop
    bool struck = false;  ///< there is an impact to report
};

/// The most bodies of one contact whose pairs each get guards at a fixed step.
inline constexpr std::size_t most_guarded_bodies = 24;

/// A contact among more balls than that. It has no pairs: a broad phase finds those that may meet.
struct Among {
    std::vector<std::uint8_t> members; ///< a flag for each body
    double restitution = 0;
    double friction = 0;
    bool enabled = true;
    bool was_enabled = true; ///< in the last crowded step
    bool touching = false;   ///< two of them rest or slide on each other
};

/// `count` is that of all the bodies that carry no obstacle, with the ground.
inline Among among_of(std::span<const std::uint32_t> bodies, std::size_t count, double restitution,
                      double friction) {
    Among among{std::vector<std::uint8_t>(count), restitution, friction};
    for (const std::uint32_t body : bodies)
        among.members[body] = 1;
    return among;
}

} // namespace stepwell::detail::contact
