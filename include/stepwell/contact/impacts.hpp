// The impacts of one instant. All contacts that approach are struck together, and then those that this makes
// approach, and so on: Smith, Kaufman, Vouga, Tamstorf and Grinspun's generalised reflections. That is
// symmetric, passes a knock along a row, and at restitution 1 keeps the energy.
#pragma once

#include <stepwell/contact/solver.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace stepwell::detail::contact {

/// Changes the pair's relative `member` by `change`, and keeps its momentum.
template <class S, Solvable P>
void push_apart(std::span<Body<S>> bodies, const P& pair, Triple<S> change, Triple<S> Body<S>::* member) {
    bodies[pair.body].*member = bodies[pair.body].*member + (pair.shares.body * change);
    bodies[pair.other].*member = bodies[pair.other].*member - (pair.shares.other * change);
}

/// One impact, by Newton's restitution and Coulomb's friction. Bodies don't rotate, so neither can add
/// kinetic energy: the normal speed shrinks, and friction at most stops the slip.
template <class S, Solvable P>
void strike(std::span<Body<S>> bodies, P& pair) {
    const Triple<S> normal = pair.frame.normal;
    const Triple<S> velocity = bodies[pair.body].velocity - bodies[pair.other].velocity;
    const S approach = -dot(normal, velocity);
    const S impulse = approach + (pair.blow.restitution * approach);
    const Triple<S> friction = at_most(across(velocity, normal), pair.friction * impulse);
    push_apart(bodies, pair, (impulse * normal) - friction, &Body<S>::velocity);
    pair.blow.impulse += impulse;
}

/// Calls `visit` on both bodies of each row, so on some more than once; or on all, if they are tied.
template <class S, Solvable P, class Visit>
void for_bodies(std::span<Body<S>> bodies, std::span<P> pairs, std::span<const std::uint32_t> rows,
                Visit visit) {
    if (!rows.empty() && ties_of<S>(pairs.front()) != nullptr) {
        for (Body<S>& body : bodies)
            visit(body);
        return;
    }
    for (const std::uint32_t index : rows) {
        visit(bodies[pairs[index].body]);
        visit(bodies[pairs[index].other]);
    }
}

/// Solves `rows` for the velocities.
template <class S, Solvable P>
void solve_velocities(std::span<Body<S>> bodies, std::span<P> pairs, std::span<const std::uint32_t> rows,
                      Work& work) {
    for_bodies(bodies, pairs, rows, [](Body<S>& body) { body.result = body.velocity; });
    if (Solver<S, P>{bodies, pairs, rows}.solve(work)) {
        for_bodies(bodies, pairs, rows, [](Body<S>& body) {
            drop_remainder(body);
            body.velocity = body.result;
        });
    }
}

template <class S, Solvable P>
class Impacts {
public:
    /// `closed` lists the pairs that have no gap, and is reordered. Each has the thresholds of its `blow`
    /// set.
    Impacts(std::span<Body<S>> bodies, std::span<P> pairs, std::span<std::uint32_t> closed, Work& work)
        : bodies_(bodies), pairs_(pairs), closed_(closed), work_(work) {}

    /// Goes on until nothing approaches. Lossy impacts that don't end tend to one plastic impulse, and
    /// elastic ones to one reflection in all the contacts. False if something approaches even then, as an
    /// elastic ball does that is wedged between two walls.
    bool resolve() {
        for_bodies(bodies_, pairs_, closed_, [](Body<S>& body) { body.saved = body.velocity; });
        const Work end =
            work_ - larger(Work{1} << 16, work_ / 2) - (4 * std::ssize(closed_) * std::ssize(closed_));
        for (std::size_t rounds = 0; work_ > end; ++rounds) {
            if (!strike_round(2000))
                return true;
            if (lossy_ ? rounds > 256 + (2 * closed_.size()) : rounds < 4 * closed_.size() && back_at_start())
                break;
        }
        if (lossy_) {
            for (const std::uint32_t index : closed_)
                pairs_[index].row = {.grip = Grip::limited};
            solve_velocities(bodies_, pairs_, closed_, work_);
            return true;
        }
        for_bodies(bodies_, pairs_, closed_, [](Body<S>& body) { body.velocity = body.saved; });
        for (const std::uint32_t index : closed_)
            pairs_[index].blow.restitution = pairs_[index].restitution;
        strike_together(closed_, 2000);
        return strike_rounds(16, 2000);
    }

    /// True if nothing approaches after at most so many rounds, of so many sweeps of the solver.
    bool strike_rounds(std::size_t rounds, int sweeps) {
        for (; rounds > 0; --rounds)
            if (!strike_round(sweeps))
                return true;
        return false;
    }

private:
    [[nodiscard]] S separation(const P& pair, Triple<S> Body<S>::* member) const {
        return dot(pair.frame.normal, bodies_[pair.body].*member - bodies_[pair.other].*member);
    }

    [[nodiscard]] bool back_at_start() const {
        bool same = true;
        for_bodies(bodies_, pairs_, closed_,
                   [&](const Body<S>& body) { same = same && body.velocity == body.saved; });
        return same;
    }

    /// If the pair approaches, notes how fast, and whether it is to rebound.
    bool approaches(P& pair) {
        Blow<S>& blow = pair.blow;
        const S approach = -separation(pair, &Body<S>::velocity);
        if (approach <= blow.least_approach ||
            approach <= 16 * epsilon<S> *
                            (length(bodies_[pair.body].velocity) + length(bodies_[pair.other].velocity))) {
            return false;
        }
        blow.speed = larger(blow.speed, approach);
        blow.restitution = pair.restitution * approach > blow.least_rebound ? pair.restitution : 0;
        lossy_ = approach > quickest_ ? blow.restitution < 1 : lossy_;
        quickest_ = larger(quickest_, approach);
        return true;
    }

