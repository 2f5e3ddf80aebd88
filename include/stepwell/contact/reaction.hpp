// Contacts at an instant: which are closed, their impacts, and which last through what comes next.
#pragma once

#include <stepwell/contact/impacts.hpp>
#include <stepwell/contact/instant.hpp>

#include <cmath>
#include <concepts>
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
    if (!pair.enabled || pair.hold.mode == Mode::passing) {
        return 0;
    }
    return larger(S{0}, -world.nearest_frame(pair).distance - pair.surface.skin);
}

/// Positive when the two move apart.
template <class S>
S normal_speed(const World<S>& world, const Pair<S>& pair) {
    return dot(pair.frame.normal, world.velocity(pair));
}

/// The naive test: an overlap at the end of a step reflects the velocity, and the body stays where it is.
template <class S>
void reflect_overlaps(const World<S>& world) {
    for (Pair<S>& pair : world.pairs) {
        if (pair.swept || !pair.enabled) {
            continue;
        }
        pair.frame = world.nearest_frame(pair);
        if (pair.frame.distance < 0 && normal_speed(world, pair) < 0) {
            pair.blow = {.speed = -normal_speed(world, pair), .restitution = pair.restitution};
            strike(world.bodies, pair);
        }
    }
}

/// `accelerate()` sets each body's `acceleration` from the positions and velocities as they are then.
template <class S, std::invocable Accelerate>
class Resolver {
public:
    Resolver(const World<S>& world, const Instant& now, History& history, Accelerate& accelerate)
        : world_(world), now_(now), history_(history), accelerate_(accelerate) {}

    /// Changes positions, velocities and holds. Each pair then has its hold `before`, and its `blow`. False
    /// if the impacts had no end.
    bool run() {
        *world_.work -= 8 * std::ssize(world_.pairs);
        bool ended = true;
        const bool stalled = now_.cause == Cause::guard && now_.t - history_.t <= time_noise<S>(now_);
        history_ = {now_.t, stalled ? history_.stalls + 1 : 0};
        for (Pair<S>& pair : world_.pairs) {
            begin(pair);
        }
        if (now_.cause == Cause::step_end) {
            reflect_overlaps(world_);
        }
        if (anything_near()) {
            accelerate_();
            find_fired();
            undo_drift();
            find_pressing();
            ended = collide();
            if (ended) {
                settle();
            }
        }
        for (Pair<S>& pair : world_.pairs) {
            finish(pair);
        }
        hide([](const Pair<S>& flat) { return flat.hold.touching(); });
        return ended;
    }

private:
    static constexpr Work fruitless_stop = 2048; ///< so that work runs out before the driver sees chatter

    void begin(Pair<S>& pair) const {
        pair.before = pair.hold;
        pair.blow = {};
        pair.fired = pair.closed = pair.grazing = false;
        if (now_.cause == Cause::step_end && now_.t > pair.stopped_at) {
            pair.bounces = pair.strikes = 0;
        }
    }

    /// Most instants need no more than this, and no evaluation of the forces.
    bool anything_near() {
        bool any = now_.cause != Cause::step_end;
        for (Pair<S>& pair : world_.pairs) {
            if (pair.swept && !any) {
                measure(pair);
                any = pair.closed || pair.before.touching();
            }
        }
        return any;
    }

    /// Notes the pairs that the driver stopped for, while their guards are still those of the step.
    void find_fired() {
        const S residual = apply_forces(world_, *world_.work);
        for (Pair<S>& pair : world_.pairs) {
            pair.pressing = -dot(world_.nearest_frame(pair).normal, world_.relative(pair, &Body<S>::result));
            if (now_.cause == Cause::guard) {
                const Guards<S> guards = guards_of(world_, pair, residual);
                // If time stands still, a guard is turning negative sooner than the driver can resolve.
                const S reach = noise_of(world_, pair, now_, history_.stalls).gap +
                                (history_.stalls >= 4 ? pair.noise.sweep : 0);
                const bool swept = pair.swept && pair.hold.mode == Mode::apart;
                pair.fired =
                    (swept && guards.gap.value <= reach) || guards.press.value < 0 || guards.grip.value < 0;
            }
        }
    }

    /// A body on a sheet of no thickness is on the side that it moves to, or else is pressed from.
    [[nodiscard]] S first_side(const Pair<S>& pair) const {
        const S speed = dot(pair.surface.normal, world_.velocity(pair));
        const S pull = dot(pair.surface.normal, world_.relative(pair, &Body<S>::acceleration));
        return (std::abs(speed) > pair.noise.speed ? speed : -pull) < 0 ? -1 : 1;
    }

