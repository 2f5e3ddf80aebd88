// What the driver needs of a fixed-step method that is written as update lines.
//
// An Update has its `table()`, of Family::update, and works in `slot_count()` states, which it indexes as
// `k`:
//   start(system, tick, y, k)         gives the values that it keeps their first values
//   step(system, tick, from, to, k)   leaves those as they are, and their next values in other slots
//   pass_on(k)                        makes the next values the kept ones
//   shortens()                        whether a shorter step from the same kept values is a part of the step
// `start` and `step` return the evaluations that they made.
#pragma once

#include <stepwell/control/stepper.hpp>
#include <stepwell/state/system.hpp>
#include <stepwell/tick.hpp>

#include <vector>

namespace stepwell::detail {

template <class Update, class S>
class UpdateStepper {
public:
    using State = S;
    using Time = TimeOf<S>;
    using Real = RealOf<S>;
    using Tick = Stride<Time, Real>;

    explicit UpdateStepper(Update update) : update_(std::move(update)) {}

    [[nodiscard]] const Table& table() const { return update_.table(); }
    [[nodiscard]] std::uint64_t evaluations() const { return evaluations_; }

    /// Calls `visit(update, slots)` if a step has left values to keep.
    template <std::invocable<const Update&, std::vector<S>&> Visit>
    void if_kept(const Visit& visit) {
        if (!fresh_)
            visit(update_, slots_);
    }

    /// Takes the sizes and the unlisted members of `y`, and forgets the kept values.
    void adopt(const S& y) {
        slots_.assign(update_.slot_count(), y);
        fresh_ = true;
    }

    /// The same lines with other parameters.
    void set_update(const Update& update) { update_ = update; }

    template <class System>
    void begin(System& /*system*/, Time /*t*/, const S& /*y*/) {
        if (!fresh_)
            update_.pass_on(slots_);
    }

    template <class System, class Point>
    Status attempt(System& system, const Tick& tick, const Point& from, Point& to) {
        // A value from an earlier step means something only beside a step of the same length.
        if (fresh_ || (tick.h != h_ && !update_.shortens()))
            evaluations_ += update_.start(system, tick, from.y, slots_);
        evaluations_ += update_.step(system, tick, from, to, slots_);
        h_ = tick.h;
        fresh_ = sampled_ = false;
        if (!update_.shortens())
            end_ = to.y;
        return detail::all_finite(to.y) ? Status::ok : Status::non_finite;
    }

    /// As `ExplicitStepper::compiled_steps`.
    template <CompilesSteps System, class Point>
    std::uint64_t compiled_steps(System& system, const Grid<Time>& grid, std::uint64_t first,
                                 std::uint64_t count, Point& now, Point& next) {
        if (h_ != grid.template stride<Real>(first).h)
            return 0;
        const std::uint64_t made = update_.compiled_steps(system, grid, first, count, now, next, slots_);
        evaluations_ += made * update_.evaluations();
        return made;
    }

    /// The state at `t` within the step: by a shorter step, or else on the cubic through its ends.
    template <class System>
    void interpolate(System& system, const Tick& tick, const S& from, Time t, S& out) {
        const bool first = !std::exchange(sampled_, true);
        if (update_.shortens()) {
            if (first)
                spare_ = slots_;
            PlainPoint<S&> to{out};
            update_.step(system, stride_between<Real>(tick.t, t), PlainPoint<const S&>{from}, to, spare_);
            return;
        }
        if (first)
            make_cubic(system, tick, from);
        cubic_.evaluate(3, static_cast<Real>((t - tick.t) / tick.dt), from, out);
    }

    /// The scalar that first stopped being finite in the last step, before it spread to others.
    [[nodiscard]] std::size_t culprit(const S& to) const {
        for (const S& slot : slots_)
            if (const std::size_t found = detail::first_non_finite(slot); found != no_index)
                return found;
        return detail::first_non_finite(to);
    }

private:
    /// Hermite's: F0 = y1 - y0, F1 = h f0 - F0, F2 = F0 - h f1 - F1.
    template <class System>
    void make_cubic(System& system, const Tick& tick, const S& from) {
        auto& terms = cubic_.terms;
        terms.fill(end_);
        system.rates(tick.t, from, terms[1]);
        system.rates(tick.end, end_, terms[2]);
        const auto combine = [h = tick.h]<class L>(L& change, L& first, L& second, L start) {
            change -= start;
            first = (static_cast<L>(h) * first) - change;
            second = change - (static_cast<L>(h) * second) - first;
        };
        detail::each(combine, terms[0], terms[1], terms[2], from);
    }

    Update update_;
    std::vector<S> slots_;
    std::vector<S> spare_;
    S end_{};
    DensePolynomial<S, 3> cubic_;
    std::uint64_t evaluations_ = 0;
    Real h_ = 0;
    bool fresh_ = true;
    bool sampled_ = false;
};

/// An Update as a method of `integrate` and `integrator`. Exported headers make these.
template <class Update>
struct UpdateMethod {
    static constexpr const Table& table = Update::table();
    static constexpr const Table& velocity_table = table;
    static constexpr bool implicit = false;
    static constexpr bool second_order_only = false;
    Update update;

    template <class S>
    [[nodiscard]] UpdateStepper<Update, S> stepper() const {
        return UpdateStepper<Update, S>(update);
    }

    /// `stepwell::step`, which keeps nothing from one call to the next.
    template <class F, std::floating_point Time, class... Parts>
    void step(F function, BasicTick<Time> tick, Parts&... parts) const {
        using S = Bundle<Parts...>;
        SystemOf<F&, Parts...> system{{}, function};
        const Stride<Time, RealOf<S>> stride{tick.t, tick.dt, tick.t + tick.dt,
                                             static_cast<RealOf<S>>(tick.dt)};
        PlainPoint<S> from{};
        detail::copy_whole(from.y, detail::bundle(parts...));
        PlainPoint<S> to = from;
        std::array<S, Update::slot_count()> k;
        k.fill(from.y);
        update.start(system, stride, from.y, k);
        update.step(system, stride, from, to, k);
        detail::copy_scalars(detail::bundle(parts...), to.y);
    }
};

template <class Update>
inline constexpr bool is_method<UpdateMethod<Update>> = true;

} // namespace stepwell::detail
