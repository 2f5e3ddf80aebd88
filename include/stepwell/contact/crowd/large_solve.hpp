// The solve of a large group: `Solver`'s method, laid out for a compiler to vectorise. Its few sweeps fall
// far short of a float's digits, so they are made on a copy in float, in batches of rows that share no ball.
#pragma once

#include <stepwell/contact/crowd/records.hpp>

#include <array>
#include <numeric>
#include <vector>

namespace stepwell::detail::contact {

inline constexpr std::size_t least_large_solve = 1024; ///< in rows

/// With 2 `Axes`, nothing has a part along z. Only if `Rough` has any row friction.
template <std::size_t Axes, bool Rough>
class LargeSolve {
public:
    /// As `Solver::solve` on the records' rows, whose grip is `limited` or has no friction.
    bool run(Records<unbounded>& all, int sweeps) {
        // Any units would do in double, but the squares of a float soon leave its range.
        double unit = 0;
        for (const std::uint32_t index : all.members)
            unit = larger(unit, dot(all.bodies[index].result, all.bodies[index].result));
        unit = unit > 0 ? std::sqrt(unit) : all.bodies[all.members[0]].radius;
        const float given = load(all, 1 / unit);
        float weight = 0;
        float previous = 0;
        for (; sweeps > 0; --sweeps) {
            const float squared = sweep(weight);
            if (!(std::sqrt(squared * epsilon<float>) <= given))
                return false;
            if (squared == 0)
                break;
            weight = squared <= previous ? squared / previous : 0;
            previous = squared;
        }
        store(all, unit);
        return true;
    }

private:
    static constexpr std::size_t width = 8;
    /// A push's parts are its normal and then its tangent's.
    static constexpr std::size_t parts = Rough ? 1 + Axes : 1;
    template <class T>
    using Lanes = std::array<T, width>;
    /// In space it has a spare, so that it moves as one.
    using Vector = std::array<float, Axes == 2 ? 2 : 4>;

    /// A lane with no row pushes the ground by nothing.
    struct Batch {
        Lanes<std::uint32_t> body{}, other{};
        Lanes<float> body_share{}, other_share{}, friction{}, bias{};
        std::array<Lanes<float>, Axes> normal{};
        std::array<Lanes<float>, parts> push{}, change{}, trend{};
    };

    static Vector vector_of(Point point) {
        Vector vector{static_cast<float>(point.x), static_cast<float>(point.y)};
        if constexpr (Axes == 3)
            vector[2] = static_cast<float>(point.z);
        return vector;
    }
    static Point point_of(const Vector& vector) {
        return {vector[0], vector[1], Axes == 3 ? vector[Axes - 1] : 0};
    }
    static Vector plus(Vector sum, float factor, Vector term) {
        for (std::size_t axis = 0; axis < sum.size(); ++axis)
            sum[axis] += factor * term[axis];
        return sum;
    }
    static float product(const Vector& a, const Vector& b) {
        const float flat = (a[0] * b[0]) + (a[1] * b[1]);
        return Axes == 3 ? flat + (a[Axes - 1] * b[Axes - 1]) : flat;
    }

    /// A vector in the lanes is the last `Axes` of their `rows`.
    template <std::size_t Count>
    static Vector get(const std::array<Lanes<float>, Count>& rows, std::size_t lane) {
        Vector vector{};
        for (std::size_t axis = 0; axis < Axes; ++axis)
            vector[axis] = rows[Count - Axes + axis][lane];
        return vector;
    }
    template <std::size_t Count>
    static void put(std::array<Lanes<float>, Count>& rows, std::size_t lane, const Vector& vector) {
        for (std::size_t axis = 0; axis < Axes; ++axis)
            rows[Count - Axes + axis][lane] = vector[axis];
    }

    void apply(const Batch& batch, std::size_t lane, const Vector& vector) {
        Vector& body = results_[batch.body[lane]];
        Vector& other = results_[batch.other[lane]];
        body = plus(body, batch.body_share[lane], vector);
        other = plus(other, -batch.other_share[lane], vector);
    }

    /// A recent batch with room, after the last that either body is in. Each body so keeps its rows' order.
    std::uint32_t batch_for(const Touch& touch) {
        const auto count = static_cast<std::uint32_t>(batches_.size());
        while (open_ < count && (filled_[open_] == width || open_ + 256 < count))
            ++open_;
        std::uint32_t at = larger(larger(free_from_[touch.body], free_from_[touch.other]), open_);
        while (at < count && filled_[at] == width)
            ++at;
        if (at == count) {
            batches_.emplace_back();
            filled_.push_back(0);
        }
        free_from_[touch.body] = at + 1;
        free_from_[touch.other] = touch.shares.other > 0 ? at + 1 : 0;
        return at;
    }

