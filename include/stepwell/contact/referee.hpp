// Bounds the work of a run's contacts. The driver locates each impact while there is work left for that.
// Then, at a fixed step, it is left to step as if there were no contacts and `CrowdStep` puts each step
// right; under error control the run fails.
#pragma once

#include <stepwell/contact/crowd/crowd_step.hpp>
#include <stepwell/contact/reaction.hpp>
#include <stepwell/control/watch.hpp>
#include <stepwell/outcome.hpp>

#include <algorithm>
#include <optional>
#include <span>

namespace stepwell::detail::contact {

inline constexpr std::size_t watches_per_pair = 4;

/// What it costs to read the guards, besides a visit to each pair.
inline constexpr Work cost_of_a_reading = 16;

/// A `Capacity` other than `unbounded` is the most pairs, and nothing is then allocated.
template <class S, std::size_t Capacity>
class Referee {
public:
    /// For `world.work`.
    Work* work() { return &work_; }
    /// The most work that one fixed step may take.
    void limit_work(Work most) { most_at_a_fixed_step_ = most; }
    /// For more bodies than it could ever pay to follow with guards.
    void stay_crowded() { crowded_ = always_ = true; }

    [[nodiscard]] bool crowded() const { return crowded_; }
    [[nodiscard]] std::uint64_t crowded_steps() const { return crowded_steps_; }
    /// `running`, or why the run can't go on.
    [[nodiscard]] Status status() const { return status_; }
    /// Whether there are contact forces within a step.
    [[nodiscard]] bool holding() const { return holding_; }

    /// `apply_forces` for an evaluation of the rates. At a fixed step those are few, and take no work, or
    /// else sampling a run could alter its steps.
    void apply_to_rates(const World<S>& world) {
        Work uncounted = 0;
        apply_forces(world, fixed_ ? uncounted : work_);
    }

    /// The bodies need accelerations only while `holding`.
    template <class Time>
    void read(const World<S>& world, std::span<Watch<Time>> watches) {
        if (crowded_ || work_ < 0) {
            // With no work left, the search is to end at the last time that it has cleared.
            for (Watch<Time>& watch : watches) {
                const bool suspect = &watch == watches.data() || *std::ranges::min_element(watch.samples) < 0;
                watch.value = !crowded_ && suspect ? Time(-never) : 1;
            }
            return;
        }
        work_ -= cost_of_a_reading + std::ssize(world.pairs);
        const S residual = holding_ ? apply_forces(world, work_) : 0;
        std::size_t next = 0;
        for (const Pair<S>& pair : world.pairs) {
            const Guards<S> guards = guards_of(world, pair, residual);
            for (const Guard<S>& guard : {guards.gap, guards.press, guards.grip, guards.edge}) {
                watches[next].value = guard.value;
                watches[next++].noise = guard.noise;
            }
        }
    }

    /// Changes the bodies and holds, and sets each pair's `impacts`. `accelerate()` is as for `Resolver`.
    /// True if the step must start afresh even though no body has changed.
    template <std::invocable Accelerate>
    bool react(const World<S>& world, const Instant& now, Accelerate accelerate) {
        const bool spent = started_ && work_ < 0;
        fixed_ = now.fixed;
        shadow_ = now.shadow;
        earn(world, now);
        reported_ = {};
        bool changed = false;
        bool ended = !spent;
        if (crowded_ && now.fixed) {
            changed = follow_crowd(world, now);
            crowded_ =
                always_ || now.cause != Cause::step_end || crowd_->simplified() || work_ < most_work(now);
            ended = crowded_ || resume(world, now, accelerate);
        } else {
            ended = Resolver<S, Accelerate>{world, now, history_, accelerate}.run() && ended && !crowded_;
            changed =
                std::ranges::any_of(world.pairs, [](const Pair<S>& pair) { return forces_changed(pair); });
        }
        if (!ended || work_ < 0) {
            give_up(now);
            changed = true;
        }
        const bool held = std::exchange(holding_, !crowded_ && world.holding());
        return changed || held != holding_;
    }

    /// The impacts of a crowded step that the last `react` reported.
    [[nodiscard]] std::span<const Hit> hits() const {
        return crowd_ ? std::span<const Hit>{crowd_->hits}.subspan(reported_.first,
                                                                   reported_.second - reported_.first)
                      : std::span<const Hit>{};
    }
    /// Those of the last crowded step. A pair's has its place as `source`.
    [[nodiscard]] std::span<const Link> links() const {
        return crowd_ ? std::span<const Link>{crowd_->links} : std::span<const Link>{};
    }
    [[nodiscard]] double time_of(const Hit& hit) const { return start_ + hit.time; }

