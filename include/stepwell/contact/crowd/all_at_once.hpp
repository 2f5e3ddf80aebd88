// The rest of a group's step in one go. One solve bends the bodies' displacements so that none enters
// anything, and a second makes their velocities agree with the contacts that they end in. A constant force on
// a lasting contact comes out exact. The solves may fall short, so what must hold is enforced afterwards.
#pragma once

#include <stepwell/contact/crowd/energy.hpp>
#include <stepwell/contact/crowd/large_solve.hpp>
#include <stepwell/contact/impacts.hpp>

#include <algorithm>
#include <cmath>

namespace stepwell::detail::contact {

template <std::size_t Capacity>
class AllAtOnce {
public:
    /// Moves the group from the time `from` to the step's end. If `confined`, no body leaves its reach.
    void run(Records<Capacity>& records, double from, bool confined) {
        all_ = &records;
        span_ = records.step - from;
        begin(from);
        EnergyAudit<Capacity> audit(
            records, std::ranges::any_of(obstacles_, [](std::uint32_t body) { return body != ground; }));
        displace(from);
        if (confined)
            confine();
        keep_out_of_obstacles();
        const bool jammed = keep_apart(keep_closed_touches());
        audit.note_pushes();
        for (const std::uint32_t body : records.members)
            records.bodies[body].saved = records.bodies[body].result;
        collide();
        if (jammed) // or else a body that is held back would keep its speed
            for (const std::uint32_t body : records.members)
                records.bodies[body].velocity = 0.5 * records.bodies[body].velocity;
        audit.note_pushes();
        audit.enforce(deep_);
        move();
        records.note_hits(records.step);
    }

private:
    /// In parts of the smaller ball's radius.
    static constexpr double tolerable_overlap = 0.05;
    static constexpr double deepest_overlap = 0.5;

    /// Of a touch.
    struct Notes {
        std::array<Push<float>, 2>
            forces{};    ///< as in a `Recollection`; each is the last step's until it is solved for
        double size = 0; ///< its link's
    };

    [[nodiscard]] Point shift_of(std::uint32_t body, double from) const {
        return all_->path_at(body, from).shift(span_);
    }
    [[nodiscard]] Point closing(const auto& link) const {
        return all_->bodies[link.body].result - all_->bodies[link.other].result;
    }
    /// Once the bodies have moved by their `result`.
    [[nodiscard]] double gap_after(const auto& link) const {
        return link.frame.gap + dot(link.frame.normal, closing(link));
    }
    [[nodiscard]] double size_of(const Link& link) const {
        const double radius = all_->bodies[link.body].radius;
        const double size =
            all_->is_obstacle(link.other) ? radius : smaller(radius, all_->bodies[link.other].radius);
        if (size > 0)
            return size;
        // For a point, a little of the slower one's reach.
        const double reach = all_->movers[link.body].reach;
        const double other = all_->movers[link.other].reach;
        return (reach > 0 && other > 0 ? smaller(reach, other) : reach + other) / 1024;
    }
    /// A large group gets few sweeps, and counts on starting from the last step's forces. Its velocities
    /// get the most, as what they are left to approach by is the next step's overlap.
    [[nodiscard]] int sweeps(int if_large) const {
        const std::size_t count = all_->touches.size();
        return count >= least_large_solve ? if_large
                                          : std::clamp(1024 / static_cast<int>(count + 1), 16, 256);
    }

    bool solve(int limit) {
        if constexpr (Capacity == unbounded) {
            if (all_->rows.size() >= least_large_solve)
                return large_.run(*all_, limit, planar_, rough_);
        }
        return Solver<double, Touch>{all_->bodies, all_->touches, all_->rows}.solve(work_, limit);
    }

