// The driver's Model for `advance`: one body, one tick.
#pragma once

#include <stepwell/contact/neighbourhood.hpp>
#include <stepwell/contact/watches.hpp>
#include <stepwell/state/system.hpp>

#include <array>
#include <span>
#include <utility>

namespace stepwell::detail::contact {

/// The large parts, which stay on `advance`'s stack while the driver copies the model.
template <Vector V>
struct OneBodyStorage {
    Neighbourhood<V> nearby;
    std::array<Watch<TimeOf<V>>, (watches_per_pair * capacity) + 2> watches{};
};

/// `System` is the caller's force. With contacts added it may read the velocity, whatever its arity.
template <Vector V, class System, class OnImpact>
class OneBody : public System {
public:
    using S = ScalarOf<V>;
    using Time = TimeOf<V>;
    using Y = Duo<V, V>;
    using Watches = std::span<Watch<Time>>;
    static constexpr bool reads_velocity = true;

    OneBody(System system, OneBodyStorage<V>& storage, const Instant& pace, OnImpact& on_impact)
        : System(std::move(system)), storage_(&storage), near_(&storage.nearby), pace_(pace),
          on_impact_(&on_impact) {}

    template <class State, class Out>
    void force(const Time& t, const State& y, Out& out) {
        System::force(t, y, out);
        if (holding_) {
            load(y, out.second);
            apply_forces(near_->world());
            assign(out.second, near_->body().result);
        }
    }

    template <class State, class Out>
    void rates(const Time& t, const State& y, Out& out) {
        force(t, y, out);
        detail::copy_scalars(out.first, y.second);
    }

    Watches watches() {
        const Watches all = std::span{storage_->watches}.first(2 + (watches_per_pair * near_->size()));
        all[0].kind = WatchKind::each_step;
        all[1].kind = WatchKind::far_guard;
        declare_watches(all.subspan(2));
        return all;
    }

    void read(Time t, const Y& y, Watches watches) {
        load(y, holding_ ? free_acceleration(t, y) : y.second);
        watches[1].value = near_->room();
        read_watches(near_->world(), holding_, watches.subspan(2));
    }

    static Time next_time(std::size_t /*watch*/, Time after) { return after; }

    Reaction react(detail::Instant<Time> instant, Watches /*watches*/, Y& y) {
        Reaction reaction{.guards_moved = true};
        near_->body() = {.position = to_triple(y.first), .velocity = to_triple(y.second), .acceleration = {}};
        if (!near_->gather()) {
            return {.status = Status::too_many_contacts};
        }
        const auto store = [&] {
            reaction.changed |= assign(y.first, near_->body().position);
            reaction.changed |= assign(y.second, near_->body().velocity);
        };
        pace_.cause = cause_of(instant);
        pace_.t = static_cast<double>(instant.t);
        const World<S> world = near_->world();
        contact::react(world, pace_, history_, [&] {
            store();
            load(y, free_acceleration(instant.t, y));
        });
        store();
        const bool held = std::exchange(holding_, world.holding());
        reaction.changed |= held != holding_;
        for (std::size_t slot = 0; slot < world.pairs.size(); ++slot) {
            reaction.changed |= forces_changed(world.pairs[slot]);
            report(world.pairs[slot], slot, y.first);
        }
        return reaction;
    }

private:
    V free_acceleration(Time t, const Y& y) {
        Y out = y;
        System::force(t, y, out);
        return out.second;
    }

    template <class State>
    void load(const State& y, const V& acceleration) {
        Body<S>& body = near_->body();
        body.position = to_triple(y.first);
        body.velocity = to_triple(y.second);
        body.acceleration = to_triple(acceleration);
    }

    void report(const Pair<S>& pair, std::size_t slot, const V& position) {
        if (pair.impact_speed > 0) {
            Impact<V> impact{pace_.t, near_->obstacle(slot), position, position, pair.impact_speed};
            assign(impact.normal, pair.frame.normal);
            (*on_impact_)(std::as_const(impact));
        }
    }

    OneBodyStorage<V>* storage_;
    Neighbourhood<V>* near_;
    Instant pace_;
    OnImpact* on_impact_;
    History history_;
    bool holding_ = false;
};

} // namespace stepwell::detail::contact
