// Several contacts at once: finds the pushes that make given vectors (accelerations, velocities or
// displacements) obey every contact's law. Projected Gauss-Seidel, accelerated as in Silcowitz-Hansen, Niebe
// and Erleben's nonsmooth nonlinear conjugate gradient method. It needs no matrix, and redundant contacts do
// no harm.
#pragma once

#include <stepwell/contact/pair.hpp>

#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <span>

namespace stepwell::detail::contact {

/// What rounding leaves of a vector that several contacts cancel, relative to its size: epsilon^(3/4).
template <class S>
S solver_noise() {
    return epsilon<S> / std::sqrt(std::sqrt(epsilon<S>));
}

/// What solves and impacts work on: a `Pair`, or a crowd's `Touch`.
template <class P>
concept Solvable = requires(P pair) {
    pair.shares.mass;
    pair.frame.normal;
    pair.row.push;
};

/// A result that the contacts cancel to rounding is zero, so that a body at rest keeps every bit.
template <class S>
void drop_remainder(Body<S>& body) {
    if (body.load > 0 && length(body.result) <= solver_noise<S>() * body.load)
        body.result = {};
}

/// The part of a force of this `size` that is within `limit`. It has no branch, which in a pile would go
/// either way at random.
template <class S>
S part_within(S size, S limit) {
    return limit / larger(size, limit + (std::numeric_limits<S>::min)());
}

/// The allowance for one piece of work, in visits to a contact.
using Work = std::int64_t;

template <class S, Solvable P = Pair<S>>
class Solver {
public:
    /// Solves the `row` of each of `pairs[rows[i]]`, starting from its `push`, for the bodies' `result`.
    Solver(std::span<Body<S>> bodies, std::span<P> pairs, std::span<const std::uint32_t> rows)
        : bodies_(bodies), pairs_(pairs), rows_(rows),
          ties_(rows.empty() ? nullptr : ties_of<S>(pairs.front())), coupled_(ties_ != nullptr) {}

    /// False if the pushes grew without bound, as when sliding friction jams (Painleve's paradox).
    /// Its sweeps are taken from `work`.
    bool solve(Work& work, int sweep_limit = 2000) {
        const S given = start();
        S previous = 0;
        for (int sweeps = 1; sweeps <= sweep_limit; ++sweeps) {
            const Progress progress = sweep();
            tie(true);
            work -= std::ssize(rows_);
            residual_ = progress.converged ? 0 : std::sqrt(progress.squared);
            // A body at rest never settles to its own rounding, as it is fed that of a neighbour that moves.
            const bool stalled =
                residual_ <= epsilon<S> * given && progress.squared >= previous && sweeps > 1;
            if (progress.converged || stalled || !coupled_) {
                residual_ = 0;
                break;
            }
            if (!(residual_ * std::sqrt(epsilon<S>) <= given))
                return false;
            if (sweeps < sweep_limit)
                extrapolate(progress.squared <= previous ? progress.squared / previous : 0);
            previous = progress.squared;
        }
        return true;
    }

    /// How far from converged the solution is; nearly always 0.
    [[nodiscard]] S residual() const { return residual_; }

    /// Applies each row's starting push, and returns the size of what was given.
    S start() {
        tie(false);
        S given = 0;
        for (const std::uint32_t index : rows_) {
            P& pair = pairs_[index];
            for (const std::uint32_t body : {pair.body, pair.other}) {
                bodies_[body].load = length(bodies_[body].result);
                bodies_[body].contacts = 0;
                given = larger(given, bodies_[body].load + std::abs(pair.row.bias));
            }
        }
        for (const std::uint32_t index : rows_) {
            P& pair = pairs_[index];
            coupled_ = ++bodies_[pair.body].contacts > 1 || coupled_;
            coupled_ = (pair.shares.other > 0 && ++bodies_[pair.other].contacts > 1) || coupled_;
            const Push<S> guess = pair.row.push;
            given = larger(given, std::abs(guess.normal));
            pair.row.push = pair.row.trend = {};
            add(pair, guess);
        }
        tie(true);
        return given;
    }

private:
    struct Progress {
        S squared = 0;
        bool converged = true;
    };

    void tie(bool spreads) {
        if (ties_ != nullptr)
            ties_->note(bodies_, &Body<S>::result, spreads);
    }

    void add(P& pair, const Push<S>& change) {
        Row<S>& row = pair.row;
        row.push = row.push + change;
        const Triple<S> vector = (change.normal * pair.frame.normal) + change.tangent;
        Body<S>& body = bodies_[pair.body];
        Body<S>& other = bodies_[pair.other];
        body.result = body.result + (pair.shares.body * vector);
        other.result = other.result - (pair.shares.other * vector);
        body.load = larger(body.load, pair.shares.body * std::abs(row.push.normal));
        other.load = larger(other.load, pair.shares.other * std::abs(row.push.normal));
    }

    /// The push that obeys this contact's law if the others stay as they are.
    [[nodiscard]] Push<S> best_push(const P& pair) const {
        const Row<S>& row = pair.row;
        const Triple<S> relative = bodies_[pair.body].result - bodies_[pair.other].result;
        const S wanted = row.push.normal - (dot(pair.frame.normal, relative) + row.bias);
        const S normal = row.may_pull ? wanted : larger(wanted, S{0});
        const Triple<S> holding = row.push.tangent - across(relative, pair.frame.normal);
        switch (row.grip) {
        case Grip::sliding: return {normal, (-pair.friction * normal) * row.direction};
        case Grip::limited: return {normal, part_within(length(holding), pair.friction * normal) * holding};
        case Grip::unlimited: return {normal, holding};
        case Grip::none: break;
        }
        return {normal, {}};
    }

    Progress sweep() {
        Progress progress;
        for (const std::uint32_t index : rows_) {
            P& pair = pairs_[index];
            Row<S>& row = pair.row;
            row.change = best_push(pair) + (S{-1} * row.push);
            add(pair, row.change);
            const S squared =
                (row.change.normal * row.change.normal) + dot(row.change.tangent, row.change.tangent);
            const S load = bodies_[pair.body].load + bodies_[pair.other].load;
            const S enough = (2 * epsilon<S> * load) + row.tolerance;
            progress.squared += squared;
            progress.converged &= squared <= enough * enough;
        }
        return progress;
    }

    /// Fletcher-Reeves: goes on along the trend of the sweeps so far. A weight of 0 restarts it.
    void extrapolate(S weight) {
        for (const std::uint32_t index : rows_) {
            P& pair = pairs_[index];
            const Push<S> further = weight * pair.row.trend;
            add(pair, further);
            pair.row.trend = further + pair.row.change;
        }
        tie(true);
    }

    std::span<Body<S>> bodies_;
    std::span<P> pairs_;
    std::span<const std::uint32_t> rows_;
    Ties<S>* ties_;
    bool coupled_;
    S residual_ = 0;
};

} // namespace stepwell::detail::contact
