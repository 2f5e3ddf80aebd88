// Contacts at a stop, after the impacts: which of the closed ones slide, stick or lift off.
#pragma once

#include <stepwell/contact/placement.hpp>

#include <cmath>
#include <concepts>
#include <cstdint>

namespace stepwell::detail::contact {

/// `accelerate()` sets each body's `acceleration` from the positions and velocities as they are then.
template <class S, std::invocable Accelerate>
class LastingContacts {
public:
    LastingContacts(const World<S>& world, const StopContext& now, Placement<S>& placement,
                    Accelerate& accelerate)
        : world_(world), now_(now), placement_(placement), accelerate_(accelerate) {}

    /// Sets the hold and the force of each closed pair.
    void decide_holds() {
        for (Pair<S>& pair : world_.pairs) {
            pair.grazing = pair.closed && grazes(pair, &Body<S>::acceleration);
            if (pair.grazing)
                pair.hold.mode = Mode::apart;
            else if (pair.closed)
                propose(pair);
        }
        if (touching().empty())
            return;
        find_forces();
        while (take_in_pressed_grazes())
            find_forces();
        for (const std::uint32_t index : touching())
            decide(world_.pairs[index]);
        mark_shared();
    }

private:
    /// Whether neither the velocity nor the forces, as `member` has them, take a closed pair further in than
    /// a graze.
    [[nodiscard]] bool grazes(const Pair<S>& pair, Triple<S> Body<S>::* member) const {
        const S size = world_.sum_of_lengths(pair, &Body<S>::acceleration);
        const S inward = std::abs(dot(pair.frame.normal, world_.bodies[pair.body].*member)) +
                         std::abs(dot(pair.frame.normal, world_.bodies[pair.other].*member));
        return graze_angle(pair) > 0 && size + length(world_.velocity(pair)) > 0 &&
               std::abs(normal_speed(world_, pair)) <= least_approach(world_, pair) &&
               inward <= graze_angle(pair) * size;
    }

    /// The speed that friction takes away in one step.
    [[nodiscard]] S lost_in_a_step(const Pair<S>& pair) const {
        return static_cast<S>(now_.step) * pair.friction * pair.force.normal;
    }

    /// The mode that the velocity suggests. The forces have the last word.
    void propose(Pair<S>& pair) const {
        Hold<S>& hold = pair.hold;
        // A body that has lifted off goes on rising however slowly: under error control, putting it back
        // would keep the steps too short for it ever to get away.
        const bool free =
            !now_.fixed && now_.cause == Cause::step_end && !hold.touching() && pair.pressing == 0;
        if (normal_speed(world_, pair) > (free ? 0 : resting_speed(pair, now_))) {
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
        placement_.align_velocities();
    }

    [[nodiscard]] std::span<const std::uint32_t> touching() const {
        return world_.select([](const Pair<S>& pair) { return pair.hold.touching(); });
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
        placement_.place(true);
        placement_.align_velocities();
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
        for (Body<S>& body : world_.bodies)
            body.contacts = 0;
        const auto rows = touching();
        for (const std::uint32_t index : rows) {
            ++world_.bodies[world_.pairs[index].body].contacts;
            ++world_.bodies[world_.pairs[index].other].contacts;
        }
        for (const std::uint32_t index : rows) {
            Pair<S>& pair = world_.pairs[index];
            pair.hold.shared = pair.ties != nullptr || world_.bodies[pair.body].contacts > 1 ||
                               (pair.shares.other > 0 && world_.bodies[pair.other].contacts > 1);
        }
    }

    World<S> world_;
    StopContext now_;
    Placement<S>& placement_;
    Accelerate& accelerate_;
    S residual_ = 0;
    bool jammed_ = false;
};

} // namespace stepwell::detail::contact
