// A run's crowded steps: gives its bodies and pairs to a `CrowdStep`, and brings the results back.
#pragma once

#include <stepwell/contact/corners.hpp>
#include <stepwell/contact/crowd/box_tree.hpp>
#include <stepwell/contact/crowd/crowd_step.hpp>
#include <stepwell/contact/resolver.hpp>
#include <stepwell/state/each.hpp>

#include <algorithm>
#include <span>

namespace stepwell::detail::contact {

/// Takes `state` from a step's end back to `part` of the way from its `start`, on a straight line.
template <class State>
void move_back(State& state, const State& start, double part) {
    detail::each(
        [&]<class T>(T& value, const T& from) { value += static_cast<T>(1 - part) * (from - value); }, state,
        start);
}

/// A link's `source` is the place of its pair, or counts on from those through the world's `amongs`.
template <class S, std::size_t Capacity>
class CrowdedSteps {
public:
    /// `origin` is the time at which the run started.
    explicit CrowdedSteps(double origin) : origin_(origin) {
        crowd_.rounding = static_cast<double>(epsilon<S>);
    }

    /// Whether some group of the last step was solved all at once.
    [[nodiscard]] bool simplified() const { return crowd_.simplified(); }
    [[nodiscard]] std::span<const Link> links() const { return crowd_.links; }
    /// The impacts that the last `follow` reached.
    [[nodiscard]] std::span<const Hit> hits() const {
        return std::span<const Hit>{crowd_.hits}.subspan(first_hit_, next_hit_ - first_hit_);
    }
    [[nodiscard]] double time_of(const Hit& hit) const { return start_ + hit.time; }

    void wake_all() { crowd_.wake_all(); }

    /// Forgets the last step.
    void restart() {
        end_ = never;
        crowd_.hits.resize(next_hit_);
    }

    /// The time of the next corner in an obstacle's path, if it is within a step; else `never`. `move(t)`
    /// puts the obstacles where they are at t.
    template <std::invocable<double> Move>
    [[nodiscard]] double next_corner(const World<S>& world, const StopContext& now, Move move) const {
        double first = never;
        std::uint32_t searched = ground;
        for (const Pair<S>& pair : world.pairs) {
            if (pair.other == ground || pair.shares.other > 0 ||
                std::exchange(searched, pair.other) == pair.other) {
                continue;
            }
            const auto path_at = [&](double t) {
                move(t);
                return path_of(world.bodies[pair.other]);
            };
            CornerSearch search(path_at, static_cast<double>(length(pair.surface.origin)), crowd_.rounding);
            first = smaller(first, search.first_between(now.t + margin(now.t, now), now.t + now.step));
        }
        return first;
    }

    /// The first half of putting a step right. The bodies are at its start.
    void begin_step(const World<S>& world, double start) {
        start_ = start;
        crowd_.resize(world.bodies.size());
        for (std::uint32_t index = 0; index < world.bodies.size(); ++index) {
            const Body<S>& body = world.bodies[index];
            if (crowd_.movers[index].asleep &&
                !(converted<S>(crowd_.bodies[index].position) == body.position)) {
                crowd_.wake_all(); // others may have been resting on it
            }
            crowd_.set_body(index, path_of(body), static_cast<double>(body.weight),
                            static_cast<double>(body.radius));
        }
        crowd_.surfaces.clear();
        for (const Pair<S>& pair : world.pairs)
            crowd_.add_surface(converted<double>(pair.surface));
    }

