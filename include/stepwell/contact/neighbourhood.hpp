// One body among any number of obstacles, in fixed storage. Only the nearest are followed; the list is
// chosen again before the body can reach any other.
#pragma once

#include <stepwell/contact/referee.hpp>
#include <stepwell/contact/state.hpp>

#include <array>
#include <limits>
#include <span>

namespace stepwell::detail::contact {

/// It works in `S`, and its times count from the tick's start.
template <Vector V, class S>
class Neighbourhood {
public:
    Neighbourhood(std::span<const Obstacle<V>> obstacles, S radius, S step, const ContactState& state)
        : obstacles_(obstacles), radius_(radius), step_(step), count_(smaller(obstacles.size(), capacity)),
          memory_(state) {
        for (const Obstacle<V>& obstacle : obstacles) {
            skin_ = larger(skin_, skin_for<S>(converted<S>(obstacle.detail_surface), epsilon<ScalarOf<V>>));
            top_speed_ = larger<S>(top_speed_, length(to_triple(obstacle.velocity)));
        }
        body().weight = 1;
        body().radius = radius;
        for (std::size_t slot = 0; slot < count_; ++slot)
            follow(slot, static_cast<std::uint32_t>(slot));
    }

    [[nodiscard]] World<S> world(Work* work) {
        return {std::span{bodies_}.first(top_speed_ > 0 ? 2 + count_ : 2), std::span{pairs_}.first(count_),
                rows_, work};
    }
    Body<S>& body() { return bodies_[1]; }
    [[nodiscard]] std::size_t size() const { return count_; }
    [[nodiscard]] std::size_t obstacle(std::size_t slot) const { return followed_[slot]; }

    /// Puts the obstacles that move where they are at this time.
    void move_obstacles(S time) {
        time_ = time;
        for (std::size_t slot = 0; top_speed_ > 0 && slot < count_; ++slot)
            bodies_[2 + slot].position = time * bodies_[2 + slot].velocity;
    }

    /// How far the body may go in this much more time, and meet only what is followed.
    [[nodiscard]] double leeway(S time) {
        return obstacles_.size() <= capacity
                   ? never
                   : static_cast<double>(
                         larger<S>(reach_at(time_ + time) - length(body().position - centre_), 0));
    }

    /// For how long after `gather` the body, as it is now, stays well within its leeway.
    [[nodiscard]] double time_within_leeway() {
        return obstacles_.size() <= capacity
                   ? never
                   : time_to_close(0.75 * static_cast<double>(reach_),
                                   -static_cast<double>(length(body().velocity) + closing_),
                                   -static_cast<double>(length(body().acceleration)));
    }

    /// Chooses the nearest obstacles. False if more touch the body than can be followed.
    bool gather() {
        if (obstacles_.size() <= capacity)
            return true;
        const Nearest nearest = find_nearest();
        for (std::size_t rank = 0; rank < capacity; ++rank)
            if (!is_followed(nearest[rank].obstacle))
                follow(spare_slot(nearest), nearest[rank].obstacle);
        memory_ = {}; // it describes the start of the tick only
        centre_ = body().position;
        gathered_at_ = time_;
        move_obstacles(time_);
        reach_ = nearest.back().distance * 7 / 8;
        closing_ = 0;
        for (std::uint32_t obstacle = 0; top_speed_ > 0 && obstacle < obstacles_.size(); ++obstacle)
            if (const S speed = length(velocity(obstacle)); speed > closing_ && !is_followed(obstacle))
                closing_ = larger(closing_, speed - ((distance_to(obstacle) - reach_) / step_));
        return reach_ > 4 * (skin_ + (epsilon<S> * length(centre_)));
    }

    /// Turns negative before the body can reach an obstacle that isn't followed.
    [[nodiscard]] S room() {
        if (obstacles_.size() <= capacity)
            return 1;
        const Triple<S> moved = body().position - centre_;
        return (reach_at(time_) * std::abs(reach_at(time_))) - dot(moved, moved);
    }

