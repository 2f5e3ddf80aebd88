// Contacts at a stop: which are closed, and putting the bodies back on them after a step's drift.
#pragma once

#include <stepwell/contact/impacts.hpp>
#include <stepwell/contact/stop_context.hpp>

#include <cmath>
#include <cstdint>
#include <utility>

namespace stepwell::detail::contact {

/// Whether the body is further inside the obstacle than rounding can explain.
template <class S>
bool overlaps(const World<S>& world, const Pair<S>& pair) {
    return world.nearest_frame(pair).distance <
           -((32 * world.distance_noise(pair)) + (2 * pair.surface.skin));
}

/// How deep the body is in the obstacle; 0 outside it, or while the contact is off.
template <class S>
S penetration(const World<S>& world, const Pair<S>& pair) {
    if (!pair.enabled || pair.hold.mode == Mode::passing)
        return 0;
    return larger(S{0}, -world.nearest_frame(pair).distance - pair.surface.skin);
}

/// Positive when the two move apart.
template <class S>
S normal_speed(const World<S>& world, const Pair<S>& pair) {
    return dot(pair.frame.normal, world.velocity(pair));
}

template <class S>
class Placement {
public:
    /// `stalls` is that of the `History`.
    Placement(const World<S>& world, const StopContext& now, std::uint32_t stalls)
        : world_(world), now_(now), stalls_(stalls) {}

    /// Within a step a body changes sides only by going round a wall's end.
    void locate(Pair<S>& pair) const {
        const Surface<S>& surface = pair.surface;
        Hold<S>& hold = pair.hold;
        const Triple<S> offset = world_.offset(pair);
        const Feature feature = feature_at(surface, offset, pair.noise.edge);
        const bool by_an_end =
            std::exchange(hold.feature, feature) != Feature::face || feature != Feature::face;
        const bool on_it = surface.two_sided() && std::abs(dot(surface.normal, offset)) <= pair.noise.gap;
        if (hold.side == 0)
            hold.side = on_it ? first_side(pair) : side_at(surface, offset);
        else if (by_an_end || (!on_it && (now_.cause == Cause::edited || hold.mode == Mode::passing)))
            hold.side = side_at(surface, offset);
    }

    /// A body on a flat surface that `counts` can't meet what lies behind it. To rounding it would seem to,
    /// at a slant, and so trip over the joint between two tiles.
    template <class Counts>
    void hide(Counts counts) const {
        const auto curved = [](const Pair<S>& pair) { return is_curved(pair.surface, pair.hold.feature); };
        const auto flats = world_.select(
            [&](const Pair<S>& pair) { return pair.shares.other == 0 && counts(pair) && !curved(pair); });
        for (Pair<S>& pair : world_.pairs) {
            pair.hidden = false;
            if (pair.shares.other > 0 || !pair.swept || !curved(pair))
                continue;
            for (const std::uint32_t index : flats) {
                const Pair<S>& flat = world_.pairs[index];
                pair.hidden = pair.hidden ||
                              (flat.body == pair.body && world_.velocity(flat) == world_.velocity(pair) &&
                               lies_behind(world_.nearest_frame(pair), world_.nearest_frame(flat),
                                           4 * world_.distance_noise(pair)));
            }
        }
    }

    void measure(Pair<S>& pair) const {
        Hold<S>& hold = pair.hold;
        pair.noise = noise_of(world_, pair, now_, stalls_);
        if (!pair.closed || !pair.surface.square()) // being moved out past an end doesn't cancel an impact
            locate(pair);
        pair.frame = frame_at(pair.surface, world_.offset(pair), hold.side, hold.feature);
        const bool off_the_end = pair.surface.square() && hold.feature != Feature::face;
        const bool drifted = hold.touching() && hold.feature == pair.before.feature && only_drifted(pair);
        const bool within = !off_the_end && (drifted || pair.frame.gap <= pair.noise.gap);
        const bool inside =
            hold.mode == Mode::passing && pair.frame.gap < -pair.noise.gap && overlaps(world_, pair);
        pair.closed = within && pair.enabled && !inside;
        if (within && !pair.closed)
            hold.mode = Mode::passing;
        else if (!within || hold.mode == Mode::passing)
            hold.mode = Mode::apart;
    }