    void begin(double from) {
        const auto lies_flat = [&](std::uint32_t body) {
            return all_->bodies[body].velocity.z == 0 && all_->bodies[body].acceleration.z == 0;
        };
        planar_ = true;
        deep_ = rough_ = false;
        for (const std::uint32_t body : all_->members) {
            all_->move_to(body, from);
            all_->note_leg(body, true);
            all_->bodies[body].acceleration = all_->movers[body].free.acceleration;
            all_->movers[body].support = none;
            all_->movers[body].tolerance = 1e-6 * all_->path_at(body, from).travel(span_);
            planar_ = planar_ && lies_flat(body);
        }
        at_obstacles_.clear();
        obstacles_.clear();
        for (const std::uint32_t index : all_->member_links) {
            Link& link = all_->links[index];
            if (all_->is_obstacle(link.other)) {
                all_->move_to(link.other, from);
                planar_ = planar_ && lies_flat(link.other);
                if (obstacles_.empty() || obstacles_[obstacles_.size() - 1] != link.other)
                    obstacles_.push_back(link.other);
                if (at_obstacles_.empty() || at_obstacles_[at_obstacles_.size() - 1] != link.body)
                    at_obstacles_.push_back(link.body);
            }
            if (from > 0)
                link.frame = all_->frame_of(link, all_->relative_at(link, from).position);
            link.in_solve = false;
            link.size = size_of(link);
            planar_ = planar_ && link.frame.normal.z == 0;
            rough_ = rough_ || link.friction > 0;
            deep_ = deep_ || is_deep(link);
        }
    }

    /// An overlap that no step leaves, so the caller made it. It is undone whatever energy that takes.
    [[nodiscard]] bool is_deep(const Link& link) const {
        const double allowed = all_->is_obstacle(link.other) ? 0 : deepest_overlap * link.size;
        return link.frame.gap < -allowed && link.frame.gap < -allowed - (4 * all_->slop(link));
    }

    void start_from_free_shifts(double from) {
        for (const std::uint32_t body : all_->members)
            all_->bodies[body].result = shift_of(body, from);
        for (const std::uint32_t body : obstacles_)
            all_->bodies[body].result = shift_of(body, from);
    }

    /// Neighbours in the list of links share a body, and so would wait for each other in a sweep. A large
    /// solve sees to that itself, and converges better in the list's order.
    void line_up_links() {
        const std::size_t count = all_->member_links.size();
        const std::size_t strand = count < 2 * least_large_solve ? (count + 7) / 8 : 1;
        waiting_.clear();
        for (std::size_t first = 0; first < strand; ++first)
            for (std::size_t place = first; place < count; place += strand)
                waiting_.push_back(all_->member_links[place]);
    }

    /// Takes in the links that the displacements as they stand would close, or nearly. True if one would
    /// overlap.
    bool add_touches() {
        bool urgent = false;
        std::size_t left = 0;
        for (const std::uint32_t index : waiting_) {
            Link& link = all_->links[index];
            const double gap = gap_after(link);
            const double least = smaller(gap, link.frame.gap);
            const double margin = tolerable_overlap * link.size;
            const bool close = least <= margin || all_->is_obstacle(link.other) ||
                               least <= margin + (length(closing(link)) / 2);
            if (!close || all_->is_hidden(link, never)) {
                waiting_[left++] = index;
                continue;
            }
            link.in_solve = true;
            urgent = urgent || gap < 0;
            Touch& touch = all_->add_touch(index);
            touch.row.grip = link.friction > 0 ? Grip::limited : Grip::none;
            touch.row.tolerance = all_->movers[link.body].tolerance;
            touch.row.bias =
                link.frame.gap < 0 ? smaller(link.frame.gap + all_->slop(link), 0.0) : link.frame.gap;
            Notes& notes = notes_.emplace_back();
            notes.size = link.size;
            if (const Recollection* last = all_->recall(link)) {
                notes.forces = last->forces;
                touch.row.push = push_of(last->forces[0], touch, span_ * span_);
            }
        }
        waiting_.resize(left);
        return urgent;
    }

    static Push<double> push_of(const Push<float>& force, const Touch& touch, double scale) {
        return scale *
               Push<double>{force.normal, across(converted<double>(force.tangent), touch.frame.normal)};
    }
    static Push<float> force_of(const Push<double>& push, double scale) {
        return converted<float>((1 / scale) * push);
    }

    /// The part of their overlaps that bodies undo in this step: what the energy lost in the last will pay
    /// for.
    [[nodiscard]] double recovery() const {
        double spare = 0;
        for (const std::uint32_t body : all_->members)
            spare += all_->movers[body].spare;
        double cost = 0;
        for (const Touch& touch : all_->touches) {
            cost += 2 * touch.shares.mass * touch.row.push.normal / (span_ * span_) *
                    larger(-touch.frame.gap, 0.0);
        }
        constexpr double most = 0.25;
        return deep_ || most * cost <= spare ? most : spare / cost;
    }

