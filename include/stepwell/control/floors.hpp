// Absolute tolerances for the variables that were given none.
//
// Such a variable is held to `rtol` of its own size, however small that gets: a constant floor fails in small
// units, and one from its past sizes fails on a population that dips and returns. It gets a floor only once
// the steps struggle, and only on evidence that it has no size to be held to: it is
// still growing out of zero, or its rate is rounding noise.
#pragma once

#include <stepwell/control/tolerance.hpp>
#include <stepwell/state/dice.hpp>

namespace stepwell::detail {

/// Rejections in a row that a smooth solution almost never has.
inline constexpr int many_rejections = 3;

/// The loosest tolerance for very short steps.
inline constexpr double cautious_rtol = 1e-5;

/// Whether `Floors` are set to work by this many rejections in a row, the last of a step of this length.
template <std::floating_point Time>
bool is_struggle(int rejections, Time length, Time span) {
    return rejections >= many_rejections || std::abs(length) < Time(1e-6) * std::abs(span);
}

/// The rejections in a row of a member in a lane. Lanes have no floors, so one that needs them runs alone.
class RejectionStreak {
public:
    /// Counts a rejection in step number `step`. True if `Floors` might now change a tolerance.
    bool needs_floors(std::uint64_t step, double length, const Options& options, bool every_atol_given) {
        count_ = std::exchange(step_, step) == step ? count_ + 1 : 1;
        return (!every_atol_given || options.rtol > cautious_rtol) &&
               is_struggle(count_, length, options.to - options.from);
    }

private:
    std::uint64_t step_ = 0;
    int count_ = 0;
};

/// A trial step, and the trials from the same start that were rejected before it.
template <class S>
struct Trial {
    const Stride<TimeOf<S>, RealOf<S>>& tick;
    const S& before;
    const S& after;
    int rejections;
    bool struggling;
};

/// Variables that grow out of zero. A step's relative error in t^k is the same however short the step is, and
/// down a chain of them k has no bound; but what they will grow to dwarfs those errors.
template <class S>
class YoungFloors {
    using Time = TimeOf<S>;
    using Real = RealOf<S>;
    static constexpr Real newborn = (std::numeric_limits<Real>::min)();

public:
    YoungFloors() = default;
    explicit YoungFloors(const S& zero) : floor_(zero), power_(zero) {}

    [[nodiscard]] bool any() const { return any_; }

    /// Those that the trial takes from nothing are young.
    void enrol(const Trial<S>& trial) {
        origin_ = any_ ? origin_ : trial.tick.t;
        const auto visit = [&](Real& floor, Real before, Real after) {
            if (from_nothing(before, after)) {
                floor = larger(floor, newborn);
                any_ = true;
            }
        };
        detail::each(visit, floor_, trial.before, trial.after);
    }

    /// One that shows the same power of the step in two trials running will reach the size that the trial
    /// gives it. A trial that is merely unstable shows none. `end_rates` are those at the trial's end.
    void prove(const Trial<S>& trial, const S& end_rates, Real rtol) {
        const auto visit = [&](Real& floor, Real& last_power, Real before, Real after, Real rate) {
            const Real power = after != 0 && from_nothing(before, after) ? trial.tick.h * rate / after : 0;
            if (is_finite(power) && power > Real(1.1) && power < 32 &&
                std::abs(power - last_power) < Real(0.1) * power) {
                floor = larger(floor, Real(0.01) * rtol * std::abs(after));
            }
            last_power = is_finite(power) ? power : 0;
        };
        detail::each(visit, floor_, power_, trial.before, trial.after, end_rates);
    }

    /// Raises `atol` to their floors. Those that grow steeply share that of the largest, as down a chain.
    void raise(S& atol, const Trial<S>& trial, Real rtol) const {
        const Real steep = steep_growth(trial.tick);
        Real shared = 0;
        const auto offer = [&](Real floor, Real power, Real before, Real after) {
            if (floor > 0 && from_nothing(before, after))
                shared = power > steep_power ? larger(shared, floor) : shared;
            else if (floor > 0 && shoots_up(before, after, steep))
                shared = larger(shared, larger(floor, Real(0.1) * rtol * std::abs(before)));
        };
        detail::each(offer, floor_, power_, trial.before, trial.after);
        const auto take = [&](Real& out, Real floor, Real before, Real after) {
            out = larger(out, floor > 0 && shoots_up(before, after, steep) ? larger(floor, shared) : floor);
        };
        detail::each(take, atol, floor_, trial.before, trial.after);
    }

