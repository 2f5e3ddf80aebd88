// The driver's Model for `advance`: one body, one tick.
#pragma once

#include <stepwell/contact/neighbourhood.hpp>
#include <stepwell/contact/precise.hpp>
#include <stepwell/contact/watches.hpp>
#include <stepwell/integrate.hpp>

#include <array>
#include <span>
#include <utility>

namespace stepwell::detail::contact {

/// The work that one tick may spend on locating impacts.
inline constexpr Work work_in_a_tick = Work{1} << 19;

/// The most parts that a crowded tick is cut into, each with its own nearest obstacles.
inline constexpr int most_parts = 2048;

/// The large parts, which stay on `advance`'s stack while the driver copies the model.
template <Vector V, Vector W>
struct OneBodyStorage {
    OneBodyStorage(std::span<const Obstacle<V>> obstacles, ScalarOf<W> radius, ScalarOf<W> step,
                   const ContactState& state)
        : nearby(obstacles, radius, step, state) {
        referee.limit_work(work_in_a_tick);
    }

    Neighbourhood<V, ScalarOf<W>> nearby;
    Referee<ScalarOf<W>, capacity> referee;
    std::array<Watch<TimeOf<V>>, 1 + (watches_per_pair * capacity) + step_watches> watches{};
};

/// The caller has vectors `V`, and the driver `W`. `System` is the caller's force on those. With contacts
/// added it may read the velocity, whatever its arity.
template <Vector V, Vector W, class System, class OnImpact>
class OneBody : public System {
public:
    using S = ScalarOf<W>;
    using Time = TimeOf<V>;
    using Y = TwoParts<W, W>;
    using Watches = std::span<Watch<Time>>;
    static constexpr bool reads_velocity = true;

    /// `pace` is at the tick's start.
    OneBody(System system, OneBodyStorage<V, W>& storage, const StopContext& pace, OnImpact& on_impact)
        : System(std::move(system)), storage_(&storage), near_(&storage.nearby), referee_(&storage.referee),
          pace_(pace), from_(pace.t), on_impact_(&on_impact) {}

    template <class State, class Out>
    void force(const Time& t, const State& y, Out& out) {
        System::force(t, y, out);
        if (referee_->holding()) {
            load(t, y, out.second);
            referee_->apply_to_rates(world());
            assign(out.second, near_->body().result);
        }
    }

    template <class State, class Out>
    void rates(const Time& t, const State& y, Out& out) {
        force(t, y, out);
        detail::copy_scalars(out.first, y.second);
    }

    Watches watches() {
        const Watches all =
            std::span{storage_->watches}.first(1 + (watches_per_pair * near_->size()) + step_watches);
        all[0].kind = WatchKind::far_guard;
        declare_watches(all.subspan(1));
        return all;
    }

    void read(Time t, const Y& y, Watches watches) {
        load(t, y, referee_->holding() ? free_acceleration(t, y) : y.second);
        watches[0].value = referee_->crowded() ? 1 : near_->room();
        referee_->read(world(), watches.subspan(1, watches_per_pair * near_->size()));
    }

    [[nodiscard]] Time next_time(std::size_t /*watch*/, Time /*after*/) const { return part_end_; }

    Reaction react(detail::Instant<Time> instant, Watches /*watches*/, Y& y) {
        Reaction reaction{.guards_moved = true};
        load(instant.t, y, y.second);
        near_->body().acceleration = {};
        if (!referee_->crowded() && !near_->gather())
            return {.status = Status::too_many_contacts};
        pace_.cause = cause_of(instant);
        pace_.t = static_cast<double>(instant.t);
        const bool afresh = referee_->react(world(), pace_, [&] {
            reaction.changed |= store(y);
            load(instant.t, y, free_acceleration(instant.t, y));
        });
        reaction.changed = store(y) || afresh || reaction.changed;
        referee_->for_impacts(world(), [&](std::uint32_t slot, const Hit& hit) {
            const Impact<V> impact{hit.time, near_->obstacle(slot), as_vector<V>(hit.position),
                                   as_vector<V>(hit.normal), static_cast<ScalarOf<V>>(hit.speed)};
            (*on_impact_)(impact);
        });
        if (referee_->crowded() && !instant.step_end) {
            load(instant.t, y, free_acceleration(instant.t, y));
            if (!near_->gather())
                return {.status = Status::too_many_contacts};
            part_end_ = instant.t + larger(near_->time_within_leeway(), pace_.step / most_parts);
        }
        return reaction;
    }