    /// Applies each row's starting push, and returns the size of what was given.
    float load(const Records<unbounded>& all, double scale) {
        results_.clear();
        for (const Body<double>& body : all.bodies)
            results_.push_back(vector_of(scale * body.result));
        free_from_.assign(results_.size(), 0);
        batches_.clear();
        filled_.clear();
        open_ = 0;
        places_.clear();
        float given = 0;
        for (const std::uint32_t index : all.rows) {
            const Touch& touch = all.touches[index];
            const std::uint32_t at = batch_for(touch);
            Batch& batch = batches_[at];
            const std::uint32_t lane = filled_[at]++;
            places_.push_back((at * width) + lane);
            batch.body[lane] = touch.body;
            batch.other[lane] = touch.other;
            batch.body_share[lane] = static_cast<float>(touch.shares.body);
            batch.other_share[lane] = static_cast<float>(touch.shares.other);
            batch.bias[lane] = static_cast<float>(scale * touch.row.bias);
            put(batch.normal, lane, vector_of(touch.frame.normal));
            batch.push[0][lane] = static_cast<float>(scale * touch.row.push.normal);
            Vector tangent{};
            if constexpr (Rough) {
                batch.friction[lane] = static_cast<float>(touch.friction);
                tangent = vector_of(scale * touch.row.push.tangent);
                put(batch.push, lane, tangent);
            }
            apply(batch, lane, plus(tangent, batch.push[0][lane], get(batch.normal, lane)));
            given = larger(given, std::abs(batch.bias[lane]) + std::abs(batch.push[0][lane]));
        }
        before_ = results_;
        trends_.assign(results_.size(), {});
        return 1 + given;
    }

    void store(Records<unbounded>& all, double unit) const {
        for (std::size_t row = 0; row < places_.size(); ++row) {
            const auto& pushes = batches_[places_[row] / width].push;
            Push<double>& push = all.touches[all.rows[row]].row.push;
            push = {unit * pushes[0][places_[row] % width], {}};
            if constexpr (Rough)
                push.tangent = unit * point_of(get(pushes, places_[row] % width));
        }
        for (const std::uint32_t body : all.members)
            if (free_from_[body] != 0)
                all.bodies[body].result = unit * point_of(results_[body]);
    }

    /// Goes on along the trend by `weight`, and then sweeps. Gives the sum of the squares of the changes.
    float sweep(float weight) {
        // The results are linear in the pushes, and so have trends of their own.
        for (std::size_t body = 0; body < results_.size(); ++body) {
            for (std::size_t axis = 0; axis < Vector{}.size(); ++axis) {
                const float further = results_[body][axis] + (weight * trends_[body][axis]);
                trends_[body][axis] = further - before_[body][axis];
                results_[body][axis] = before_[body][axis] = further;
            }
        }
        Lanes<float> squares{};
        for (Batch& batch : batches_)
            sweep(batch, weight, squares);
        return std::accumulate(squares.begin(), squares.end(), 0.0F);
    }

    void sweep(Batch& batch, float weight, Lanes<float>& squares) {
        for (std::size_t part = 0; part < parts; ++part) {
            for (std::size_t lane = 0; lane < width; ++lane) {
                const float further = weight * batch.trend[part][lane];
                batch.push[part][lane] += further;
                batch.trend[part][lane] = further + batch.change[part][lane];
            }
        }
        Lanes<Vector> vectors;
        for (std::size_t lane = 0; lane < width; ++lane)
            vectors[lane] = plus(results_[batch.body[lane]], -1, results_[batch.other[lane]]);
        for (std::size_t lane = 0; lane < width; ++lane) {
            const Vector normal = get(batch.normal, lane);
            const float closing = product(normal, vectors[lane]);
            const float old = batch.push[0][lane];
            const float press = larger(old - (closing + batch.bias[lane]), 0.0F);
            batch.push[0][lane] = press;
            batch.change[0][lane] = press - old;
            Vector change{};
            if constexpr (Rough) {
                const Vector held = get(batch.push, lane);
                const Vector wanted = plus(plus(held, -1, vectors[lane]), closing, normal);
                const float part =
                    part_within(std::sqrt(product(wanted, wanted)), batch.friction[lane] * press);
                change = plus(plus({}, -1, held), part, wanted);
                put(batch.push, lane, plus({}, part, wanted));
                put(batch.change, lane, change);
            }
            change = plus(change, press - old, normal);
            squares[lane] += product(change, change);
            for (std::size_t axis = 0; axis < change.size(); ++axis)
                vectors[lane][axis] = change[axis];
        }
        for (std::size_t lane = 0; lane < width; ++lane)
            apply(batch, lane, vectors[lane]);
    }

    std::vector<Batch> batches_;
    std::vector<std::uint32_t> filled_;    ///< how many of each batch's lanes
    std::vector<std::size_t> places_;      ///< each row's lane, counted through the batches
    std::vector<std::uint32_t> free_from_; ///< the first batch that each body may join
    std::vector<Vector> results_;
    std::vector<Vector> before_; ///< the results before the last sweep
    std::vector<Vector> trends_;
    std::uint32_t open_ = 0; ///< no earlier batch takes any more rows
};

/// Gives each solve to the least of these that will do.
class LargeSolves {
public:
    bool run(Records<unbounded>& all, int sweeps, bool planar, bool rough) {
        if (!planar)
            return spatial_.run(all, sweeps);
        return rough ? rough_.run(all, sweeps) : smooth_.run(all, sweeps);
    }

private:
    LargeSolve<2, false> smooth_;
    LargeSolve<2, true> rough_;
    LargeSolve<3, true> spatial_;
};

} // namespace stepwell::detail::contact