    /// Leaves each body's displacement in its `result`.
    void displace(double from) {
        all_->clear_touches();
        notes_.clear();
        line_up_links();
        start_from_free_shifts(from);
        add_touches();
        const double recovered = recovery();
        std::size_t ready = 0;
        int limit = sweeps(10);
        for (int attempt = 0; attempt < 6; ++attempt) {
            for (; ready < all_->touches.size(); ++ready) {
                Touch& touch = all_->touches[ready];
                touch.row.bias *= touch.row.bias < 0 && touch.shares.other > 0 ? recovered : 1;
            }
            if (attempt > 0)
                start_from_free_shifts(from);
            if (!solve(limit)) {
                start_from_free_shifts(from);
                return;
            }
            const bool sunk = std::any_of(all_->rows.begin(), all_->rows.end(), [&](std::uint32_t index) {
                const Touch& touch = all_->touches[index];
                return gap_after(touch) <
                       smaller(touch.frame.gap, 0.0) - (tolerable_overlap * notes_[index].size);
            });
            if (!add_touches() && !sunk)
                return;
            limit += sunk ? limit / 2 : 0;
        }
    }

    void confine() {
        for (const std::uint32_t index : all_->members) {
            Body<double>& body = all_->bodies[index];
            const Mover& mover = all_->movers[index];
            const Point moved = body.position - mover.free.position;
            body.result = at_most(body.result, larger(mover.reach - length(moved), 0.0));
        }
    }

    /// How far the body's displacement takes it into the obstacle, or further in than rounding had it.
    [[nodiscard]] double intrusion(const Link& link) const {
        return std::clamp(link.frame.gap, -all_->slop(link), 0.0) - gap_after(link);
    }

    /// The part of the relative displacement after which the gap is `least`; 1 if it never gets so low.
    [[nodiscard]] double part_until(const Link& link, double least) const {
        const double after = gap_after(link);
        return after < least && least <= link.frame.gap ? (link.frame.gap - least) / (link.frame.gap - after)
                                                        : 1;
    }

    void keep_out_of_obstacles() {
        for (const std::uint32_t index : at_obstacles_) {
            Point& shift = all_->bodies[index].result;
            const auto for_obstacles = [&](auto visit) {
                all_->for_links(index, [&](std::uint32_t /*index*/, const Link& link) {
                    if (link.in_solve && all_->is_obstacle(link.other))
                        visit(link);
                });
            };
            bool moved = true;
            for (int round = 0; round < 16 && std::exchange(moved, false); ++round) {
                for_obstacles([&](const Link& link) {
                    if (const double depth = intrusion(link); depth > 0) {
                        shift = shift + (depth * link.frame.normal);
                        moved = true;
                    }
                });
            }
            if (moved) { // in a narrow wedge, it stops where it first meets a side
                for_obstacles([&](const Link& link) {
                    const Point carried = all_->bodies[link.other].result;
                    const double least = smaller(link.frame.gap, -all_->slop(link));
                    shift = carried + (part_until(link, least) * (shift - carried));
                });
            }
        }
    }

    /// The part of their displacements after which two balls have sunk into each other as far as they may.
    [[nodiscard]] double part_allowed(const Link& link) const {
        if (all_->is_obstacle(link.other) || is_deep(link))
            return 1;
        // One that has sunk far may creep on, so that a solve that falls short doesn't halt the rest.
        const double least =
            std::clamp(link.frame.gap - (link.size / 256), -0.9 * deepest_overlap * link.size,
                       -0.8 * deepest_overlap * link.size);
        return part_until(link, smaller(least, link.frame.gap));
    }

    /// The last resort against one ball passing through another: the whole group moves only this `part` of
    /// the way. True if it is held to under half, and not in free flight.
    bool keep_apart(double part) {
        if (part == 1)
            return false;
        Point drift;
        double mass = 0;
        const bool anchored = !obstacles_.empty();
        for (const std::uint32_t index : all_->members) {
            const Body<double>& body = all_->bodies[index];
            drift = drift + (body.result / body.weight);
            mass += 1 / body.weight;
        }
        drift = anchored ? Point{} : drift / mass;
        for (const std::uint32_t index : all_->members)
            all_->bodies[index].result = drift + (part * (all_->bodies[index].result - drift));
        keep_out_of_obstacles();
        keep_closed_touches();
        return anchored && part < 0.5;
    }