    /// The second. The bodies are where the method took them, and are moved, but no further than `limit`.
    /// `accelerate(part)` gives them their accelerations at that part of the way from the step's start to
    /// where they are. False if there are too many links.
    template <std::invocable<double> Move, std::invocable<double> Accelerate>
    bool finish_step(const World<S>& world, const StopContext& now, double end, Move move,
                     Accelerate accelerate, double limit) {
        end_ = end;
        crowd_.step = end - start_;
        crowd_.shadow = now.shadow;
        crowd_.traced = true;
        find_free_paths(world, now, move);
        wake_the_disturbed(world);
        first_hit_ = next_hit_ = 0;
        const auto propose = [&] {
            propose_amongs(world); // first, as it wakes bodies
            propose_pairs(world);
        };
        if (!crowd_.run(propose, limit)) {
            crowd_.hits.clear();
            return false;
        }
        land(world, accelerate);
        return true;
    }

    /// The bodies are where the method has them at `t`, within a crowded step. Those that a contact deflected
    /// are put on their legs, as an event may cut the step there.
    void blend(const World<S>& world, double t) const {
        for (std::uint32_t index = 0; index < world.bodies.size(); ++index)
            if (const Mover& mover = crowd_.movers[index]; mover.deflected || mover.asleep)
                put_on(world, {index, mover.group, 0, mover.free, mover.asleep || !crowd_.traced}, t);
        for (const Leg& leg : crowd_.legs)
            if (crowd_.traced && leg.group == crowd_.movers[leg.body].group && start_ + leg.time <= t)
                put_on(world, leg, t);
    }

    /// Brings the holds and the `hits` up to a stop. True if the step must start afresh.
    bool follow(const World<S>& world, const StopContext& now) {
        const bool ended = now.cause == Cause::step_end || now.t >= end_;
        bool changed = ended;
        for (Pair<S>& pair : world.pairs) {
            pair.blow = {};
            if (pair.swept && follow_pair(world, pair, now)) {
                changed = true;
                crowd_.wake_all();
            }
        }
        if (now.cause == Cause::step_end) {
            reflect_overlaps(world);
            note_touching(world);
        }
        first_hit_ = next_hit_;
        while (next_hit_ < crowd_.hits.size() && (ended || time_of(crowd_.hits[next_hit_]) <= now.t))
            ++next_hit_;
        return changed;
    }

private:
    /// A body's accelerations along its true path, and at the end of its free one.
    struct Forces {
        std::uint32_t body = 0;
        Point first{};
        Point middle{};
        Point last{};
        Point free{};
    };

    static Path path_of(const Body<S>& body) {
        return {converted<double>(body.position), converted<double>(body.velocity),
                converted<double>(body.acceleration)};
    }

    void put_on(const World<S>& world, const Leg& leg, double t) const {
        const double time = t - start_ - leg.time;
        Path now = leg.path.after(time);
        if (leg.straight) {
            const double part = time / (crowd_.step - leg.time);
            const Body<double>& end = crowd_.bodies[leg.body];
            now.position = leg.path.position + (part * (end.position - leg.path.position));
            now.velocity = leg.path.velocity + (part * (end.velocity - leg.path.velocity));
        }
        world.bodies[leg.body].position = converted<S>(now.position);
        world.bodies[leg.body].velocity = converted<S>(now.velocity);
    }

    /// A corner this near to a step's end counts as at it.
    [[nodiscard]] double margin(double t, const StopContext& now) const {
        return 4 * instant_width(std::abs(t) + now.step, origin_);
    }

    /// An obstacle is read just inside the step, as either end may be a corner or a jump.
    template <class Move>
    void find_free_paths(const World<S>& world, const StopContext& now, Move& move) {
        move(start_ + margin(start_, now));
        for (std::uint32_t index = 0; index < world.bodies.size(); ++index) {
            if (crowd_.is_obstacle(index)) {
                Path& path = crowd_.movers[index].free;
                const Path inside = path_of(world.bodies[index]);
                const double drift = margin(start_, now) * (length(path.velocity) + length(inside.velocity));
                const double noise = crowd_.rounding * length(path.position);
                const bool jumped = length(inside.position - path.position) > 16 * (drift + noise);
                path = {jumped ? inside.position : path.position, inside.velocity, {}};
            }
        }
        move(end_ - margin(end_, now));
        for (std::uint32_t index = 0; index < world.bodies.size(); ++index) {
            Path& path = crowd_.movers[index].free;
            path.acceleration =
                (converted<double>(world.bodies[index].velocity) - path.velocity) / crowd_.step;
        }
    }