    [[nodiscard]] ContactState remembered() const {
        ContactState state;
        for (std::size_t slot = 0; slot < count_; ++slot) {
            const Hold<S>& hold = pairs_[slot].hold;
            state.detail_entries[slot] = {followed_[slot], hold.mode, hold.feature,
                                          static_cast<std::int8_t>(hold.side), pairs_[slot].other != ground};
        }
        return state;
    }

private:
    struct Candidate {
        S distance = (std::numeric_limits<S>::max)();
        std::uint32_t obstacle = 0;
    };
    using Nearest = std::array<Candidate, capacity + 1>;

    [[nodiscard]] S reach_at(S time) const { return reach_ - (closing_ * (time - gathered_at_)); }

    [[nodiscard]] Triple<S> velocity(std::uint32_t obstacle) const {
        return converted<S>(to_triple(obstacles_[obstacle].velocity));
    }

    [[nodiscard]] Surface<S> surface(std::uint32_t obstacle) const {
        return grown(converted<S>(obstacles_[obstacle].detail_surface), radius_, skin_);
    }

    [[nodiscard]] S distance_to(std::uint32_t obstacle) {
        const Surface<S> shape = surface(obstacle);
        return nearest_frame_at(shape, body().position - shape.origin - (time_ * velocity(obstacle)))
            .distance;
    }

    /// In order of distance.
    [[nodiscard]] Nearest find_nearest() {
        Nearest nearest;
        for (std::uint32_t obstacle = 0; obstacle < obstacles_.size(); ++obstacle) {
            const Candidate moving{distance_to(obstacle), obstacle};
            for (std::size_t rank = capacity + 1; rank-- > 0 && moving.distance < nearest[rank].distance;) {
                if (rank < capacity)
                    nearest[rank + 1] = nearest[rank];
                nearest[rank] = moving;
            }
        }
        return nearest;
    }

    [[nodiscard]] bool is_followed(std::uint32_t obstacle) const {
        bool found = false;
        for (const std::uint32_t followed : followed_)
            found = found || followed == obstacle;
        return found;
    }

    [[nodiscard]] std::size_t spare_slot(const Nearest& nearest) const {
        for (std::size_t slot = 0;; ++slot) {
            bool wanted = false;
            for (std::size_t rank = 0; rank < capacity; ++rank)
                wanted = wanted || nearest[rank].obstacle == followed_[slot];
            if (!wanted || slot + 1 == capacity)
                return slot;
        }
    }

    void follow(std::size_t slot, std::uint32_t obstacle) {
        Pair<S>& pair = pairs_[slot];
        pair = {.body = 1, .surface = surface(obstacle)};
        if (top_speed_ > 0) {
            bodies_[2 + slot].velocity = velocity(obstacle);
            pair.other = velocity(obstacle) == Triple<S>{} ? ground : static_cast<std::uint32_t>(2 + slot);
        }
        set_material(pair, obstacles_[obstacle].material);
        followed_[slot] = obstacle;
        for (const Remembered& entry : memory_.detail_entries) {
            if (entry.obstacle == obstacle && entry.side != 0 && pair.swept) {
                pair.hold = {
                    .mode = entry.mode, .feature = entry.feature, .side = S(entry.side), .direction = {}};
            }
        }
    }

    std::span<const Obstacle<V>> obstacles_;
    S radius_;
    S step_;
    S skin_ = 0;
    std::size_t count_;
    ContactState memory_;
    Triple<S> centre_;
    S reach_ = 0;
    S top_speed_ = 0; ///< of the obstacles
    S closing_ = 0;   ///< how fast the reach must shrink to keep out those that aren't followed
    S time_ = 0;
    S gathered_at_ = 0;
    std::array<Body<S>, 2 + capacity> bodies_{}; ///< the ground, the body, and one to carry each obstacle
    std::array<Pair<S>, capacity> pairs_{};
    std::array<std::uint32_t, capacity> rows_{};
    std::array<std::uint32_t, capacity> followed_{};
};

} // namespace stepwell::detail::contact