    /// After an accepted step. One that has stopped growing steeply, and has reached the size that it was to
    /// reach or has turned back, has a size of its own.
    void grow_up(const Trial<S>& step, Real rtol) {
        const Real steep = steep_growth(step.tick);
        any_ = false;
        const auto visit = [&](Real& floor, Real before, Real after) {
            const bool on_its_way = std::abs(after) >= std::abs(before) && rtol * std::abs(after) < floor;
            floor = shoots_up(before, after, steep) || on_its_way ? floor : 0;
            any_ = any_ || floor > 0;
        };
        detail::each(visit, floor_, step.before, step.after);
    }

private:
    static constexpr Real steep_power = Real(3.5);

    static bool from_nothing(Real before, Real after) {
        return std::abs(before) <= epsilon<Real> * std::abs(after);
    }

    static bool shoots_up(Real before, Real after, Real steep) {
        return from_nothing(before, after) || std::abs(after) >= steep * std::abs(before);
    }

    /// The factor by which (t - origin)^steep_power grows in the step.
    [[nodiscard]] Real steep_growth(const Stride<Time, Real>& tick) const {
        const Time ratio = tick.t == origin_ ? Time(1e9) : (tick.end - origin_) / (tick.t - origin_);
        const auto bounded = static_cast<Real>(smaller(ratio, Time(1e9)));
        return bounded * bounded * bounded * std::sqrt(bounded);
    }

    S floor_{}; ///< 0 for one that isn't young
    S power_{}; ///< of the step, in the last trial from nothing
    Time origin_ = 0;
    bool any_ = false;
};

/// Variables whose rates are rounding noise. That is measured as the fourth difference of rates at points too
/// close for anything smooth to show (More & Wild, SIAM J. Sci. Comput. 33 (2011) 1292).
template <class S>
class NoiseFloors {
    using Time = TimeOf<S>;
    using Real = RealOf<S>;

public:
    static constexpr std::uint64_t evaluations = 19;

    NoiseFloors() = default;
    explicit NoiseFloors(const S& zero) : floor_(zero), kept_(zero), noise_(zero), spread_(zero) {}

    [[nodiscard]] bool any() const { return any_; }

    /// The points are `spacing` apart in time.
    template <class System, class Stepper>
    void measure(System& system, Stepper& stepper, const Trial<S>& trial, Time spacing, Real rtol,
                 Spare<S> spare) {
        system.rates(trial.tick.t, trial.before, spare.rates);
        // The lesser of two measures, as a true jump in the rates can spoil only one.
        for (int half = 0; half < 2; ++half) {
            fourth_difference(system, trial, spacing, 5 * half, spare);
            spread(system, stepper, trial, spare);
            const auto take = [half](Real& floor, Real noise) {
                const Real wanted = is_finite(noise) ? 4 * std::abs(noise) : 0;
                floor = half == 0 ? wanted : smaller(floor, wanted);
            };
            detail::each(take, floor_, noise_);
        }
        // Towards a pole the noise grows as the steps shrink, and would carry the run across. So a short
        // step's floor may be only a small part of its change.
        const Time length = std::abs(trial.tick.dt);
        const bool is_short =
            length < Time(1e-3) * longest_ || length < Time(1e5) * epsilon<Time> * std::abs(trial.tick.t);
        any_ = false;
        const auto judge = [&](Real& floor, Real kept, Real before, Real after) {
            // A sudden silence is a rate that has become too coarse to change between the points.
            floor = floor < Real(1e-3) * kept ? kept : floor;
            floor = is_short ? smaller(floor, larger(kept, Real(1e-3) * std::abs(after - before))) : floor;
            floor = floor > Real(0.01) * rtol * std::abs(before) ? floor : 0;
            any_ = any_ || floor > 0;
        };
        detail::each(judge, floor_, kept_, trial.before, trial.after);
    }