    void amend_step(Time t, const Y& start, Time end, Y& y, int /*order*/) {
        if (referee_->crowded()) {
            load(t, start, start.second);
            referee_->begin_step(world(), static_cast<double>(t));
            const double limit = near_->leeway(static_cast<S>(end - t));
            load(end, y, y.second);
            const auto accelerate = [&](double part) {
                store(y);
                Y between = y;
                move_back(between, start, part);
                near_->body().acceleration =
                    to_triple(free_acceleration(end + ((1 - part) * (t - end)), between));
            };
            referee_->finish_step(world(), static_cast<double>(end), [](double /*t*/) {}, accelerate, limit);
            store(y);
        }
    }

    [[nodiscard]] std::uint64_t crowded_steps() const { return referee_->crowded_steps(); }

private:
    World<S> world() { return near_->world(referee_->work()); }

    W free_acceleration(Time t, const Y& y) {
        Y out = y;
        System::force(t, y, out);
        return out.second;
    }

    template <class State>
    void load(Time t, const State& y, const W& acceleration) {
        near_->move_obstacles(static_cast<S>(t - from_));
        Body<S>& body = near_->body();
        body.position = to_triple(y.first);
        body.velocity = to_triple(y.second);
        body.acceleration = to_triple(acceleration);
    }

    /// True if that changed `y`.
    bool store(Y& y) {
        const bool moved = assign(y.first, near_->body().position);
        return assign(y.second, near_->body().velocity) || moved;
    }

    OneBodyStorage<V, W>* storage_;
    Neighbourhood<V, S>* near_;
    Referee<S, capacity>* referee_;
    StopContext pace_;
    Time from_;
    Time part_end_ = never;
    OnImpact* on_impact_;
};

/// One tick of the driver on `position` and `velocity`, of which `force` is a function.
template <AnyMethod M, Vector V, Vector W, class F, class OnImpact>
BasicOutcome<TimeOf<V>> drive_one_body(F& force, W& position, W& velocity, ScalarOf<V> radius,
                                       std::span<const Obstacle<V>> obstacles, ContactState& contacts,
                                       BasicTick<TimeOf<V>> tick, OnImpact& on_impact) {
    using System = SystemOf<F&, W, W>;
    using Model = OneBody<V, W, System, OnImpact>;
    using Y = typename Model::Y;
    OneBodyStorage<V, W> storage(obstacles, radius, static_cast<ScalarOf<W>>(tick.dt), contacts);
    const StopContext pace{.t = static_cast<double>(tick.t),
                           .step = static_cast<double>(tick.dt),
                           .flight = flight_of(M::table),
                           .shadow = shadow_of(M::table),
                           .order = M::table.order,
                           .spatial = width_of<V> == 3,
                           .rounding = static_cast<double>(epsilon<ScalarOf<V>>)};
    const Y start{position, velocity};
    Y atol = start;
    detail::fill(atol, Options{}.atol);
    Driver<decltype(make_stepper<M, Model, Y>()), Model, false> driver(
        make_stepper<M, Model, Y>(), Model(System{{}, force}, storage, pace, on_impact), start,
        {.from = tick.t, .to = tick.t + tick.dt, .step = tick.dt, .fixed = true}, atol);
    driver.start();
    driver.step();
    detail::copy_scalars(position, driver.state().first);
    detail::copy_scalars(velocity, driver.state().second);
    contacts.detail_entries = storage.nearby.remembered().detail_entries;
    return driver.outcome();
}

} // namespace stepwell::detail::contact
