// Contacts at a stop, in order: placement, impacts, lasting contacts, and the guards for what comes next.
#pragma once

#include <stepwell/contact/lasting.hpp>
#include <stepwell/contact/sliding_work.hpp>

#include <concepts>
#include <cstdint>

namespace stepwell::detail::contact {

/// The naive test: an overlap at the end of a step reflects the velocity, and the body stays where it is.
template <class S>
void reflect_overlaps(const World<S>& world) {
    for (Pair<S>& pair : world.pairs) {
        if (pair.swept || !pair.enabled)
            continue;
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
    Resolver(const World<S>& world, const StopContext& now, History& history, Accelerate& accelerate)
        : world_(world), now_(now), stalls_(history.note<S>(now)), placement_(world, now, stalls_),
          accelerate_(accelerate) {}

    /// Changes positions, velocities and holds. Each pair then has its hold `before`, and its `blow`. False
    /// if the impacts had no end.
    template <std::size_t Capacity>
    bool run(SlidingWork<S, Capacity>& sliding) {
        *world_.work -= 8 * std::ssize(world_.pairs);
        bool ended = true;
        for (Pair<S>& pair : world_.pairs)
            begin(pair);
        if (now_.cause == Cause::step_end)
            reflect_overlaps(world_);
        if (anything_near()) {
            accelerate_();
            find_fired();
            placement_.undo_drift();
            if (sliding.needs_forces(now_))
                accelerate_();
            sliding.take_back(world_, now_);
            find_pressing();
            ended = collide();
            if (ended)
                LastingContacts<S, Accelerate>{world_, now_, placement_, accelerate_}.decide_holds();
        }
        for (Pair<S>& pair : world_.pairs)
            finish(pair);
        placement_.hide([](const Pair<S>& flat) { return flat.hold.touching(); });
        sliding.begin(world_, now_);
        return ended;
    }

private:
    static constexpr Work fruitless_stop = 2048; ///< so that work runs out before the driver sees chatter

    void begin(Pair<S>& pair) const {
        pair.before = pair.hold;
        pair.blow = {};
        pair.fired = pair.closed = pair.grazing = false;
        if (now_.cause == Cause::step_end && now_.t > pair.stopped_at)
            pair.bounces = pair.strikes = 0;
    }

    /// Most instants need no more than this, and no evaluation of the forces.
    bool anything_near() {
        bool any = now_.cause != Cause::step_end;
        for (Pair<S>& pair : world_.pairs) {
            if (pair.swept && !any) {
                placement_.measure(pair);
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
                const S reach =
                    noise_of(world_, pair, now_, stalls_).gap + (stalls_ >= 4 ? pair.noise.sweep : 0);
                const bool swept = pair.swept && pair.hold.mode == Mode::apart;
                pair.fired =
                    (swept && guards.gap.value <= reach) || guards.press.value < 0 || guards.grip.value < 0;
            }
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

    bool collide() const {
        for (Pair<S>& pair : world_.pairs) {
            if (pair.closed) {
                pair.blow = {.least_approach = least_approach(world_, pair),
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

    /// Sets the guards for what follows, each of them above zero.
    void finish(Pair<S>& pair) const {
        pair.struck = pair.blow.speed > 0;
        if (!pair.swept)
            return;
        if (pair.struck) {
            ++pair.bounces;
            pair.strikes = 0;
        } else if (pair.fired && (pair.closed || pair.before.touching())) {
            const bool soon = now_.t - pair.stopped_at < now_.step / (now_.fixed ? 1 : 64);
            pair.strikes = soon ? pair.strikes + 1 : 1;
            pair.stopped_at = now_.t;
            *world_.work -= fruitless_stop;
        }
        pair.noise = noise_of(world_, pair, now_, 0);
        if (pair.hold.touching())
            return;
        placement_.locate(pair);
        Hold<S>& hold = pair.hold;
        hold = {.mode = hold.mode, .feature = hold.feature, .side = hold.side, .direction = {}};
        const S room = sweep_value(pair.surface, world_.offset(pair), hold.side, hold.feature, S{0});
        pair.noise.sweep = larger(S{0}, ((pair.grazing ? 16 : 1) * pair.noise.sweep) - room);
    }

    World<S> world_;
    StopContext now_;
    std::uint32_t stalls_;
    Placement<S> placement_;
    Accelerate& accelerate_;
};

/// Whether the forces within a step differ from those before the last reaction.
template <class S>
bool forces_changed(const Pair<S>& pair) {
    return (pair.hold.touching() || pair.before.touching()) && !(pair.hold == pair.before);
}

} // namespace stepwell::detail::contact