    void raise(S& atol) const {
        detail::each([](Real& out, Real floor) { out = larger(out, floor); }, atol, floor_);
    }

    /// After an accepted step.
    void keep(const Trial<S>& step) {
        detail::copy_scalars(kept_, floor_);
        longest_ = any_ ? larger(longest_, std::abs(step.tick.dt)) : 0;
    }

    /// The rates may be others now.
    void doubt() {
        detail::fill(kept_, 0.0F);
        longest_ = 0;
    }

private:
    template <class System>
    void fourth_difference(System& system, const Trial<S>& trial, Time spacing, int first, Spare<S> spare) {
        constexpr std::array<Real, 5> weights{1, -4, 6, -4, 1};
        const Time middle = trial.tick.at(0.5);
        detail::fill(noise_, 0.0F);
        for (std::size_t k = 0; k < weights.size(); ++k) {
            const Time offset = spacing * (static_cast<Time>(first) + static_cast<Time>(k));
            const auto place = [&]<class L>(L& out, L value, L rate) {
                // each scalar moves by up to two roundings
                const auto jitter = static_cast<L>(dice_.roll(3) - 4) * (epsilon<L> / 2);
                out = value + ((static_cast<L>(offset) * rate) + (jitter * value));
            };
            detail::each(place, spare.moved, trial.before, spare.rates);
            // Evenly spaced times often round evenly too, so one is moved by a rounding on purpose.
            system.rates((middle + offset) * (k == 2 ? 1 + epsilon<Time> : 1), spare.moved, spare.change);
            detail::add_scaled(spare.change, spare.change, -1.0, spare.rates);
            detail::add_scaled(noise_, noise_, weights[k], spare.change);
        }
    }

    /// Turns noise in the rates into noise in the step. It reaches the variables that read the noisy ones,
    /// and an implicit method damps it. Where it goes on growing, that is the trial's instability.
    template <class System, class Stepper>
    void spread(System& system, Stepper& stepper, const Trial<S>& trial, Spare<S> spare) {
        if (stepper.respond(noise_))
            return;
        const Real h = trial.tick.h;
        detail::each([h]<class L>(L& noise) { noise *= static_cast<L>(h); }, noise_);
        for (int round = 0; round < 4; ++round) {
            if (round == 2)
                detail::copy_scalars(spread_, noise_);
            detail::change_of_rates(system, trial.tick.t, trial.before, 1.0, noise_, spare);
            const auto add = [h]<class L>(L& noise, L change) {
                const L passed_on = static_cast<L>(h) * change;
                noise = is_finite(passed_on) && std::abs(passed_on) > std::abs(noise) ? passed_on : noise;
            };
            detail::each(add, noise_, spare.change);
        }
        // A stable step may magnify it a little too. One that is far from stable passes only by luck in its
        // roundings, which the states within it don't share.
        const auto temper = []<class L>(L& noise, L early) {
            const bool stable = std::abs(noise) < 100 * std::abs(early);
            noise = stable ? early * smaller(L(1), 4 * std::abs(early / noise)) : 0;
        };
        detail::each(temper, noise_, spread_);
    }

    S floor_{};
    S kept_{}; ///< in force at the last accepted step
    S noise_{};
    S spread_{};       ///< after two rounds
    Time longest_ = 0; ///< of the steps made under these floors
    Dice dice_;
    bool any_ = false;
};

template <class S>
class Floors {
    using Time = TimeOf<S>;
    using Real = RealOf<S>;

public:
    [[nodiscard]] bool active() const { return active_; }
    /// Whether `revise` must see this trial.
    [[nodiscard]] bool due(const Trial<S>& trial) const { return active_ || trial.struggling; }

