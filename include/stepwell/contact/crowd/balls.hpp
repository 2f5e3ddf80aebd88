// The `advance` of many balls: the caller's arrays and obstacles in a crowd's terms, and which balls sleep.
#pragma once

#include <stepwell/contact/crowd/box_tree.hpp>
#include <stepwell/contact/crowd/crowd_step.hpp>
#include <stepwell/contact/precise.hpp>
#include <stepwell/contact/riding.hpp>
#include <stepwell/contact/state.hpp>

#include <span>
#include <vector>

namespace stepwell::detail::contact {

/// Ball i is body i + 1, and the obstacles that move come after the balls.
class Balls {
public:
    /// Where the method takes a ball that meets nothing.
    struct End {
        Point position;
        Point velocity;
    };

    [[nodiscard]] std::size_t size() const { return count_; }
    [[nodiscard]] const Body<double>& body(std::size_t ball) const { return crowd_.bodies[ball + 1]; }
    [[nodiscard]] const Mover& mover(std::size_t ball) const { return crowd_.movers[ball + 1]; }
    [[nodiscard]] const CrowdStep<unbounded>& crowd() const { return crowd_; }

    /// Starts a tick. `rounding` is the epsilon of the caller's numbers.
    template <Vector V>
    void begin(std::size_t count, const Material& material, std::span<const Obstacle<V>> obstacles,
               double step, double rounding, double shadow) {
        if (count != count_ || !(material == material_))
            crowd_.wake_all();
        if (count != count_) {
            crowd_.resize(1 + smaller(count, count_));
            crowd_.links.reserve(8 * count);
            crowd_.hits.reserve(2 * count);
        }
        count_ = count;
        ends_.resize(count);
        radii_.resize(count);
        material_ = material;
        last_step_ = std::exchange(crowd_.step, step);
        jumps_.assign(obstacles.size(), 0);
        jolted_.clear();
        crowd_.rounding = rounding;
        crowd_.shadow = shadow;
        crowd_.resize(1 + count);
        crowd_.surfaces.clear();
        for (std::size_t index = 0; index < obstacles.size(); ++index) {
            const Obstacle<V>& obstacle = obstacles[index];
            set_obstacle(index, {converted<double>(obstacle.detail_surface), obstacle.material,
                                 converted<double>(to_triple(obstacle.velocity))});
        }
        for (; barriers_.size() > obstacles.size(); barriers_.pop_back())
            wake_near(barriers_.back());
        sort_obstacles();
    }

    /// Whether the ball sleeps on, as nothing about it has changed. `pull()` is its acceleration.
    template <class Pull>
    bool sleeps(std::size_t ball, const Path& now, const BodyOptions& options, Pull pull) {
        Mover& mover = crowd_.movers[ball + 1];
        const Body<double>& body = crowd_.bodies[ball + 1];
        if (!mover.asleep)
            return false;
        if (!(now.position == body.position) || options.radius != radii_[ball]) {
            disturbed_ = true; // others may have been resting on it
        } else if (now.velocity == Point{} && 1 / options.mass == body.weight &&
                   pull() == mover.free.acceleration) {
            return true;
        }
        mover.asleep = false;
        mover.calm_steps = 0;
        return false;
    }

    /// Takes the ball along with each obstacle that it was on and that has changed its velocity.
    void carry(std::size_t ball, Path& start) {
        Mover& mover = crowd_.movers[ball + 1];
        const Body<double>& body = crowd_.bodies[ball + 1];
        mover.carried = false;
        if (!mover.touching || jolted_.empty())
            return;
        Rider<double> rider{start.position, start.velocity, crowd_.step * mover.free.acceleration,
                            crowd_.step, crowd_.rounding};
        const double closed =
            (length(rider.kick) * rider.step / 64) + (rider.rounding * length(body.position));
        const auto follow = [&](const Jolt& jolt) {
            const Barrier& barrier = barriers_[jolt.obstacle];
            const Surface<double> surface = grown(barrier.surface, body.radius, -1.0);
            const Point offset = body.position - jolt.expected_origin;
            return nearest_frame_at(surface, offset).distance <= closed &&
                   rider.follow(surface, side_at(surface, offset), barrier.velocity,
                                barrier.material.friction);
        };
        rider.follow_all([&] {
            const bool moved = std::count_if(jolted_.begin(), jolted_.end(), follow) != 0;
            mover.carried = mover.carried || moved;
            return moved;
        });
        start.position = rider.position;
        start.velocity = rider.velocity;
    }