    /// Within a step a body changes sides only by going round a wall's end.
    void locate(Pair<S>& pair) const {
        const Surface<S>& surface = pair.surface;
        Hold<S>& hold = pair.hold;
        const Triple<S> offset = world_.offset(pair);
        const Feature feature = feature_at(surface, offset, pair.noise.edge);
        const bool by_an_end =
            std::exchange(hold.feature, feature) != Feature::face || feature != Feature::face;
        const bool on_it = surface.two_sided() && std::abs(dot(surface.normal, offset)) <= pair.noise.gap;
        if (hold.side == 0) {
            hold.side = on_it ? first_side(pair) : side_at(surface, offset);
        } else if (by_an_end || (!on_it && (now_.cause == Cause::edited || hold.mode == Mode::passing))) {
            hold.side = side_at(surface, offset);
        }
    }

    /// Whether any gap at a lasting contact is the method's error, or rounding in the caller's obstacle.
    [[nodiscard]] bool only_drifted(const Pair<S>& pair) const {
        if (now_.cause != Cause::edited) {
            return true;
        }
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
            if (speed > drift || gap > drift * static_cast<S>(now_.step)) {
                pair.hold.mode = Mode::apart;
            }
        }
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
            if (pair.shares.other > 0 || !pair.swept || !curved(pair)) {
                continue;
            }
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
        pair.noise = noise_of(world_, pair, now_, history_.stalls);
        if (!pair.closed || !pair.surface.square()) { // being moved out past an end doesn't cancel an impact
            locate(pair);
        }
        pair.frame = frame_at(pair.surface, world_.offset(pair), hold.side, hold.feature);
        const bool off_the_end = pair.surface.square() && hold.feature != Feature::face;
        const bool drifted = hold.touching() && hold.feature == pair.before.feature && only_drifted(pair);
        const bool within = !off_the_end && (drifted || pair.frame.gap <= pair.noise.gap);
        const bool inside =
            hold.mode == Mode::passing && pair.frame.gap < -pair.noise.gap && overlaps(world_, pair);
        pair.closed = within && pair.enabled && !inside;
        if (within && !pair.closed) {
            hold.mode = Mode::passing;
        } else if (!within || hold.mode == Mode::passing) {
            hold.mode = Mode::apart;
        }
    }

    void measure_all() const {
        for (Pair<S>& pair : world_.pairs) {
            if (pair.swept) {
                measure(pair);
            }
        }
        hide([](const Pair<S>& flat) { return flat.closed; });
        for (Pair<S>& pair : world_.pairs) {
            if (pair.hidden && pair.closed) {
                pair.closed = false;
                pair.hold.mode = Mode::apart;
            }
        }
    }

    /// Measures every pair, and moves bodies out of surfaces, and back onto those that they rest on.
    void place(bool exactly) {
        for (int round = 0; round < 8; ++round) {
            measure_all();
            bool needed = false;
            const auto rows = world_.select([&](Pair<S>& pair) {
                if (!pair.closed) {
                    return false;
                }
                const bool held = pair.hold.touching();
                const bool landed = exactly && round == 0 && held && !pair.before.touching();
                const S error = held ? std::abs(pair.frame.gap) : -pair.frame.gap;
                const S slack =
                    pair.surface.square() ? smaller(pair.noise.gap, pair.surface.skin / 2) : pair.noise.gap;
                needed = needed || error > (landed ? 0 : slack / 2);
                pair.row = {.bias = pair.frame.gap, .may_pull = held, .tolerance = slack / 64};
                return true;
            });
            if (!needed || !displace(rows)) {
                return;
            }
        }
    }

    bool displace(std::span<const std::uint32_t> rows) {
        for (Body<S>& body : world_.bodies) {
            body.result = {};
        }
        if (!Solver<S>{world_.bodies, world_.pairs, rows}.solve(*world_.work)) {
            return false;
        }
        for (Body<S>& body : world_.bodies) {
            body.position = body.position + body.result;
        }
        return true;
    }

    /// Removes what is left of the normal speed of lasting contacts, and of the slip of stuck ones.
    void align_velocities() {
        bool needed = false;
        const auto rows = world_.select([&](Pair<S>& pair) {
            if (!pair.hold.touching()) {
                return false;
            }
            const bool stuck = pair.hold.mode == Mode::stuck;
            const S error = stuck ? length(world_.velocity(pair)) : std::abs(normal_speed(world_, pair));
            const S moving = world_.sum_of_lengths(pair, &Body<S>::velocity);
            needed = needed || error > 4 * epsilon<S> * moving;
            pair.row = {.may_pull = true, .grip = stuck ? Grip::unlimited : Grip::none};
            return true;
        });
        if (needed) {
            solve_velocities(world_.bodies, world_.pairs, rows, *world_.work);
        }
    }

    /// A method follows a curved surface only to its own accuracy.
    void undo_drift() {
        for (Pair<S>& pair : world_.pairs) {
            release_if_jolted(pair);
        }
        place(false);
        if (now_.cause != Cause::edited) {
            align_velocities();
        }
    }

    /// A ball on a ball on the floor is pressed only by way of the floor's force, hence the larger of two.
    void find_pressing() const {
        for (Pair<S>& pair : world_.pairs) {
            if (pair.closed) {
                const S free = -dot(pair.frame.normal, world_.relative(pair, &Body<S>::acceleration));
                const S bend = pair.frame.centripetal(world_.velocity(pair));
                pair.pressing = larger(S{0}, larger(free, pair.pressing) - bend);
                if (pair.bounces > 16) { // something keeps bringing it back, such as a groove's other side
                    pair.pressing =
                        larger(pair.pressing, world_.sum_of_lengths(pair, &Body<S>::acceleration));
                }
            }
        }
    }

    [[nodiscard]] S least_approach(const Pair<S>& pair) const {
        return pair.noise.speed + (graze_angle(pair) * length(world_.velocity(pair)));
    }

    /// Whether neither the velocity nor the forces, as `member` has them, take a closed pair further in than
    /// a graze.
    [[nodiscard]] bool grazes(const Pair<S>& pair, Triple<S> Body<S>::* member) const {
        const S size = world_.sum_of_lengths(pair, &Body<S>::acceleration);
        const S inward = std::abs(dot(pair.frame.normal, world_.bodies[pair.body].*member)) +
                         std::abs(dot(pair.frame.normal, world_.bodies[pair.other].*member));
        return graze_angle(pair) > 0 && size + length(world_.velocity(pair)) > 0 &&
               std::abs(normal_speed(world_, pair)) <= least_approach(pair) &&
               inward <= graze_angle(pair) * size;
    }

    bool collide() const {
        for (Pair<S>& pair : world_.pairs) {
            if (pair.closed) {
                pair.blow = {.least_approach = least_approach(pair),
                             .least_rebound = least_rebound(pair, now_)};
            }
        }
        const std::size_t count = world_.select([](const Pair<S>& pair) { return pair.closed; }).size();
        const std::span<std::uint32_t> closed = world_.rows.first(count);
        const bool ended = Impacts<S, Pair<S>>{world_.bodies, world_.pairs, closed, *world_.work}.resolve();
        for (const std::uint32_t index : closed) {
            Pair<S>& pair = world_.pairs[index];
            pair.blow.speed = pair.blow.speed > rounding_hop(pair) ? pair.blow.speed : 0;
        }
        return ended;
    }

    /// The speed that friction takes away in one step.
    [[nodiscard]] S lost_in_a_step(const Pair<S>& pair) const {
        return static_cast<S>(now_.step) * pair.friction * pair.force.normal;
    }

    /// The mode that the velocity suggests. The forces have the last word.
    void propose(Pair<S>& pair) const {
        Hold<S>& hold = pair.hold;
        if (normal_speed(world_, pair) > resting_speed(pair, now_)) {
            hold.mode = Mode::apart;
            return;
        }
        const Triple<S> slip = across(world_.velocity(pair), pair.frame.normal);
        // In space, a slip that reverses leaves a smaller one sideways, and so on. Under error control that
        // remainder is the method's error, and at a fixed step a few reversals make it small.
        const bool spent = now_.fixed ? pair.strikes >= 4 : length(slip) <= lost_in_a_step(pair);
        const bool reversed = pair.fired && hold.mode == Mode::sliding && pair.blow.impulse == 0 &&
                              dot(slip, hold.direction) < 0 && (!now_.spatial || spent);
        const bool still = length(slip) <= 4 * pair.noise.speed || reversed;
        hold.mode = pair.friction > 0 && still ? Mode::stuck : Mode::sliding;
    }

    bool solve_forces(std::span<const std::uint32_t> rows) {
        for (const std::uint32_t index : rows) {
            Pair<S>& pair = world_.pairs[index];
            const Triple<S> velocity = world_.velocity(pair);
            pair.row = {.bias = pair.frame.centripetal(velocity),
                        .grip = pair.hold.mode == Mode::stuck ? Grip::limited : Grip::sliding,
                        .direction = unit(across(velocity, pair.frame.normal), {}),
                        .push = pair.before.shared && !jammed_ ? pair.force : Push<S>{}};
        }
        world_.start_from(&Body<S>::acceleration);
        Solver<S> solver{world_.bodies, world_.pairs, rows};
        const bool solved = solver.solve(*world_.work);
        residual_ = solver.residual();
        return solved;
    }

    /// No force can keep a jammed contact sliding, so an impulse stops it.
    void unjam() {
        jammed_ = true;
        for (Pair<S>& pair : world_.pairs) {
            if (pair.hold.touching() && pair.friction > 0 &&
                !(pair.row.push.normal * solver_noise<S>() < pair.pressing * std::sqrt(epsilon<S>))) {
                pair.hold.mode = Mode::stuck;
            }
        }
        align_velocities();
    }

    [[nodiscard]] std::span<const std::uint32_t> touching() const {
        return world_.select([](const Pair<S>& pair) { return pair.hold.touching(); });
    }

    void settle() {
        for (Pair<S>& pair : world_.pairs) {
            pair.grazing = pair.closed && grazes(pair, &Body<S>::acceleration);
            if (pair.grazing) {
                pair.hold.mode = Mode::apart;
            } else if (pair.closed) {
                propose(pair);
            }
        }
        if (touching().empty()) {
            return;
        }
        find_forces();
        while (take_in_pressed_grazes()) {
            find_forces();
        }
        for (const std::uint32_t index : touching()) {
            decide(world_.pairs[index]);
        }
        mark_shared();
    }

    /// Those that the other contacts' forces press together. False if there are none.
    bool take_in_pressed_grazes() const {
        bool any = false;
        for (Pair<S>& pair : world_.pairs) {
            if (pair.grazing && pair.closed && !grazes(pair, &Body<S>::result)) {
                pair.grazing = false;
                propose(pair);
                any = true;
            }
        }
        return any;
    }

    void find_forces() {
        place(true);
        align_velocities();
        accelerate_();
        if (!solve_forces(touching())) {
            unjam();
            accelerate_();
            solve_forces(touching());
        }
    }

    /// Lifts off, stays stuck or slides, as the forces say.
    void decide(Pair<S>& pair) const {
        Hold<S>& hold = pair.hold;
        const S noise = force_noise(world_, pair, residual_);
        pair.force = pair.row.push;
        hold.direction = pair.friction > 0 ? pair.row.direction : Triple<S>{};
        if (lift(world_, pair) > noise) {
            hold.mode = Mode::apart;
        } else if (hold.mode == Mode::stuck && length(creep(world_, pair)) > noise) {
            hold.mode = Mode::sliding;
            hold.direction = unit(creep(world_, pair), {});
        } else if (hold.mode == Mode::stuck) {
            hold.direction = {};
        }
        // Friction turns a slow slip faster than a fixed step can follow, so that one keeps its direction.
        const S slip = length(across(world_.velocity(pair), pair.frame.normal));
        const S lost = now_.fixed ? 2 * lost_in_a_step(pair) : 0;
        hold.steered = now_.spatial && hold.mode == Mode::sliding && pair.friction > 0 && slip >= lost;
    }

    void mark_shared() const {
        for (Body<S>& body : world_.bodies) {
            body.contacts = 0;
        }
        const auto rows = touching();
        for (const std::uint32_t index : rows) {
            ++world_.bodies[world_.pairs[index].body].contacts;
            ++world_.bodies[world_.pairs[index].other].contacts;
        }
        for (const std::uint32_t index : rows) {
            Pair<S>& pair = world_.pairs[index];
            pair.hold.shared = world_.bodies[pair.body].contacts > 1 ||
                               (pair.shares.other > 0 && world_.bodies[pair.other].contacts > 1);
        }
    }

    /// Sets the guards for what follows, each of them above zero.
    void finish(Pair<S>& pair) const {
        pair.impacts = pair.blow.speed > 0 ? 1 : 0;
        if (!pair.swept) {
            return;
        }
        if (pair.impacts > 0) {
            ++pair.bounces;
            pair.strikes = 0;
        } else if (pair.fired && (pair.closed || pair.before.touching())) {
            const bool soon = now_.t - pair.stopped_at < now_.step / (now_.fixed ? 1 : 64);
            pair.strikes = soon ? pair.strikes + 1 : 1;
            pair.stopped_at = now_.t;
            *world_.work -= fruitless_stop;
        }
        pair.noise = noise_of(world_, pair, now_, 0);
        if (pair.hold.touching()) {
            return;
        }
        locate(pair);
        Hold<S>& hold = pair.hold;
        hold = {.mode = hold.mode, .feature = hold.feature, .side = hold.side, .direction = {}};
        const S room = sweep_value(pair.surface, world_.offset(pair), hold.side, hold.feature, S{0});
        pair.noise.sweep = larger(S{0}, ((pair.grazing ? 16 : 1) * pair.noise.sweep) - room);
    }

    World<S> world_;
    Instant now_;
    History& history_;
    Accelerate& accelerate_;
    S residual_ = 0;
    bool jammed_ = false;
};

/// Whether the forces within a step differ from those before the last reaction.
template <class S>
bool forces_changed(const Pair<S>& pair) {
    return (pair.hold.touching() || pair.before.touching()) && !(pair.hold == pair.before);
}

} // namespace stepwell::detail::contact