    /// The first half of putting a crowded step right. The bodies are at its start.
    void begin_step(const World<S>& world) {
        CrowdStep<Capacity>& crowd = crowd_ ? *crowd_ : crowd_.emplace();
        crowd.rounding = static_cast<double>(epsilon<S>);
        crowd.resize(world.bodies.size());
        for (std::uint32_t index = 0; index < world.bodies.size(); ++index) {
            const Body<S>& body = world.bodies[index];
            crowd.set_body(index, {converted<double>(body.position), converted<double>(body.velocity), {}},
                           static_cast<double>(body.weight), static_cast<double>(body.radius));
        }
        crowd.surfaces.clear();
        for (const Pair<S>& pair : world.pairs) {
            crowd.add_surface(converted<double>(pair.surface));
        }
    }

    /// The second. The bodies are where the method took them, and are moved. `search(crowd)` may propose
    /// links that no pair stands for, `accelerate()` gives the bodies their accelerations where they are, and
    /// no body goes further than `limit`.
    template <class Search, std::invocable Accelerate>
    void finish_step(const World<S>& world, double start, double end, Search search, Accelerate accelerate,
                     double limit = never) {
        CrowdStep<Capacity>& crowd = *crowd_;
        start_ = start;
        end_ = end;
        crowd.step = end - start;
        crowd.shadow = shadow_;
        for (std::uint32_t index = 0; index < world.bodies.size(); ++index) {
            Path& path = crowd.movers[index].free;
            path.acceleration =
                (converted<double>(world.bodies[index].velocity) - path.velocity) / crowd.step;
        }
        next_hit_ = 0;
        const auto propose = [&] {
            propose_pairs(world);
            search(crowd);
        };
        if (!crowd.run(propose, limit)) {
            status_ = Status::too_many_contacts;
            crowd.hits.clear();
        }
        const auto for_solved = [&](auto visit) {
            for (std::uint32_t index = 0; index < world.bodies.size(); ++index) {
                if (crowd.movers[index].group != 0) {
                    visit(index, world.bodies[index]);
                }
            }
        };
        accelerate();
        for_solved([&](std::uint32_t index, Body<S>& body) {
            crowd.bodies[index].saved = converted<double>(body.acceleration);
            body.position = converted<S>(crowd.bodies[index].position);
        });
        accelerate();
        for_solved([&](std::uint32_t index, Body<S>& body) {
            if (crowd.diverted(index)) {
                crowd.add_missing_work(index, converted<double>(body.acceleration),
                                       crowd.bodies[index].saved);
            }
            body.velocity = converted<S>(crowd.bodies[index].velocity);
        });
    }

    /// The bodies are where the method has them at `t`, within a crowded step. Those that a contact deflected
    /// are put on the straight line between the step's ends.
    void blend(const World<S>& world, double t) const {
        const double part = (t - start_) / crowd_->step;
        for (std::uint32_t index = 0; index < world.bodies.size(); ++index) {
            const Path& from = crowd_->movers[index].free;
            const Body<double>& to = crowd_->bodies[index];
            if (crowd_->movers[index].deflected) {
                world.bodies[index].position =
                    converted<S>(from.position + (part * (to.position - from.position)));
                world.bodies[index].velocity =
                    converted<S>(from.velocity + (part * (to.velocity - from.velocity)));
            }
        }
    }

private:
    [[nodiscard]] Work most_work(const Instant& now) const {
        return now.fixed ? most_at_a_fixed_step_ : Work{1} << 23;
    }

    /// Each fixed step earns some work. Under error control each stop does, as far as the bodies moved before
    /// it; but a step's end always pays for bodies at rest.
    void earn(const World<S>& world, const Instant& now) {
        const Work pairs = std::ssize(world.pairs);
        if (!std::exchange(started_, true)) {
            most_at_a_fixed_step_ *= rattle(world);
            work_ = most_work(now);
        } else if (now.fixed) {
            work_ += now.cause == Cause::step_end ? 8192 + (32 * pairs) : 0;
        } else if (now.cause != Cause::edited) {
            const double part =
                larger(headway(world, now.t - history_.t), now.cause == Cause::step_end ? 0.125 : 0);
            work_ += static_cast<Work>(part * static_cast<double>(8192 + (256 * pairs)));
        }
        work_ = smaller(work_, most_work(now));
    }

    /// How many times the usual work to allow. An elastic body rattles pi sqrt(M / m) times between heavy
    /// ones.
    static Work rattle(const World<S>& world) {
        S lightest = 0;
        S heaviest = huge<S>;
        for (const Body<S>& body : world.bodies) {
            lightest = larger(lightest, body.weight);
            heaviest = body.weight > 0 ? smaller(heaviest, body.weight) : heaviest;
        }
        const bool elastic =
            std::ranges::all_of(world.pairs, [](const Pair<S>& pair) { return pair.restitution == 1; });
        const S more = std::sqrt(lightest / heaviest) / 1024;
        return elastic && more < 128 ? 1 + static_cast<Work>(more) : 1;
    }

