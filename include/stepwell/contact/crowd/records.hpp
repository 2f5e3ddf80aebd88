// What a crowd's step works on. It is always in double, whatever the precision of the state.
#pragma once

#include <stepwell/contact/crowd/list.hpp>
#include <stepwell/contact/solver.hpp>

#include <array>
#include <cstdint>
#include <span>

namespace stepwell::detail::contact {

using Point = Triple<double>;

inline constexpr std::uint32_t none = ~std::uint32_t{0};
inline constexpr double never = 1e300;
/// A group that has been still for so many steps sleeps.
inline constexpr std::uint8_t steps_to_sleep = 60;

/// A parabola.
struct Path {
    Point position;
    Point velocity;
    Point acceleration;

    [[nodiscard]] Point shift(double time) const { return time * (velocity + ((time / 2) * acceleration)); }
    [[nodiscard]] Path after(double time) const {
        return {position + shift(time), velocity + (time * acceleration), acceleration};
    }
    /// No point within that time is further from the start.
    [[nodiscard]] double travel(double time) const {
        return time * (length(velocity) + (time / 2 * length(acceleration)));
    }
};

/// A body's part in one step. Its `Body` holds where it has got to, at the time `since`.
struct Mover {
    Path free;            ///< from the step's start, were there no contacts
    double since = 0;     ///< counted from the step's start
    double reach = 0;     ///< it is linked to all that it could meet within this distance of its start
    double strayed = 0;   ///< how far from its start it may have been
    double pull = 0;      ///< the size of the free acceleration
    double tolerance = 0; ///< of its displacement, if its group is solved all at once
    double spare = 0;     ///< its share of the energy that its group lost in the last step
    double owed = 0;      ///< what missing work is to add to the square of its speed
    std::uint32_t first_link = none;
    std::uint32_t support = none; ///< the link with the flat obstacle that it rests or slides on
    std::uint32_t group = 0;      ///< the last that it was solved in; 0 for none
    std::uint32_t visit = 0;
    std::uint8_t memories = 0;   ///< how many of its recollections are in use
    std::uint8_t calm_steps = 0; ///< for how many in a row its whole group has been still
    bool searching = false;      ///< its links are yet to be found
    bool pending = false;        ///< its group is yet to be solved
    bool asleep = false;         ///< it stays as it is, unless a body that isn't comes within reach
    bool deflected = false;      ///< a contact changed its path
    bool touching = false;       ///< it ends the step resting or sliding
    bool carried = false;        ///< an obstacle took it along before the step began
};

/// A body and something that it may meet in this step.
struct Offer {
    std::uint32_t body = 0;
    std::uint32_t other = ground;
    std::uint32_t surface = none; ///< none between two balls
    std::uint32_t source = 0;     ///< the caller's name for the contact
    double clearance = 0;
    double restitution = 0;
    double friction = 0;
    std::int8_t side = 0; ///< of a sheet or a wall's face, if the position may not show it
};

/// An offer that is within reach.
struct Link : Offer {
    bool touching = false; ///< it ends the step as a lasting contact
    bool in_solve = false;
    std::uint32_t visit = 0;
    std::array<std::uint32_t, 2> next{}; ///< of the links of `body`, and of `other`
    double size = 0;                     ///< what an overlap is measured against
    double due = never;                  ///< when it next needs attention
    Frame<double> frame{};
};

/// A link in a solve.
struct Touch {
    std::uint32_t body = 0;
    std::uint32_t other = ground;
    Shares<double> shares;
    double friction = 0;
    Frame<double> frame;
    Row<double> row{};
    Blow<double> blow{};
    double restitution = 0;
    std::uint32_t link = 0;
};

/// The forces of a lasting contact in the last step, where this step's solves start.
struct Recollection {
    std::uint32_t other = none;
    std::uint32_t source = 0;
    std::array<Push<float>, 2> forces{}; ///< on the displacement, and on the velocity
};

/// An impact to report.
struct Hit {
    double time = 0; ///< from the step's start
    std::uint32_t link = 0;
    std::uint32_t group = 0;
    std::uint32_t order = 0;
    Point position;
    Point normal;
    double speed = 0;
};

/// A body's path from some time in the step, until its next leg.
struct Leg {
    std::uint32_t body = 0;
    std::uint32_t group = 0;
    double time = 0;
    Path path;
    bool straight = false; ///< only its start and the step's end are known
};

/// With a bounded capacity, that is the most links.
template <std::size_t Capacity>
struct Records {
    static constexpr std::size_t most_bodies = bodies_of(Capacity);
    static constexpr std::size_t most_hits = Capacity == unbounded ? unbounded : 128 + (4 * Capacity);