    void set_ball(std::size_t ball, Path start, const End& end, const BodyOptions& options) {
        start.acceleration = (end.velocity - start.velocity) / crowd_.step;
        crowd_.set_body(static_cast<std::uint32_t>(ball + 1), start, 1 / options.mass,
                        options.radius > 0 ? options.radius : skin_of(start));
        radii_[ball] = options.radius;
        ends_[ball] = end;
    }

    /// False if too many balls are within reach of each other.
    bool run() {
        if (std::exchange(disturbed_, false))
            crowd_.wake_all();
        if (!crowd_.run([&] { search(); }))
            return false;
        for (std::uint32_t ball = 0; ball < count_; ++ball)
            crowd_.release(ball + 1, ends_[ball].position);
        return true;
    }

    /// Leaves the ball's new state in its `body`, but for `finish`, and puts it to sleep if it is ready.
    /// `pull(part, x, v)` is its acceleration after that part of the tick.
    template <class Pull>
    void land(std::size_t ball, Pull pull) {
        Mover& mover = crowd_.movers[ball + 1];
        Body<double>& body = crowd_.bodies[ball + 1];
        if (mover.asleep)
            return;
        if (mover.group == 0) {
            body.position = ends_[ball].position;
            body.velocity = ends_[ball].velocity;
            mover.memories = 0;
            mover.calm_steps =
                mover.free.velocity == Point{} && mover.free.acceleration == Point{} ? steps_to_sleep : 0;
        } else if (const auto index = static_cast<std::uint32_t>(ball + 1); crowd_.diverted(index)) {
            const End& free = ends_[ball];
            const Path& from = mover.free;
            if (const Point last = pull(1, body.position, free.velocity);
                !(last == pull(1, free.position, free.velocity))) {
                const Point first = pull(0, from.position, from.velocity);
                note_missing_work(
                    crowd_, index, first,
                    pull(0.5, 0.5 * (from.position + body.position), 0.5 * (from.velocity + free.velocity)),
                    last);
            }
        }
        if (mover.calm_steps >= steps_to_sleep) {
            mover.asleep = true;
            body.velocity = {};
            mover.free = {body.position, {}, pull(1, body.position, Point{})};
            const Path end = mover.free.after(crowd_.step);
            ends_[ball] = {end.position, end.velocity};
        }
    }

    void finish() { pay_missing_work(crowd_); }

private:
    struct Barrier {
        Surface<double> surface;
        Material material;
        Point velocity;
        friend bool operator==(const Barrier&, const Barrier&) = default;
    };

    /// An obstacle whose velocity has changed, and where the old one would have taken it.
    struct Jolt {
        std::size_t obstacle = 0;
        Point expected_origin;
    };

    /// The radius of a point: enough that rounding never leaves its side of a wall in doubt.
    [[nodiscard]] double skin_of(const Path& path) const {
        return larger(2 * crowd_.rounding, 1024 * epsilon<double>) *
               (length(path.position) + path.travel(crowd_.step) + extent_);
    }

    void wake_near(const Barrier& barrier) {
        const double travel = length(barrier.velocity) * crowd_.step;
        const Surface<double> surface = grown(barrier.surface, 0.0, -1.0);
        for (std::uint32_t index = 1; index <= count_; ++index) {
            Mover& mover = crowd_.movers[index];
            if (mover.asleep && nearest_frame_at(surface, mover.free.position - surface.origin).distance <=
                                    crowd_.bodies[index].radius + mover.reach + travel) {
                mover.calm_steps = 0;
                mover.asleep = false;
            }
        }
    }

    /// How far along its normal an obstacle is from where its velocity took it, if a change of speed explains
    /// that.
    [[nodiscard]] double jump_between(const Barrier& old, const Barrier& now) const {
        const double jump =
            dot(now.surface.normal, now.surface.origin - old.surface.origin - (last_step_ * old.velocity));
        return std::abs(jump) <= last_step_ * (length(old.velocity) + length(now.velocity)) ? jump : 0;
    }

    void set_obstacle(std::size_t index, const Barrier& barrier) {
        if (index == barriers_.size()) {
            barriers_.push_back(barrier);
            wake_near(barrier);
        } else if (!(barrier == barriers_[index]) || !(barrier.velocity == Point{})) {
            const Barrier& old = barriers_[index];
            jumps_[index] = jump_between(old, barrier);
            if (!(old.velocity == barrier.velocity))
                jolted_.push_back({index, old.surface.origin + (last_step_ * old.velocity)});
            wake_near(std::exchange(barriers_[index], barrier));
            wake_near(barrier);
        }
        crowd_.add_surface(barrier.surface);
    }

