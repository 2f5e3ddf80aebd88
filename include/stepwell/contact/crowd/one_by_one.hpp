// A group's step, impact by impact. Between impacts each body follows a parabola, in flight or on one flat
// obstacle. It gives up where that no longer holds, or the impacts are too many.
#pragma once

#include <stepwell/contact/crowd/records.hpp>
#include <stepwell/contact/impacts.hpp>

#include <algorithm>
#include <cmath>

namespace stepwell::detail::contact {

/// The first time after 0 at which gap + speed t + acceleration t^2 / 2 falls to 0.
inline double time_to_close(double gap, double speed, double acceleration) {
    const double square = (speed * speed) - (2 * acceleration * gap);
    if (speed < 0)
        return square < 0 ? never : 2 * gap / (std::sqrt(square) - speed);
    return acceleration < 0 ? (std::sqrt(square) + speed) / -acceleration : never;
}

template <std::size_t Capacity>
class OneByOne {
public:
    /// Moves the group on, and gives the time that it got to.
    double run(Records<Capacity>& records) {
        all_ = &records;
        queue_.clear();
        for (const std::uint32_t index : records.member_links)
            if (!schedule(index, 0))
                return 0;
        work_ = (Work{1} << 18) + (256 * std::ssize(records.member_links));
        while (!queue_.empty()) {
            std::pop_heap(queue_.begin(), queue_.end());
            const Entry next = queue_[queue_.size() - 1];
            queue_.pop_back();
            if (records.links[next.link].due == next.time && (work_ < 0 || !meet(next.link, next.time)))
                return next.time;
        }
        return records.step;
    }

private:
    /// Lossy impacts are on their way to a pile, so fewer of them are followed.
    static constexpr Work lossy_impact = 1024;

    struct Entry {
        double time = 0;
        std::uint32_t link = 0;
        /// The earliest is the greatest.
        friend bool operator<(Entry a, Entry b) {
            return a.time != b.time ? a.time > b.time : a.link > b.link;
        }
    };

    /// Sizes below which a link's gap, speed and acceleration are rounding error.
    struct Floor {
        double gap;
        double speed;
        double acceleration;
    };

    [[nodiscard]] Floor floor_of(const Link& link) const {
        const double reach = all_->movers[link.body].reach + all_->movers[link.other].reach;
        const double speed = 64 * epsilon<double> * reach / all_->step;
        // An acceleration is the difference of two of the caller's velocities.
        return {8 * epsilon<double> * all_->magnitude(link), speed,
                speed / all_->step * (coarse() ? all_->rounding / epsilon<double> / 16 : 1)};
    }

    [[nodiscard]] bool coarse() const { return all_->rounding > epsilon<double>; }

    /// A hop that would last under 1/64 of the step is none.
    [[nodiscard]] double resting_speed(double pressing) const {
        return larger(pressing, 0.0) * all_->step / 128;
    }

    /// Whether a closed link needs a force to keep it so.
    [[nodiscard]] bool pressed(const Frame<double>& frame, const Path& path, const Floor& floor) const {
        const double pressing = -dot(frame.normal, path.acceleration);
        return pressing > floor.acceleration && dot(frame.normal, path.velocity) <= resting_speed(pressing);
    }

    /// Every obstacle is convex, so it lies behind its tangent plane: each try goes as far as that plane.
    double next_contact(const Link& link, double now) {
        const Floor floor = floor_of(link);
        const Path start = all_->relative_at(link, now);
        double wait = 0;
        for (int tries = 0; tries < 64; ++tries, --work_) {
            const Path path = start.after(wait);
            const Frame<double> frame = all_->frame_of(link, path.position);
            const double speed = dot(frame.normal, path.velocity);
            const double acceleration = dot(frame.normal, path.acceleration);
            if (frame.gap > floor.gap)
                wait += time_to_close(frame.gap, speed, acceleration);
            else if (speed < -2 * floor.speed || pressed(frame, path, floor))
                break;
            else
                wait += acceleration < -floor.acceleration ? time_to_close(0, speed, acceleration) : never;
            if (!(now + wait <= all_->step))
                return never;
        }
        return now + wait;
    }

    /// When friction stops the slip on a support.
    [[nodiscard]] double next_stop(const Link& link, double now) const {
        const Path path = all_->relative_at(link, now);
        const double slowing = -dot(path.velocity, path.acceleration);
        return link.friction > 0 && slowing > 0 ? now + (dot(path.velocity, path.velocity) / slowing) : never;
    }

    /// False if the link is no case for this class.
    bool schedule(std::uint32_t index, double now) {
        Link& link = all_->links[index];
        if (now == 0 && link.frame.gap < -all_->slop(link))
            return false;
        const double due =
            all_->movers[link.body].support == index ? next_stop(link, now) : next_contact(link, now);
        link.due = never;
        if (due <= all_->step) {
            if (queue_.size() >= 2 * all_->member_links.size())
                drop_stale_entries();
            link.due = due;
            queue_.push_back({due, index});
            std::push_heap(queue_.begin(), queue_.end());
        }
        return true;
    }

    void drop_stale_entries() {
        queue_.clear();
        for (const std::uint32_t index : all_->member_links)
            if (all_->links[index].due <= all_->step)
                queue_.push_back({all_->links[index].due, index});
        std::make_heap(queue_.begin(), queue_.end());
    }

