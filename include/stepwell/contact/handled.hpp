// The driver's Model for `integrate` when some of the handlers are contacts.
#pragma once

#include <stepwell/contact/roster.hpp>
#include <stepwell/contact/watches.hpp>
#include <stepwell/control/system_with_events.hpp>

namespace stepwell::detail {

namespace contact {
template <class System, class Variables, class... Handlers>
using EventsOf = SystemWithEvents<System, Variables, decltype(as_event(std::declval<Handlers>()))...>;
} // namespace contact

/// Its watches are those of the events, then the pairs', then one for the end of each step.
template <class System, class... Parts, class... Handlers>
requires(contact::is_contact<Handlers> ||
         ...) class SystemWithEvents<System, std::tuple<Parts...>, Handlers...>
    : public contact::EventsOf<System, std::tuple<Parts...>, Handlers...> {
    static_assert(System::reads_velocity, "stepwell: contact forces read the velocity, so with contacts the "
                                          "acceleration must be written a(t, x, v)");
    static_assert(!has_jacobian<std::remove_cvref_t<decltype(System::function)>>,
                  "stepwell: a Jacobian of your own lacks the contact forces; leave it out");

    using Events = contact::EventsOf<System, std::tuple<Parts...>, Handlers...>;
    using X = std::tuple_element_t<0, std::tuple<Parts...>>;
    using Roster = decltype(contact::make_roster<X>(std::declval<const Handlers&>()...));
    using Body = contact::Body<ScalarOf<X>>;
    static constexpr std::size_t events = std::tuple_size_v<typename Events::Watches>;
    static constexpr std::size_t guards = contact::watches_per_pair * Roster::size;
    static constexpr std::array<bool, events> is_contact{contact::is_contact<Handlers>...};

public:
    using S = Bundle<Parts...>;
    using Time = TimeOf<S>;
    using Watches = std::array<Watch<Time>, events + guards + 1>;

    SystemWithEvents(System system, const BasicOptions<Time>& options, Handlers... handlers)
        : Events(std::move(system), options, contact::as_event(handlers)...),
          roster_(contact::make_roster<X>(handlers...)), event_watches_(Events::watches()),
          from_(options.from), forward_(options.to >= options.from) {
        pace_.step = static_cast<double>(options.step);
        pace_.fixed = options.step > 0;
    }

    bool valid(const S& y) {
        free_ = y;
        const bool good = Events::valid(y) && roster_.bind(y.first) && forward_;
        pace_.spatial = roster_.spatial();
        return good;
    }

    template <class Y, class Out>
    void force(const Time& t, const Y& y, Out& out) {
        Events::force(t, y, out);
        if (referee_.holding()) {
            load(t, y);
            roster_.load(System::velocity(out), &Body::acceleration);
            referee_.apply_to_rates(world());
            roster_.store(System::velocity(out), &Body::result);
        }
    }

    template <class Y, class Out>
    void rates(const Time& t, const Y& y, Out& out) {
        force(t, y, out);
        detail::copy_scalars(out.first, System::velocity(y));
    }

    Watches watches() {
        Watches list{};
        for (std::size_t i = 0; i < events; ++i) {
            list[i] = event_watches_[i];
        }
        contact::declare_watches(guards_in(list));
        list.back().kind = WatchKind::each_step;
        return list;
    }

    void read(Time t, const S& y, Watches& list) {
        Events::read(t, y, event_watches_);
        for (std::size_t i = 0; i < events; ++i) {
            list[i].value = event_watches_[i].value;
        }
        load(t, y);
        if (referee_.holding()) {
            load_accelerations(t, y);
        }
        referee_.read(world(), guards_in(list));
    }

    /// Impacts come first, then events. Whatever sets the state may bring new impacts.
    Reaction react(Instant<Time> instant, const Watches& list, S& y) {
        Reaction reaction{.guards_moved = true};
        collide(instant, contact::cause_of(instant), y, reaction);
        for (std::size_t i = 0; i < events; ++i) {
            event_watches_[i].due = list[i].due;
        }
        if (fire(instant, y, reaction)) {
            collide(instant, contact::Cause::edited, y, reaction);
        }
        return reaction;
    }

    void amend_step(Time t, const S& start, Time end, S& y) {
        if (referee_.crowded()) {
            load(t, start);
            referee_.begin_step(world());
            load(end, y);
            referee_.finish_step(
                world(), static_cast<double>(t), static_cast<double>(end), [](auto& /*crowd*/) {},
                [&] {
                    store(y);
                    load_accelerations(end, y);
                });
            store(y);
        }
    }

    void amend_sample(Time t, S& y) {
        if (referee_.crowded()) {
            load(t, y);
            referee_.blend(world(), static_cast<double>(t));
            store(y);
        }
    }

    [[nodiscard]] bool is_noisy() const { return referee_.holding(); }
    void allow_for_noise(RealOf<S> h, S& atol) {
        const auto step = static_cast<ScalarOf<X>>(h);
        roster_.allow_for_noise(atol.first, step * step);
        roster_.allow_for_noise(System::velocity(atol), step);
    }

    [[nodiscard]] std::uint64_t crowded_steps() const { return referee_.crowded_steps(); }

    template <class Driver>
    void passing(Driver& driver, Time until) {
        const auto& pacer = driver.pacer();
        pace_.fixed = pacer.options().fixed;
        pace_.step = static_cast<double>(pace_.fixed ? pacer.options().step : pacer.tick().dt);
        pace_.flight = contact::flight_of(pacer.table());
        pace_.shadow = contact::shadow_of(pacer.table());
        Events::passing(driver, until);
    }

private:
    static std::span<Watch<Time>> guards_in(Watches& list) { return std::span{list}.subspan(events, guards); }

    auto world() { return roster_.world(referee_.work()); }

    /// True if that changed `y`.
    bool store(S& y) {
        const bool moved = roster_.store(y.first, &Body::position);
        return roster_.store(System::velocity(y), &Body::velocity) || moved;
    }

    template <class Y>
    void load(Time t, const Y& y) {
        roster_.move_obstacles(t, from_);
        roster_.load(y.first, &Body::position);
        roster_.load(System::velocity(y), &Body::velocity);
    }

    void load_accelerations(Time t, const S& y) {
        System::force(t, y, free_);
        roster_.load(System::velocity(free_), &Body::acceleration);
    }

    /// Runs the actions that are due. True if they may have changed the state.
    bool fire(Instant<Time> instant, S& y, Reaction& reaction) {
        const Reaction fired = Events::react(instant, event_watches_, y);
        reaction.changed |= fired.changed;
        if (reaction.status == Status::running) {
            reaction.status = fired.status;
            reaction.index = fired.index;
        }
        return fired.changed;
    }

    /// Makes due each contact with an impact yet to report. False if there is none.
    bool take_impacts() {
        bool any = false;
        for (std::size_t i = 0, next = 0; i < events; ++i) {
            event_watches_[i].due = false;
            if (is_contact[i]) {
                std::uint32_t& impacts = world().pairs[next++].impacts;
                event_watches_[i].due = impacts > 0;
                any = any || impacts > 0;
                impacts -= impacts > 0 ? 1 : 0;
            }
        }
        return any;
    }

    void collide(Instant<Time> instant, contact::Cause cause, S& y, Reaction& reaction) {
        for (int round = 0; round < 1000; ++round, cause = contact::Cause::edited) {
            reaction.changed |= resolve(instant.t, cause, y);
            bool edited = false;
            while (take_impacts() && reaction.status == Status::running) {
                edited = fire(instant, y, reaction) || edited;
            }
            reaction.status = reaction.status == Status::running ? referee_.status() : reaction.status;
            if (!edited || reaction.status != Status::running) {
                return;
            }
        }
        reaction.status = Status::events_pile_up;
    }

    /// True if the state or the forces changed.
    bool resolve(Time t, contact::Cause cause, S& y) {
        bool changed = false;
        const auto publish = [&] {
            changed |= store(y);
            roster_.set_flags(y.first);
        };
        roster_.set_flags(y.first);
        roster_.enable(t, y);
        load(t, y);
        pace_.cause = cause;
        pace_.t = static_cast<double>(t);
        const bool afresh = referee_.react(world(), pace_, [&] {
            publish();
            load_accelerations(t, y);
        });
        publish();
        return changed || afresh || cause == contact::Cause::edited;
    }

    Roster roster_;
    typename Events::Watches event_watches_;
    S free_{}; ///< the rates without contact forces
    contact::Instant pace_;
    contact::Referee<ScalarOf<X>, Roster::size> referee_;
    Time from_;
    bool forward_;
};

} // namespace stepwell::detail