    /// Moves the rows that `wanted` picks to the front, and gives them.
    template <class Wanted>
    std::span<std::uint32_t> pick(std::span<std::uint32_t> rows, Wanted wanted) {
        std::size_t count = 0;
        for (std::uint32_t& index : rows)
            if (wanted(pairs_[index]))
                std::swap(rows[count++], index);
        return rows.first(count);
    }

    /// The most contacts that either of the pair's bodies has in this round.
    [[nodiscard]] std::uint32_t crowding(const P& pair) const {
        return larger(bodies_[pair.body].contacts, pair.shares.other > 0 ? bodies_[pair.other].contacts : 0);
    }

    /// False if nothing approached.
    bool strike_round(int sweeps) {
        work_ -= std::ssize(closed_);
        quickest_ = 0;
        const auto approaching = pick(closed_, [&](P& pair) { return approaches(pair); });
        for_bodies(bodies_, pairs_, approaching, [](Body<S>& body) { body.contacts = 0; });
        for (const std::uint32_t index : approaching) {
            ++bodies_[pairs_[index].body].contacts;
            ++bodies_[pairs_[index].other].contacts;
        }
        const auto coupled = pick(
            approaching, [&](const P& pair) { return crowding(pair) > 1 || ties_of<S>(pair) != nullptr; });
        for (const std::uint32_t index : approaching.subspan(coupled.size()))
            strike(bodies_, pairs_[index]);
        if (!coupled.empty())
            strike_together(coupled, sweeps);
        return !approaching.empty();
    }

    /// Poisson's law: the impulses that stop every approach, and then each again times its restitution.
    void strike_together(std::span<const std::uint32_t> rows, int sweeps) {
        for_bodies(bodies_, pairs_, rows, [](Body<S>& body) { body.result = body.velocity; });
        for (const std::uint32_t index : rows)
            pairs_[index].row = {};
        if (!Solver<S, P>{bodies_, pairs_, rows}.solve(work_, sweeps))
            return;
        S lost = 0;
        for (const std::uint32_t index : rows) {
            const P& pair = pairs_[index];
            lost -= pair.shares.mass * pair.row.push.normal *
                    (separation(pair, &Body<S>::velocity) + separation(pair, &Body<S>::result)) / 2;
        }
        if (!(lost > 0))
            return;
        for_bodies(bodies_, pairs_, rows, [](Body<S>& body) { body.velocity = body.result; });
        const S scale = rebound_scale(rows, lost);
        tie(&Body<S>::velocity, false);
        for (const std::uint32_t index : rows) {
            P& pair = pairs_[index];
            const S rebound = scale * pair.blow.restitution * pair.row.push.normal;
            push_apart(bodies_, pair, rebound * pair.frame.normal, &Body<S>::velocity);
            pair.row.push.normal += rebound;
            pair.blow.impulse += pair.row.push.normal;
        }
        tie(&Body<S>::velocity, true);
        rub(rows);
        tie(&Body<S>::velocity, true);
    }

    void tie(Triple<S> Body<S>::* member, bool spreads) {
        if (Ties<S>* ties = ties_of<S>(pairs_.front()))
            ties->note(bodies_, member, spreads);
    }

    /// A factor on the rebounds, so that they give back at most the energy `lost`, and all of it if every one
    /// is elastic. It is 1 but for mixed restitutions in a wedge, or a solve that fell short.
    S rebound_scale(std::span<const std::uint32_t> rows, S lost) {
        for_bodies(bodies_, pairs_, rows, [](Body<S>& body) { body.result = {}; });
        tie(&Body<S>::result, false);
        bool elastic = true;
        for (const std::uint32_t index : rows) {
            const P& pair = pairs_[index];
            elastic = elastic && (pair.blow.restitution == 1 || pair.row.push.normal == 0);
            push_apart(bodies_, pair, pair.blow.restitution * pair.row.push.normal * pair.frame.normal,
                       &Body<S>::result);
        }
        tie(&Body<S>::result, true);
        // The energy given back is b k + a k^2 / 2.
        S a = 0;
        S b = 0;
        for (const std::uint32_t index : rows) {
            const P& pair = pairs_[index];
            const S impulse = pair.shares.mass * pair.blow.restitution * pair.row.push.normal;
            a += impulse * separation(pair, &Body<S>::result);
            b += impulse * separation(pair, &Body<S>::velocity);
        }
        if (!(a > 0))
            return 0;
        const S root = std::sqrt(((b / a) * (b / a)) + (2 * lost / a)) - (b / a);
        return elastic ? root : smaller(root, S{1});
    }

    /// Friction at all the rows at once. Those on one body each stop a part of their slip, so none
    /// overshoots.
    void rub(std::span<const std::uint32_t> rows) {
        for (const std::uint32_t index : rows) {
            P& pair = pairs_[index];
            const Triple<S> slip =
                across(bodies_[pair.other].velocity - bodies_[pair.body].velocity, pair.frame.normal);
            pair.row.push.tangent =
                at_most(slip / static_cast<S>(crowding(pair)), pair.friction * pair.row.push.normal);
        }
        for (const std::uint32_t index : rows)
            push_apart(bodies_, pairs_[index], pairs_[index].row.push.tangent, &Body<S>::velocity);
    }

    std::span<Body<S>> bodies_;
    std::span<P> pairs_;
    std::span<std::uint32_t> closed_;
    Work& work_;
    S quickest_ = 0;     ///< approach in the last round
    bool lossy_ = false; ///< that impact was
};

} // namespace stepwell::detail::contact