    /// A sleeper's `Body` keeps the acceleration that it fell asleep under, and an obstacle's its last start.
    void wake_the_disturbed(const World<S>& world) {
        for (Among& among : world.amongs)
            if (std::exchange(among.was_enabled, among.enabled) != among.enabled)
                crowd_.wake_all();
        const auto is_still = [&](std::uint32_t index) {
            const Path& path = crowd_.movers[index].free;
            return crowd_.is_obstacle(index) && path.velocity == Point{} && path.acceleration == Point{} &&
                   path.position == crowd_.bodies[index].position;
        };
        const auto disturb = [&](std::uint32_t index) {
            crowd_.movers[index].asleep = false;
            crowd_.movers[index].calm_steps = 0;
        };
        for (const Pair<S>& pair : world.pairs) {
            if (!pair.swept || !is_still(pair.other)) {
                disturb(pair.body);
                disturb(pair.other);
            }
        }
        for (std::uint32_t index = 0; index < world.bodies.size(); ++index) {
            const Path& path = crowd_.movers[index].free;
            const Point pull = crowd_.bodies[index].acceleration;
            if (crowd_.movers[index].asleep &&
                (!(path.velocity == Point{}) ||
                 length(path.acceleration - pull) > larger(1e-10, 4 * crowd_.rounding) * length(pull))) {
                disturb(index);
            }
        }
    }

    void put_to_sleep() {
        for (std::uint32_t index = 0; index < crowd_.movers.size(); ++index) {
            Mover& mover = crowd_.movers[index];
            if (mover.group == 0) {
                mover.calm_steps = mover.asleep ? mover.calm_steps : 0;
            } else if (mover.calm_steps >= steps_to_sleep) {
                mover.asleep = true;
                crowd_.bodies[index].velocity = {};
                crowd_.bodies[index].acceleration = mover.free.acceleration;
            }
        }
    }

    void propose_pairs(const World<S>& world) {
        for (std::uint32_t index = 0; index < world.pairs.size(); ++index) {
            const Pair<S>& pair = world.pairs[index];
            const bool wanted = crowd_.movers[pair.body].searching || crowd_.movers[pair.other].searching;
            if (wanted && pair.swept && pair.enabled && pair.hold.mode != Mode::passing) {
                const bool sheet = pair.surface.shape == Shape::sheet;
                crowd_.propose({.body = pair.body,
                                .other = pair.other,
                                .surface = index,
                                .source = index,
                                .clearance = static_cast<double>(pair.surface.clearance),
                                .restitution = static_cast<double>(pair.restitution),
                                .friction = static_cast<double>(pair.friction),
                                .side = static_cast<std::int8_t>(sheet ? pair.hold.side : 0)});
            }
        }
    }

    void propose_amongs([[maybe_unused]] const World<S>& world) {
        if constexpr (Capacity == unbounded) {
            const auto meet = [&](std::uint32_t body, std::uint32_t other) {
                auto source = static_cast<std::uint32_t>(world.pairs.size());
                for (const Among& among : world.amongs) {
                    if (among.enabled && among.members[body] != 0 && among.members[other] != 0) {
                        crowd_.propose({.body = body,
                                        .other = other,
                                        .source = source,
                                        .clearance = crowd_.bodies[body].radius + crowd_.bodies[other].radius,
                                        .restitution = among.restitution,
                                        .friction = among.friction});
                    }
                    ++source;
                }
            };
            if (!world.amongs.empty()) {
                search_.run(
                    crowd_, world.amongs.front().members.size() - 1,
                    [](std::uint32_t /*body*/, const Box& /*box*/) {}, meet);
            }
        }
    }