    /// 1 if the bodies go a tenth of their radius between them in this time.
    static double headway(const World<S>& world, double time) {
        double total = 0;
        for (const Body<S>& body : world.bodies) {
            if (body.weight > 0) {
                total += body.radius > 0
                             ? 10 * time * static_cast<double>(length(body.velocity) / body.radius)
                             : 1;
            }
        }
        return smaller(total, 1.0);
    }

    void give_up(const Instant& now) {
        crowded_ = now.fixed;
        status_ = now.fixed ? Status::running : Status::crowded;
        work_ = 0;
        end_ = never;
        next_hit_ = crowd_ ? crowd_->hits.size() : 0;
    }

    /// Goes back to locating impacts. Those at this instant go unreported, as the step has had its say.
    template <class Accelerate>
    bool resume(const World<S>& world, Instant now, Accelerate& accelerate) {
        now.cause = Cause::edited;
        const bool ended = Resolver<S, Accelerate>{world, now, history_, accelerate}.run();
        count_hits(world);
        return ended;
    }

    void propose_pairs(const World<S>& world) {
        for (std::uint32_t index = 0; index < world.pairs.size(); ++index) {
            const Pair<S>& pair = world.pairs[index];
            const bool wanted = crowd_->movers[pair.body].searching || crowd_->movers[pair.other].searching;
            if (wanted && pair.swept && pair.enabled && pair.hold.mode != Mode::passing) {
                const bool sheet = pair.surface.shape == Shape::sheet;
                crowd_->propose({.body = pair.body,
                                 .other = pair.other,
                                 .surface = index,
                                 .source = index,
                                 .clearance = static_cast<double>(pair.surface.clearance),
                                 .restitution = static_cast<double>(pair.restitution),
                                 .friction = static_cast<double>(pair.friction),
                                 .side = static_cast<std::int8_t>(sheet ? pair.hold.side : 0)});
            }
        }
    }

    /// True if the contact has come or gone.
    static bool follow_pair(const World<S>& world, Pair<S>& pair, const Instant& now) {
        Hold<S>& hold = pair.hold;
        const Triple<S> offset = world.offset(pair);
        const bool was_passing = hold.mode == Mode::passing;
        const bool free_to_cross =
            was_passing || now.cause == Cause::edited || pair.surface.shape == Shape::wall;
        if (hold.side == 0 ||
            (free_to_cross && std::abs(dot(pair.surface.normal, offset)) > world.gap_noise(pair))) {
            hold.side = side_at(pair.surface, offset);
        }
        hold.feature = feature_at(pair.surface, offset, S{0});
        if (!pair.enabled || (was_passing && overlaps(world, pair))) {
            hold.mode = Mode::passing;
        } else if (was_passing || now.cause == Cause::step_end) {
            hold.mode = Mode::apart;
        }
        return was_passing != (hold.mode == Mode::passing);
    }

    void count_hits(const World<S>& world) const {
        for (Pair<S>& pair : world.pairs) {
            pair.impacts = !pair.swept && pair.blow.speed > 0 ? 1 : 0;
        }
        for (const Hit& hit : hits()) {
            if (const std::uint32_t source = links()[hit.link].source; source < world.pairs.size()) {
                ++world.pairs[source].impacts;
            }
        }
    }

    bool follow_crowd(const World<S>& world, const Instant& now) {
        const bool ended = now.cause == Cause::step_end || now.t >= end_;
        bool changed = ended;
        for (Pair<S>& pair : world.pairs) {
            pair.blow = {};
            changed = (pair.swept && follow_pair(world, pair, now)) || changed;
        }
        if (now.cause == Cause::step_end) {
            ++crowded_steps_;
            reflect_overlaps(world);
            for (const Link& link : links()) {
                if (link.touching && link.source < world.pairs.size() && world.pairs[link.source].enabled) {
                    world.pairs[link.source].hold.mode = Mode::sliding;
                }
            }
        }
        if (crowd_) {
            reported_.first = next_hit_;
            while (next_hit_ < crowd_->hits.size() && (ended || time_of(crowd_->hits[next_hit_]) <= now.t)) {
                ++next_hit_;
            }
            reported_.second = next_hit_;
        }
        count_hits(world);
        return changed;
    }

    History history_;
    Work work_ = 0;
    Work most_at_a_fixed_step_ = Work{1} << 21;
    Status status_ = Status::running;
    bool started_ = false;
    bool fixed_ = true;
    bool holding_ = false;
    bool crowded_ = false;
    bool always_ = false;
    std::uint64_t crowded_steps_ = 0;

    std::optional<CrowdStep<Capacity>> crowd_;
    double start_ = 0; ///< of the last crowded step
    double end_ = never;
    double shadow_ = 0;
    std::size_t next_hit_ = 0;
    std::pair<std::size_t, std::size_t> reported_;
};

} // namespace stepwell::detail::contact