    void join(std::uint32_t body, double now) {
        all_->move_to(body, now);
        if (!all_->is_obstacle(body) && std::exchange(all_->movers[body].visit, all_->visit) != all_->visit)
            cluster_.push_back(body);
    }

    /// Finds the bodies that closed links join to this one, and makes those links the touches.
    void gather(std::uint32_t first, double now) {
        ++all_->visit;
        cluster_.clear();
        all_->clear_touches();
        join(all_->links[first].body, now);
        for (std::size_t next = 0; next < cluster_.size(); ++next) {
            all_->for_links(cluster_[next], [&](std::uint32_t index, Link& link) {
                if (std::exchange(link.visit, all_->visit) == all_->visit)
                    return;
                --work_;
                const Path path = all_->relative_at(link, now);
                const Floor floor = floor_of(link);
                link.frame = all_->frame_of(link, path.position);
                if (link.frame.gap <= 4 * floor.gap || all_->movers[link.body].support == index) {
                    join(link.body, now);
                    join(link.other, now);
                    all_->add_touch(index).blow = thresholds(link, path, floor);
                }
            });
        }
    }

    [[nodiscard]] Blow<double> thresholds(const Link& link, const Path& path, const Floor& floor) const {
        const Point free =
            all_->movers[link.body].free.acceleration - all_->movers[link.other].free.acceleration;
        const double pressing =
            larger(0.0, -smaller(dot(link.frame.normal, path.acceleration), dot(link.frame.normal, free)));
        // The caller's rounding of a moving obstacle can leave a body that far above it.
        const double dropped = link.other != ground && all_->is_obstacle(link.other) ? all_->slop(link) : 0;
        return {.least_approach = floor.speed,
                .least_rebound = larger(resting_speed(pressing), std::sqrt(2 * pressing * dropped))};
    }

    /// Lets the body rest or slide on the link's flat obstacle. False if it could leave its face.
    bool support(std::uint32_t index, double now) {
        const Link& link = all_->links[index];
        const Point normal = link.frame.normal;
        const Path path = all_->relative_at(link, now);
        Point slip = across(path.velocity, normal);
        slip = length(slip) > 4 * floor_of(link).speed ? slip : Point{};
        const Point pull = across(path.acceleration, normal);
        const double limit = -link.friction * dot(normal, path.acceleration);
        const Point friction = slip == Point{} ? at_most(pull, limit) : limit * unit(slip, {});
        const Path sliding{path.position, slip, pull - friction};
        Body<double>& body = all_->bodies[link.body];
        body.velocity = all_->bodies[link.other].velocity + sliding.velocity;
        body.acceleration = all_->bodies[link.other].acceleration + sliding.acceleration;
        all_->movers[link.body].support = index;
        const Surface<double>& surface = all_->surfaces[link.surface];
        return surface.shape != Shape::wall ||
               beyond(surface, path.position - surface.origin, Feature::face) +
                       sliding.travel(all_->step - now) <=
                   0;
    }

    [[nodiscard]] bool needs_force(const Touch& touch, double now) const {
        const Link& link = all_->links[touch.link];
        return pressed(link.frame, all_->relative_at(link, now), floor_of(link));
    }

    /// False unless each lasting contact is a body's only one, and with a flat obstacle.
    bool choose_supports(double now) {
        for (const std::uint32_t body : cluster_) {
            all_->movers[body].support = none;
            all_->movers[body].deflected = true;
            all_->bodies[body].acceleration = all_->movers[body].free.acceleration;
        }
        for (const Touch& touch : all_->touches) {
            const bool flat_obstacle = all_->is_obstacle(touch.other) && touch.frame.radius == 0;
            if (flat_obstacle && all_->movers[touch.body].support == none && needs_force(touch, now) &&
                !support(touch.link, now)) {
                return false;
            }
        }
        return std::none_of(all_->touches.begin(), all_->touches.end(), [&](const Touch& touch) {
            return all_->movers[touch.body].support != touch.link && needs_force(touch, now);
        });
    }

    bool meet(std::uint32_t first, double now) {
        gather(first, now);
        // Rounding can sink a body into a floor, where it would meet the next tile at a slant.
        if (std::any_of(all_->touches.begin(), all_->touches.end(), [&](const Touch& touch) {
                return all_->is_hidden(all_->links[touch.link], -4 * floor_of(all_->links[touch.link]).gap);
            })) {
            return false;
        }
        const bool ended = Impacts<double, Touch>{all_->bodies, all_->touches, all_->rows, work_}.resolve();
        all_->note_hits(now);
        work_ -= all_->links[first].restitution < 1 && now > 0 ? lossy_impact : 16;
        if (!ended || !choose_supports(now))
            return false;
        ++all_->visit;
        bool good = true;
        for (const std::uint32_t body : cluster_) {
            all_->note_leg(body, false);
            all_->for_links(body, [&](std::uint32_t index, Link& link) {
                good =
                    good && (std::exchange(link.visit, all_->visit) == all_->visit || schedule(index, now));
            });
        }
        return good;
    }

    Records<Capacity>* all_ = nullptr; ///< only within `run`
    List<Entry, 2 * Capacity> queue_;
    List<std::uint32_t, Records<Capacity>::most_bodies> cluster_;
    Work work_ = 0;
};

} // namespace stepwell::detail::contact