    /// Sets the tolerances that the trial is to be judged by, in a run of length `span`. Gives the
    /// evaluations that it made.
    template <class System, class Stepper>
    STEPWELL_DETAIL_HINT(noinline)
    std::uint64_t
        revise(System& system, Stepper& stepper, const Trial<S>& trial, Time span, Tolerance<S>& tolerance) {
        if (!prepared_) {
            prepare(tolerance.atol, trial.before);
            given_rtol_ = tolerance.rtol;
        }
        // Steps this short may be closing in on a pole, which a loose tolerance would let one cross by
        // chance.
        const bool is_short = is_struggle(0, trial.tick.dt, span);
        tolerance.rtol = is_short ? smaller(given_rtol_, Real(cautious_rtol)) : given_rtol_;
        if (!wanted_) {
            active_ = tolerance.rtol != given_rtol_;
            return 0;
        }
        std::uint64_t evaluations = 0;
        const bool struggling = trial.struggling;
        if (struggling) {
            young_.enrol(trial);
            note_struggle(trial, span);
        }
        if (struggling && young_.any()) {
            system.rates(trial.tick.end, trial.after, rates_);
            young_.prove(trial, rates_, tolerance.rtol);
            ++evaluations;
        }
        if (struggling || (noise_.any() && (trial.rejections > 0 || steps_ % 8 == 0))) {
            // A stalled run may be resolving single roundings, which only wider points can show as noise.
            const Time spacing = larger(std::abs(trial.tick.dt) * 0x1p-14, stalled_ ? Time(1e-8) * span : 0);
            noise_.measure(system, stepper, trial, std::copysign(spacing, trial.tick.dt), tolerance.rtol,
                           {rates_, moved_, change_});
            evaluations += NoiseFloors<S>::evaluations;
        }
        detail::fill(tolerance.atol, 0.0F);
        young_.raise(tolerance.atol, trial, tolerance.rtol);
        noise_.raise(tolerance.atol);
        detail::each([](Real& atol, Real given) { atol = given > 0 ? given : atol; }, tolerance.atol, given_);
        active_ = true;
        return evaluations;
    }

    void accept(const Trial<S>& step, Tolerance<S>& tolerance) {
        ++steps_;
        if (active_) {
            young_.grow_up(step, tolerance.rtol);
            noise_.keep(step);
            active_ = young_.any() || noise_.any() || tolerance.rtol != given_rtol_;
            if (!active_)
                detail::copy_scalars(tolerance.atol, given_);
        }
    }

    /// The state has been set.
    void restart() {
        if (active_) {
            noise_.doubt();
            steps_ += (8 - (steps_ % 8)) % 8;
        }
    }

private:
    /// Most runs never come here, and so allocate nothing for it.
    void prepare(const S& atol, const S& y) {
        prepared_ = true;
        detail::each([&](Real given) { wanted_ = wanted_ || given == 0; }, atol);
        given_ = atol;
        moved_ = y;
        rates_ = y;
        detail::fill(rates_, 0.0F);
        change_ = rates_;
        young_ = YoungFloors<S>(rates_);
        noise_ = NoiseFloors<S>(rates_);
    }

    /// A run has stalled if it keeps struggling, at a pace that would take millions of steps.
    void note_struggle(const Trial<S>& trial, Time span) {
        if (trial.rejections == many_rejections && ++struggles_ % 64 == 0) {
            stalled_ =
                steps_ - marked_steps_ < 1024 && std::abs(trial.tick.t - marked_time_) < Time(1e-5) * span;
            marked_steps_ = steps_;
            marked_time_ = trial.tick.t;
        } else if (stalled_ && std::abs(trial.tick.t - marked_time_) > Time(1e-3) * span) {
            stalled_ = false;
        }
    }

    YoungFloors<S> young_;
    NoiseFloors<S> noise_;
    S given_{};
    Real given_rtol_ = 0;
    S rates_{};
    S moved_{};
    S change_{};
    std::uint64_t steps_ = 0;
    std::uint64_t struggles_ = 0;
    std::uint64_t marked_steps_ = 0;
    Time marked_time_ = huge<Time>;
    bool prepared_ = false;
    bool wanted_ = false; ///< some variable was given no atol
    bool active_ = false; ///< the tolerances hold floors
    bool stalled_ = false;
};

} // namespace stepwell::detail
