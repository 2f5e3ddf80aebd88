// A fixed step follows a curved surface only to the method's accuracy, so the contact forces do a little
// work. This takes it back, from each group of bodies that lasting contacts join. The change is no larger
// than the method's error, and so keeps its order.
#pragma once

#include <stepwell/contact/crowd/list.hpp>
#include <stepwell/contact/stop_context.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace stepwell::detail::contact {

/// `Capacity` is the most pairs.
template <class S, std::size_t Capacity>
class SlidingWork {
public:
    /// At the end of a stop. The bodies have their accelerations if any contact lasts.
    void begin(const World<S>& world, const StopContext& now) {
        const auto curved = [](const Pair<S>& pair) {
            return pair.ties == nullptr && pair.hold.touching() && is_curved(pair.surface, pair.hold.feature);
        };
        starts_.clear();
        since_ = now.t;
        if (now.fixed && now.flight != Flight::gaining && std::ranges::any_of(world.pairs, curved))
            for (const Body<S>& body : world.bodies)
                starts_.push_back({body.position, body.velocity, body.acceleration});
    }

    /// Notes the bodies' accelerations somewhere on the way.
    void observe(const World<S>& world) {
        for (std::size_t index = 0; index < starts_.size(); ++index) {
            Start& start = starts_[index];
            start.spread =
                larger(start.spread, length(world.bodies[index].acceleration - start.acceleration));
        }
    }

    /// Whether `take_back` needs the accelerations afresh, as it will allow for no change in them.
    [[nodiscard]] bool needs_forces(const StopContext& now) const {
        return !starts_.empty() && now.order <= 2;
    }

    /// At the next stop, once the bodies are back on their surfaces.
    void take_back(const World<S>& world, const StopContext& now) {
        if (starts_.empty() || now.cause == Cause::edited)
            return;
        observe(world);
        form_groups(world);
        // The trapezoidal rule gives the work as well as a method of order 2 does the motion.
        const S unsure_time = now.order > 2 ? static_cast<S>(now.t - since_) : 0;
        for (std::uint32_t index = 0; index < starts_.size(); ++index)
            if (world.bodies[index].weight > 0)
                group_of(index).add(starts_[index], world.bodies[index], unsure_time);
        const auto for_sliders = [&](auto visit) {
            for (std::uint32_t index = 0; index < starts_.size(); ++index)
                if (Group& group = group_of(index); group.curved && !group.driven)
                    visit(group, world.bodies[index], world.bodies[index].velocity - group.drift());
        };
        for_sliders([](Group& group, const Body<S>& body, Triple<S> own) {
            group.kinetic += dot(own, own) / (2 * body.weight);
        });
        for_sliders([&](const Group& group, Body<S>& body, Triple<S> own) {
            if (const S scale = group.scale(now.flight); scale != 1)
                body.velocity = group.drift() + (scale * own);
        });
    }

private:
    struct Start {
        Triple<S> position;
        Triple<S> velocity;
        Triple<S> acceleration;
        S spread = 0; ///< the most that the acceleration has differed from that since
    };

    struct Group {
        std::uint32_t parent = 0; ///< the group that it is part of; itself if none
        bool curved = false;
        bool rough = false;
        bool driven = false;                ///< it touches an obstacle that moves, which does work
        bool anchored = false;              ///< obstacles may change its momentum in any direction
        std::array<Triple<S>, 2> normals{}; ///< or else in these, which are at right angles
        Triple<S> momentum{};
        S mass = 0;
        S gain = 0;    ///< of energy, beyond the work of the mean of the first and last forces
        S doubt = 0;   ///< the most of that which their change and rounding explain
        S kinetic = 0; ///< about the drift

        void add(const Pair<S>& pair, bool moved) {
            const bool bends = is_curved(pair.surface, pair.before.feature);
            curved = curved || bends;
            rough = rough || pair.friction > 0;
            if (pair.shares.other > 0)
                return;
            driven = driven || moved;
            anchored = anchored || bends || pair.friction > 0;
            if (const Triple<S> fresh = free_part(pair.surface.normal); dot(fresh, fresh) > epsilon<S>) {
                anchored = anchored || !(normals[1] == Triple<S>{});
                normals = {unit(fresh, {}), normals[0]};
            }
        }

        void add(const Start& start, const Body<S>& body, S time) {
            const S speed = larger(length(start.velocity), length(body.velocity));
            const S pull = length(start.acceleration) + start.spread;
            const S rounding = 2 * epsilon<S> * ((speed * speed) + (pull * length(body.position)));
            gain += ((dot(body.velocity - start.velocity, body.velocity + start.velocity) / 2) -
                     (dot(start.acceleration + body.acceleration, body.position - start.position) / 2)) /
                    body.weight;
            doubt += ((start.spread * time * (speed + (pull * time))) + rounding) / body.weight;
            momentum = momentum + (body.velocity / body.weight);
            mass += 1 / body.weight;
        }

        [[nodiscard]] Triple<S> free_part(Triple<S> vector) const {
            return across(across(vector, normals[0]), normals[1]);
        }

        /// The velocity of the momentum that its contacts keep.
        [[nodiscard]] Triple<S> drift() const { return anchored ? Triple<S>{} : free_part(momentum / mass); }

        /// For the velocities about the drift. A loss is made good too, unless friction or the method's own
        /// flight could be its cause.
        [[nodiscard]] S scale(Flight flight) const {
            const bool lossless = !rough && flight == Flight::accurate;
            if (!(kinetic > 0) || std::abs(gain) <= doubt || (gain < 0 && !lossless))
                return 1;
            const S excess = gain - std::copysign(doubt, gain);
            return std::sqrt(std::clamp(1 - (excess / kinetic), S{0}, S{4}));
        }
    };

    Group& group_of(std::uint32_t body) {
        while (groups_[body].parent != body)
            body = groups_[body].parent = groups_[groups_[body].parent].parent;
        return groups_[body];
    }

    void form_groups(const World<S>& world) {
        groups_.clear();
        for (std::uint32_t index = 0; index < starts_.size(); ++index)
            groups_.push_back({.parent = index});
        for (const Pair<S>& pair : world.pairs) {
            if (pair.before.touching() && pair.shares.other > 0) {
                const std::uint32_t root = group_of(pair.other).parent;
                group_of(pair.body).parent = root;
            }
        }
        for (const Pair<S>& pair : world.pairs)
            if (pair.before.touching())
                group_of(pair.body).add(pair,
                                        !(world.bodies[pair.other].position == starts_[pair.other].position));
    }

    List<Start, bodies_of(Capacity)> starts_; ///< none unless a body slides on a curve
    List<Group, bodies_of(Capacity)> groups_;
    double since_ = 0;
};

} // namespace stepwell::detail::contact