    /// Gives those that move a body, and puts those that have bounds in a tree.
    void sort_obstacles() {
        carriers_.clear();
        endless_.clear();
        bounded_.clear();
        extent_ = 0;
        for (std::uint32_t index = 0; index < barriers_.size(); ++index) {
            const Barrier& barrier = barriers_[index];
            carriers_.push_back(
                barrier.velocity == Point{} ? ground : static_cast<std::uint32_t>(crowd_.bodies.size()));
            if (carriers_.back() != ground) {
                crowd_.resize(crowd_.bodies.size() + 1);
                crowd_.set_body(carriers_.back(), {{}, barrier.velocity, {}}, 0, 0);
            }
            const bool endless =
                barrier.surface.shape == Shape::plane || barrier.surface.shape == Shape::sheet;
            (endless ? endless_ : bounded_).push_back(index);
            extent_ = larger(extent_, barrier.surface.extent);
        }
        tree_.fit(bounded_.size(), [&](std::uint32_t item) {
            const Barrier& barrier = barriers_[bounded_[item]];
            const Surface<double>& surface = barrier.surface;
            const double reach = surface.clearance + (length(barrier.velocity) * crowd_.step);
            return Box::around(surface.origin, reach) +
                   Box::around(surface.origin + (surface.extent * surface.along), reach);
        });
    }

    void propose_obstacle(std::uint32_t body, std::uint32_t index) {
        const Barrier& barrier = barriers_[index];
        const Mover& mover = crowd_.movers[body];
        crowd_.propose({.body = body,
                        .other = carriers_[index],
                        .surface = index,
                        .source = index,
                        .clearance = barrier.surface.clearance + crowd_.bodies[body].radius,
                        .restitution = barrier.material.restitution,
                        .friction = barrier.material.friction,
                        .side = side_if_on(barrier, mover.carried ? 0 : jumps_[index], mover.free)});
    }

    /// A centre that is right on a sheet or wall is on the side that it moves to, or else is pressed from.
    /// One that it has jumped over is on the side that it was.
    static std::int8_t side_if_on(const Barrier& barrier, double jump, const Path& path) {
        const Surface<double>& surface = barrier.surface;
        const Point offset = path.position - surface.origin;
        const double height = dot(surface.normal, offset);
        if (!surface.two_sided() || height * (height + jump) > 0 ||
            feature_at(surface, offset, 0.0) != Feature::face) {
            return 0;
        }
        if (jump != 0)
            return jump < 0 ? -1 : 1;
        const double speed = dot(surface.normal, path.velocity - barrier.velocity);
        return (speed != 0 ? speed : -dot(surface.normal, path.acceleration)) < 0 ? -1 : 1;
    }

    void search() {
        const auto find_obstacles = [&](std::uint32_t body, const Box& box) {
            for (const std::uint32_t index : endless_) {
                const Barrier& flat = barriers_[index];
                const double height =
                    dot(flat.surface.normal, crowd_.movers[body].free.position - flat.surface.origin);
                const double reach = crowd_.bodies[body].radius + crowd_.movers[body].reach +
                                     crowd_.movers[carriers_[index]].reach;
                if (height <= flat.surface.clearance + reach)
                    propose_obstacle(body, index);
            }
            tree_.find(box, [&](std::uint32_t item) { propose_obstacle(body, bounded_[item]); });
        };
        search_.run(crowd_, count_, find_obstacles, [&](std::uint32_t body, std::uint32_t other) {
            crowd_.propose({.body = body,
                            .other = other,
                            .clearance = crowd_.bodies[body].radius + crowd_.bodies[other].radius,
                            .restitution = material_.restitution,
                            .friction = material_.friction});
        });
    }

    CrowdStep<unbounded> crowd_;
    std::size_t count_ = 0;
    Material material_;
    std::vector<End> ends_;
    std::vector<double> radii_; ///< as given
    std::vector<Barrier> barriers_;
    std::vector<double> jumps_; ///< see `jump_between`
    std::vector<Jolt> jolted_;
    double last_step_ = 0;
    std::vector<std::uint32_t> carriers_; ///< each obstacle's body
    std::vector<std::uint32_t> endless_;
    std::vector<std::uint32_t> bounded_;
    double extent_ = 0; ///< of the longest wall
    bool disturbed_ = false;
    BoxTree tree_;
    BallSearch search_;
};

} // namespace stepwell::detail::contact