    /// Leaves as rows the touches that the displacements close, and gives the least `part_allowed`.
    double keep_closed_touches() {
        double part = 1;
        std::size_t count = 0;
        all_->rows.resize(all_->touches.size());
        for (std::uint32_t index = 0; index < all_->touches.size(); ++index) {
            const Touch& touch = all_->touches[index];
            const double gap = gap_after(touch);
            all_->rows[count] = index;
            count += (touch.row.push.normal > 0 ? 0 : gap) <= 16 * touch.row.tolerance ? 1U : 0U;
            if (gap < -0.8 * deepest_overlap * notes_[index].size)
                part = smaller(part, part_allowed(all_->links[touch.link]));
        }
        all_->rows.resize(count);
        for (const std::uint32_t index : waiting_)
            part = smaller(part, part_allowed(all_->links[index]));
        return part;
    }

    void move() {
        for (const std::uint32_t index : all_->members) {
            Body<double>& body = all_->bodies[index];
            Mover& mover = all_->movers[index];
            mover.strayed = larger(mover.strayed, length(body.position + body.saved - mover.free.position));
            body.position = body.position + body.saved;
            mover.since = all_->step;
            mover.deflected = true;
        }
    }

    /// Impacts, for a few rounds; then the step's forces; then the impulses that leave nothing approaching.
    void collide() {
        for (const std::uint32_t index : all_->rows) {
            Touch& touch = all_->touches[index];
            notes_[index].forces[0] = force_of(touch.row.push, span_ * span_);
            // What the forces add in a step is no impact, but is for the lasting contact to bear.
            const double slow = span_ * larger(all_->movers[touch.body].pull, all_->movers[touch.other].pull);
            const double least = touch.restitution == 1 ? slow / 128 : slow;
            touch.blow = {.least_approach = least, .least_rebound = touch.restitution * least};
        }
        striking_ = all_->rows;
        Impacts<double, Touch>{all_->bodies, all_->touches, striking_, work_}.strike_rounds(
            static_cast<std::size_t>(sweeps(12) / 4), 8);
        for (const std::uint32_t index : all_->rows) {
            Touch& touch = all_->touches[index];
            const double approach = dot(touch.frame.normal, all_->bodies[touch.other].velocity -
                                                                all_->bodies[touch.body].velocity);
            // An elastic impact that the rounds didn't get to waits for the next step.
            touch.row = {.bias =
                             touch.restitution == 1 && approach > touch.blow.least_approach ? approach : 0,
                         .grip = touch.friction > 0 ? Grip::limited : Grip::none,
                         .tolerance = 1e-6 * (touch.blow.least_approach + std::abs(approach)),
                         .push = push_of(notes_[index].forces[1], touch, span_)};
        }
        hold();
    }

    void hold() {
        const auto kick = [&](Body<double>& body) {
            body.result = body.velocity + (span_ * body.acceleration);
        };
        for (const std::uint32_t body : obstacles_)
            kick(all_->bodies[body]);
        for (const std::uint32_t body : all_->members) {
            kick(all_->bodies[body]);
            all_->movers[body].memories = 0;
        }
        if (!solve(sweeps(16)))
            return;
        for (const std::uint32_t body : all_->members)
            all_->bodies[body].velocity = all_->bodies[body].result;
        for (const std::uint32_t index : all_->rows) {
            const Touch& touch = all_->touches[index];
            Link& link = all_->links[touch.link];
            link.touching = touch.row.push.normal > 0;
            if (link.touching && span_ > all_->step / 2)
                all_->remember(link, {notes_[index].forces[0], force_of(touch.row.push, span_)});
        }
    }

    Records<Capacity>* all_ = nullptr;           ///< only within `run`
    List<std::uint32_t, Capacity> at_obstacles_; ///< the members that are linked to one
    List<std::uint32_t, Capacity> obstacles_;    ///< the bodies that carry those, some more than once
    List<std::uint32_t, Capacity> waiting_;      ///< the links that are not yet touches
    List<Notes, Capacity> notes_;
    List<std::uint32_t, Capacity> striking_; ///< the rows, for impacts to reorder
    LargeSolves large_;
    double span_ = 0;
    Work work_ = 0;
    bool deep_ = false;
    bool planar_ = true; ///< nothing in the group has a part along z
    bool rough_ = false; ///< some link has friction
};

} // namespace stepwell::detail::contact