    /// Moves the bodies that were solved. The force is read only as far as some body's work depends on it.
    template <class Accelerate>
    void land(const World<S>& world, Accelerate& accelerate) {
        const auto read_forces = [&](double part, Point Forces::* into) {
            if (!diverted_.empty())
                accelerate(part);
            for (Forces& forces : diverted_)
                forces.*into = converted<double>(world.bodies[forces.body].acceleration);
        };
        const auto write = [&](Triple<S> Body<S>::* into, Point Body<double>::* from) {
            for (std::uint32_t index = 0; index < world.bodies.size(); ++index)
                if (crowd_.movers[index].group != 0 || crowd_.movers[index].asleep)
                    world.bodies[index].*into = converted<S>(crowd_.bodies[index].*from);
        };
        diverted_.clear();
        for (std::uint32_t index = 0; index < world.bodies.size(); ++index) {
            crowd_.release(index, converted<double>(world.bodies[index].position));
            if (crowd_.diverted(index))
                diverted_.push_back({.body = index});
        }
        read_forces(1, &Forces::free);
        write(&Body<S>::position, &Body<double>::position);
        read_forces(1, &Forces::last);
        erase_from(diverted_, [](const Forces& forces) { return forces.last == forces.free; });
        read_forces(0, &Forces::first);
        read_forces(0.5, &Forces::middle);
        for (const Forces& forces : diverted_)
            note_missing_work(crowd_, forces.body, forces.first, forces.middle, forces.last);
        pay_missing_work(crowd_);
        if (!world.amongs.empty())
            put_to_sleep();
        write(&Body<S>::velocity, &Body<double>::velocity);
    }

    void note_touching(const World<S>& world) const {
        for (Among& among : world.amongs)
            among.touching = false;
        for (std::uint32_t index = 0; index < crowd_.movers.size(); ++index) {
            const Mover& mover = crowd_.movers[index];
            for (const Recollection& entry :
                 std::span(crowd_.memories[index]).first(mover.asleep ? mover.memories : 0)) {
                if (entry.source >= world.pairs.size())
                    world.amongs[entry.source - world.pairs.size()].touching = true;
            }
        }
        for (const Link& link : crowd_.links)
            if (link.touching && link.source >= world.pairs.size())
                world.amongs[link.source - world.pairs.size()].touching = true;
            else if (link.touching && world.pairs[link.source].enabled)
                world.pairs[link.source].hold.mode = Mode::sliding;
    }

    /// True if the contact has come or gone.
    bool follow_pair(const World<S>& world, Pair<S>& pair, const StopContext& now) const {
        Hold<S>& hold = pair.hold;
        const Triple<S> offset = world.offset(pair);
        const bool was_passing = hold.mode == Mode::passing;
        const bool free_to_cross =
            was_passing || now.cause == Cause::edited || pair.surface.shape == Shape::wall;
        if (hold.side == 0 ||
            (free_to_cross && std::abs(dot(pair.surface.normal, offset)) > world.gap_noise(pair))) {
            hold.side = side_at(pair.surface, offset);
        }
        hold.feature = feature_at(pair.surface, offset, S{0});
        if (!pair.enabled || (was_passing && overlaps(world, pair)))
            hold.mode = Mode::passing;
        else if (was_passing || (now.cause == Cause::step_end && !crowd_.movers[pair.body].asleep))
            hold.mode = Mode::apart;
        return was_passing != (hold.mode == Mode::passing);
    }

    struct NoSearch {};

    CrowdStep<Capacity> crowd_;
    std::conditional_t<Capacity == unbounded, BallSearch, NoSearch> search_;
    List<Forces, Records<Capacity>::most_bodies> diverted_;
    double origin_;
    double start_ = 0; ///< of the last step
    double end_ = never;
    std::size_t first_hit_ = 0;
    std::size_t next_hit_ = 0;
};

} // namespace stepwell::detail::contact
