// The solve of a large group: `Solver`'s method, laid out for a compiler to vectorise. Its few sweeps fall
// far short of a float's digits, so they are made on a copy in float, in batches of rows that share no ball.
#pragma once

#include <stepwell/contact/crowd/records.hpp>

#include <array>
#include <numeric>
#include <vector>

namespace stepwell::detail::contact {

class LargeSolve {
public:
    static constexpr std::size_t least_rows = 1024;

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
    template <class T>
    using Lanes = std::array<T, width>;
    /// A vector and a spare that nothing reads, so that it moves as one.
    using Four = std::array<float, 4>;

    /// A push's parts are its tangent's and then its normal. A lane with no row pushes the ground by nothing.
    struct Batch {
        Lanes<std::uint32_t> body{}, other{};
        Lanes<float> body_share{}, other_share{}, friction{}, bias{};
        std::array<Lanes<float>, 3> normal{};
        std::array<Lanes<float>, 4> push{}, change{}, trend{};
        std::uint32_t count = 0;
    };

    static Four four(Point vector) {
        return {static_cast<float>(vector.x), static_cast<float>(vector.y), static_cast<float>(vector.z), 0};
    }
    template <std::size_t Count>
    static Triple<float> triple(const std::array<Lanes<float>, Count>& parts, std::size_t lane) {
        return {parts[0][lane], parts[1][lane], parts[2][lane]};
    }
    static Four plus(Four sum, float factor, Four term) {
        for (std::size_t part = 0; part < 4; ++part)
            sum[part] += factor * term[part];
        return sum;
    }

    void apply(const Batch& batch, std::size_t lane, const Four& vector) {
        Four& body = results_[batch.body[lane]];
        Four& other = results_[batch.other[lane]];
        body = plus(body, batch.body_share[lane], vector);
        other = plus(other, -batch.other_share[lane], vector);
    }

    /// A recent batch with room, after the last that either body is in. Each body so keeps its rows' order.
    std::uint32_t batch_for(const Touch& touch) {
        const auto count = static_cast<std::uint32_t>(batches_.size());
        std::uint32_t at =
            larger(larger(free_from_[touch.body], free_from_[touch.other]), larger(count, 256U) - 256U);
        while (at < count && batches_[at].count == width)
            ++at;
        if (at == count)
            batches_.emplace_back();
        free_from_[touch.body] = at + 1;
        free_from_[touch.other] = touch.shares.other > 0 ? at + 1 : 0;
        return at;
    }

    /// Applies each row's starting push, and returns the size of what was given.
    float load(const Records<unbounded>& all, double scale) {
        results_.clear();
        for (const Body<double>& body : all.bodies)
            results_.push_back(four(scale * body.result));
        free_from_.assign(results_.size(), 0);
        batches_.clear();
        places_.clear();
        float given = 0;
        for (const std::uint32_t index : all.rows) {
            const Touch& touch = all.touches[index];
            const std::uint32_t at = batch_for(touch);
            Batch& batch = batches_[at];
            const std::uint32_t lane = batch.count++;
            places_.push_back({at, lane});
            batch.body[lane] = touch.body;
            batch.other[lane] = touch.other;
            batch.body_share[lane] = static_cast<float>(touch.shares.body);
            batch.other_share[lane] = static_cast<float>(touch.shares.other);
            batch.friction[lane] = static_cast<float>(touch.friction);
            batch.bias[lane] = static_cast<float>(scale * touch.row.bias);
            const Push<double> push = scale * touch.row.push;
            for (std::size_t part = 0; part < 3; ++part) {
                batch.normal[part][lane] = four(touch.frame.normal)[part];
                batch.push[part][lane] = four(push.tangent)[part];
            }
            batch.push[3][lane] = static_cast<float>(push.normal);
            apply(batch, lane, four((push.normal * touch.frame.normal) + push.tangent));
            given = larger(given, std::abs(batch.bias[lane]) + std::abs(batch.push[3][lane]));
        }
        before_ = results_;
        trends_.assign(results_.size(), {});
        return 1 + given;
    }

    void store(Records<unbounded>& all, double unit) const {
        for (std::size_t row = 0; row < places_.size(); ++row) {
            const auto [at, lane] = places_[row];
            const auto& push = batches_[at].push;
            all.touches[all.rows[row]].row.push =
                unit * converted<double>(Push<float>{push[3][lane], triple(push, lane)});
        }
        for (const std::uint32_t body : all.members)
            if (const Four& result = results_[body]; free_from_[body] != 0)
                all.bodies[body].result = unit * Point{result[0], result[1], result[2]};
    }

    /// Goes on along the trend by `weight`, and then sweeps. Gives the sum of the squares of the changes.
    float sweep(float weight) {
        // The results are linear in the pushes, and so have trends of their own.
        for (std::size_t body = 0; body < results_.size(); ++body) {
            for (std::size_t part = 0; part < 4; ++part) {
                const float further = results_[body][part] + (weight * trends_[body][part]);
                trends_[body][part] = further - before_[body][part];
                results_[body][part] = before_[body][part] = further;
            }
        }
        Lanes<float> squares{};
        for (Batch& batch : batches_)
            sweep(batch, weight, squares);
        return std::accumulate(squares.begin(), squares.end(), 0.0F);
    }

    void sweep(Batch& batch, float weight, Lanes<float>& squares) {
        for (std::size_t part = 0; part < 4; ++part) {
            for (std::size_t lane = 0; lane < width; ++lane) {
                const float further = weight * batch.trend[part][lane];
                batch.push[part][lane] += further;
                batch.trend[part][lane] = further + batch.change[part][lane];
            }
        }
        Lanes<Four> vectors;
        for (std::size_t lane = 0; lane < width; ++lane)
            vectors[lane] = plus(results_[batch.body[lane]], -1, results_[batch.other[lane]]);
        for (std::size_t lane = 0; lane < width; ++lane) {
            const Triple<float> relative{vectors[lane][0], vectors[lane][1], vectors[lane][2]};
            const Triple<float> normal = triple(batch.normal, lane);
            const Push<float> old{batch.push[3][lane], triple(batch.push, lane)};
            const float press = larger(old.normal - (dot(normal, relative) + batch.bias[lane]), 0.0F);
            const Triple<float> rub =
                cut_to(old.tangent - across(relative, normal), batch.friction[lane] * press);
            const Push<float> change{press - old.normal, rub - old.tangent};
            const auto put = [&](auto& parts, Push<float> push) {
                parts[0][lane] = push.tangent.x;
                parts[1][lane] = push.tangent.y;
                parts[2][lane] = push.tangent.z;
                parts[3][lane] = push.normal;
            };
            put(batch.push, {press, rub});
            put(batch.change, change);
            const Triple<float> vector = (change.normal * normal) + change.tangent;
            squares[lane] += dot(vector, vector);
            vectors[lane] = {vector.x, vector.y, vector.z, change.normal};
        }
        for (std::size_t lane = 0; lane < width; ++lane)
            apply(batch, lane, vectors[lane]);
    }

    std::vector<Batch> batches_;
    std::vector<std::array<std::uint32_t, 2>> places_; ///< each row's batch and lane
    std::vector<std::uint32_t> free_from_;             ///< the batch after each body's last
    std::vector<Four> results_;
    std::vector<Four> before_; ///< the results before the last sweep
    std::vector<Four> trends_;
};

} // namespace stepwell::detail::contact