    double step = 0;
    double shadow = 0;                 ///< see `shadow_of`
    double rounding = epsilon<double>; ///< of the caller's positions
    List<Body<double>, most_bodies> bodies;
    List<Mover, most_bodies> movers;
    List<std::array<Recollection, 8>, most_bodies> memories;
    List<Surface<double>, Capacity> surfaces; ///< of no thickness: links have the clearance
    List<Link, Capacity> links;
    List<Hit, most_hits> hits;
    List<Leg, most_hits> legs; ///< in order of time within a group
    bool traced = false;       ///< the `legs` are wanted, and none is missing

    // The group that is being solved: bodies that links join, but not by way of an obstacle.
    std::uint32_t group = 0;
    std::uint32_t visit = 0;
    List<std::uint32_t, most_bodies> members;
    List<std::uint32_t, Capacity> member_links;
    List<Touch, Capacity> touches;
    List<std::uint32_t, Capacity> rows;

    [[nodiscard]] bool is_obstacle(std::uint32_t body) const { return bodies[body].weight == 0; }

    /// Whether the body's step has ended elsewhere than the method took it, and not at rest.
    [[nodiscard]] bool diverted(std::uint32_t body) const {
        return movers[body].group != 0 && movers[body].calm_steps == 0;
    }

    template <class Visit>
    void for_links(std::uint32_t body, Visit visitor) {
        for (std::uint32_t index = movers[body].first_link; index != none;) {
            const std::uint32_t next = links[index].next[links[index].body == body ? 0 : 1];
            visitor(index, links[index]);
            index = next;
        }
    }

    [[nodiscard]] Path path_at(std::uint32_t index, double time) const {
        const Body<double>& body = bodies[index];
        return Path{body.position, body.velocity, body.acceleration}.after(time - movers[index].since);
    }

    /// Of the link's body, as its other sees it.
    [[nodiscard]] Path relative_at(const Link& link, double time) const {
        const Path body = path_at(link.body, time);
        const Path other = path_at(link.other, time);
        return {body.position - other.position, body.velocity - other.velocity,
                body.acceleration - other.acceleration};
    }

    void place(std::uint32_t index, const Path& path, double time) {
        bodies[index].position = path.position;
        bodies[index].velocity = path.velocity;
        bodies[index].acceleration = path.acceleration;
        movers[index].since = time;
    }

    void move_to(std::uint32_t index, double time) {
        Mover& mover = movers[index];
        if (is_obstacle(index)) {
            place(index, mover.free.after(time), time);
        } else if (time != mover.since) {
            const Body<double>& body = bodies[index];
            const Path path{body.position, body.velocity, body.acceleration};
            mover.strayed = larger(mover.strayed, length(path.position - mover.free.position) +
                                                      path.travel(time - mover.since));
            place(index, path.after(time - mover.since), time);
        }
    }

    /// `offset` is the body's position less the other's.
    [[nodiscard]] Frame<double> frame_of(const Offer& link, Point offset) const {
        if (link.surface != none)
            return obstacle_frame(link, offset);
        const double distance = length(offset);
        const double gap = distance - link.clearance;
        // Balls at one point part along x, the one axis that every body has.
        return {distance > 0 ? offset / distance : Point{1, 0, 0}, gap, gap, distance};
    }