    /// Measures every pair, and moves bodies out of surfaces, and back onto those that they rest on.
    void place(bool exactly) {
        for (int round = 0; round < 8; ++round) {
            measure_all();
            bool needed = false;
            const auto rows = world_.select([&](Pair<S>& pair) {
                if (!pair.closed)
                    return false;
                const bool held = pair.hold.touching();
                const bool landed = exactly && round == 0 && held && !pair.before.touching();
                const S error = held ? std::abs(pair.frame.gap) : -pair.frame.gap;
                const S slack =
                    pair.surface.square() ? smaller(pair.noise.gap, pair.surface.skin / 2) : pair.noise.gap;
                needed = needed || error > (landed ? 0 : slack / 2);
                pair.row = {.bias = pair.frame.gap, .may_pull = held, .tolerance = slack / 64};
                return true;
            });
            if (!needed || !displace(rows))
                return;
        }
    }

    /// Removes what is left of the normal speed of lasting contacts, and of the slip of stuck ones.
    void align_velocities() {
        bool needed = false;
        const auto rows = world_.select([&](Pair<S>& pair) {
            if (!pair.hold.touching())
                return false;
            const bool stuck = pair.hold.mode == Mode::stuck;
            const S error = stuck ? length(world_.velocity(pair)) : std::abs(normal_speed(world_, pair));
            const S moving = world_.sum_of_lengths(pair, &Body<S>::velocity);
            needed = needed || error > 4 * epsilon<S> * moving;
            pair.row = {.may_pull = true, .grip = stuck ? Grip::unlimited : Grip::none};
            return true;
        });
        if (needed)
            solve_velocities(world_.bodies, world_.pairs, rows, *world_.work);
    }

    /// A method follows a curved surface only to its own accuracy.
    void undo_drift() {
        for (Pair<S>& pair : world_.pairs)
            release_if_jolted(pair);
        place(false);
        if (now_.cause != Cause::edited)
            align_velocities();
    }

private:
    /// A body on a sheet of no thickness is on the side that it moves to, or else is pressed from.
    [[nodiscard]] S first_side(const Pair<S>& pair) const {
        const S speed = dot(pair.surface.normal, world_.velocity(pair));
        const S pull = dot(pair.surface.normal, world_.relative(pair, &Body<S>::acceleration));
        return (std::abs(speed) > pair.noise.speed ? speed : -pull) < 0 ? -1 : 1;
    }

    /// Whether any gap at a lasting contact is the method's error, or rounding in the caller's obstacle.
    [[nodiscard]] bool only_drifted(const Pair<S>& pair) const {
        if (now_.cause != Cause::edited)
            return true;
        return pair.frame.gap <= static_cast<S>(now_.rounding) / epsilon<S> * world_.gap_noise(pair);
    }

    /// An obstacle's path may have a corner or a jump, which is not drift for its contact to undo.
    void release_if_jolted(Pair<S>& pair) const {
        if (pair.hold.touching() && pair.other != ground && pair.shares.other == 0) {
            const S drift =
                (4 * pair.noise.speed) + (world_.sum_of_lengths(pair, &Body<S>::acceleration) *
                                          static_cast<S>(now_.fixed ? now_.step / 4 : now_.step / 4096));
            const Frame<S> frame = world_.nearest_frame(pair);
            const S normal = std::abs(dot(frame.normal, world_.velocity(pair)));
            const S speed = pair.hold.mode == Mode::stuck ? length(world_.velocity(pair)) : normal;
            const S gap = now_.cause == Cause::edited ? 0 : frame.gap - (64 * pair.noise.gap);
            if (speed > drift || gap > drift * static_cast<S>(now_.step))
                pair.hold.mode = Mode::apart;
        }
    }

    void measure_all() const {
        for (Pair<S>& pair : world_.pairs)
            if (pair.swept)
                measure(pair);
        hide([](const Pair<S>& flat) { return flat.closed; });
        for (Pair<S>& pair : world_.pairs) {
            if (pair.hidden && pair.closed) {
                pair.closed = false;
                pair.hold.mode = Mode::apart;
            }
        }
    }

    bool displace(std::span<const std::uint32_t> rows) {
        for (Body<S>& body : world_.bodies)
            body.result = {};
        if (!Solver<S>{world_.bodies, world_.pairs, rows}.solve(*world_.work))
            return false;
        for (Body<S>& body : world_.bodies)
            body.position = body.position + body.result;
        return true;
    }

    World<S> world_;
    StopContext now_;
    std::uint32_t stalls_;
};

} // namespace stepwell::detail::contact