    [[nodiscard]] Frame<double> obstacle_frame(const Offer& link, Point offset) const {
        const Surface<double>& surface = surfaces[link.surface];
        offset = offset - surface.origin;
        Frame<double> frame = link.side == 0 ? nearest_frame_at(surface, offset)
                                             : frame_at<double>(surface, offset, link.side, Feature::face);
        frame.distance = frame.gap -= link.clearance;
        return frame;
    }

    /// The size of the numbers that the link's gap is computed from.
    [[nodiscard]] double magnitude(const Link& link) const {
        Point sizes =
            magnitudes(movers[link.body].free.position) + magnitudes(movers[link.other].free.position);
        if (link.surface != none)
            sizes = sizes + magnitudes(surfaces[link.surface].origin);
        return sizes.x + sizes.y + sizes.z + link.clearance + movers[link.body].reach;
    }

    /// An overlap that rounding in the caller's numbers explains.
    [[nodiscard]] double slop(const Link& link) const {
        const double slop = larger(rounding, 32 * epsilon<double>) * magnitude(link);
        return link.clearance > 0 ? smaller(slop, link.clearance / 8) : slop;
    }

    /// Whether a flat obstacle, with a gap under `within`, keeps the body from this one, which it would
    /// otherwise trip over.
    bool is_hidden(const Link& link, double within) {
        bool hidden = false;
        if (is_obstacle(link.other) && link.frame.radius > 0) {
            for_links(link.body, [&](std::uint32_t /*index*/, const Link& flat) {
                hidden =
                    hidden || (is_obstacle(flat.other) && flat.frame.radius == 0 && flat.frame.gap < within &&
                               bodies[flat.other].velocity == bodies[link.other].velocity &&
                               lies_behind(link.frame, flat.frame, 4 * slop(link)));
            });
        }
        return hidden;
    }

    Touch& add_touch(std::uint32_t index) {
        const Link& link = links[index];
        rows.push_back(static_cast<std::uint32_t>(touches.size()));
        Touch& touch = touches.emplace_back();
        touch.body = link.body;
        touch.other = link.other;
        touch.shares = shares_of<double>(bodies[link.body].weight, bodies[link.other].weight);
        touch.friction = link.friction;
        touch.frame = link.frame;
        touch.restitution = link.restitution;
        touch.link = index;
        return touch;
    }

    void clear_touches() {
        touches.clear();
        rows.clear();
    }

    /// Notes the impacts that the touches have had, which are quicker than their `least_rebound`.
    void note_hits(double time) {
        for (const Touch& touch : touches) {
            if (touch.blow.speed > touch.blow.least_rebound &&
                (Capacity == unbounded || hits.size() < most_hits)) {
                hits.push_back({time, touch.link, group, static_cast<std::uint32_t>(hits.size()),
                                bodies[touch.body].position, touch.frame.normal, touch.blow.speed});
            }
        }
    }

    /// Notes that the body goes on from where it has got to.
    void note_leg(std::uint32_t body, bool straight) {
        traced = traced && (Capacity == unbounded || legs.size() < most_hits);
        if (traced) {
            const double since = movers[body].since;
            legs.push_back({body, group, since, path_at(body, since), straight});
        }
    }

    /// Null if the link bore no force in the last step.
    [[nodiscard]] const Recollection* recall(const Link& link) const {
        for (const Recollection& entry : std::span(memories[link.body]).first(movers[link.body].memories))
            if (entry.other == link.other && entry.source == link.source)
                return &entry;
        return nullptr;
    }

    void remember(const Link& link, const std::array<Push<float>, 2>& forces) {
        if (std::uint8_t& count = movers[link.body].memories; count < memories[link.body].size())
            memories[link.body][count++] = {link.other, link.source, forces};
    }
};

} // namespace stepwell::detail::contact
