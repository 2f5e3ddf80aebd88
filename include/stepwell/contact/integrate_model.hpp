// The driver's Model for `integrate` when some of the handlers are contacts.
#pragma once

#include <stepwell/contact/bystanders.hpp>
#include <stepwell/contact/handler_pairs.hpp>
#include <stepwell/contact/watches.hpp>
#include <stepwell/control/system_with_events.hpp>

namespace stepwell::detail {

namespace contact {
template <class System, class Variables, class... Handlers>
using EventsOf = SystemWithEvents<System, Variables, decltype(as_event(std::declval<Handlers>()))...>;
} // namespace contact

/// Its watches are those of the events, then the contacts'.
template <class System, class... Parts, class... Handlers>
    requires(contact::is_contact<Handlers> || ...)
class SystemWithEvents<System, std::tuple<Parts...>, Handlers...>
    : public contact::EventsOf<System, std::tuple<Parts...>, Handlers...> {
    static_assert(System::reads_velocity, "stepwell: contact forces read the velocity, so with contacts the "
                                          "acceleration must be written a(t, x, v)");
    static_assert(!has_jacobian<std::remove_cvref_t<decltype(System::function)>>,
                  "stepwell: a Jacobian of your own lacks the contact forces; leave it out");

    using Events = contact::EventsOf<System, std::tuple<Parts...>, Handlers...>;
    using X = std::tuple_element_t<0, std::tuple<Parts...>>;
    using Pairs = decltype(contact::make_handler_pairs<X>(true, std::declval<const Handlers&>()...));
    using Body = contact::Body<ScalarOf<X>>;

public:
    using S = Bundle<Parts...>;
    using Time = TimeOf<S>;
    using Watches = contact::List<Watch<Time>, Pairs::capacity == contact::unbounded || Events::has_several
                                                   ? contact::unbounded
                                                   : sizeof...(Handlers) + Events::narrows +
                                                         (contact::watches_per_pair * Pairs::capacity) +
                                                         contact::step_watches>;

    SystemWithEvents(System system, const BasicOptions<Time>& options, Handlers... handlers)
        : Events(std::move(system), options, contact::as_event(handlers)...),
          pairs_(contact::make_handler_pairs<X>(options.fixed, handlers...)),
          event_watches_(Events::watches()), counts_{detail::handler_count(handlers)...}, from_(options.from),
          forward_(options.to >= options.from) {
        pace_.step = static_cast<double>(options.step);
        pace_.fixed = options.fixed;
    }

    bool valid(const S& y) {
        free_ = y;
        const bool good = Events::valid(y) && pairs_.bind(y.first) && forward_;
        pace_.spatial = pairs_.spatial();
        return good;
    }

    void carry_on_from(const SystemWithEvents& earlier) {
        Events::carry_on_from(earlier);
        pairs_.carry_on_from(earlier.pairs_);
        pace_.step = earlier.pace_.step;
        pace_.flight = earlier.pace_.flight;
        pace_.shadow = earlier.pace_.shadow;
        pace_.order = earlier.pace_.order;
        referee_ = earlier.referee_;
        referee_.wake_all(); // what they rested on may have moved
    }

    template <class Y, class Out>
    void force(const Time& t, const Y& y, Out& out) {
        Events::force(t, y, out);
        if (referee_.holding()) {
            load(t, y);
            pairs_.load(System::velocity(out), &Body::acceleration);
            referee_.apply_to_rates(world());
            pairs_.store(System::velocity(out), &Body::result);
        }
    }

    template <class Y, class Out>
    void rates(const Time& t, const Y& y, Out& out) {
        force(t, y, out);
        detail::copy_scalars(out.first, System::velocity(y));
    }

    Watches watches() {
        Watches list;
        list.resize(events() + pairs_.guard_count() + contact::step_watches);
        for (std::size_t i = 0; i < events(); ++i)
            list[i] = event_watches_[i];
        contact::declare_watches(std::span{list}.subspan(events()));
        return list;
    }

    void read(Time t, const S& y, Watches& list) {
        Events::read(t, y, event_watches_);
        for (std::size_t i = 0; i < events(); ++i)
            list[i].value = event_watches_[i].value;
        load(t, y);
        if (referee_.holding())
            load_accelerations(t, y);
        referee_.read(world(), std::span{list}.subspan(events(), pairs_.guard_count()));
    }

    Time next_time(std::size_t watch, Time after) {
        return watch < events() ? Events::next_time(watch, after)
                                : referee_.next_corner(world(), obstacle_mover());
    }

    /// Impacts come first, then events. Whatever sets the state may bring new impacts.
    Reaction react(Instant<Time> instant, const Watches& list, S& y) {
        Reaction reaction{.guards_moved = true};
        collide(instant, contact::cause_of(instant), y, reaction);
        for (std::size_t i = 0; i < events(); ++i)
            event_watches_[i].due = list[i].due;
        if (fire(instant, y, reaction))
            collide(instant, contact::Cause::edited, y, reaction);
        return reaction;
    }

    void amend_step(Time t, const S& start, Time end, S& y, int order) {
        if (referee_.crowded()) {
            load(t, start);
            referee_.begin_step(world(), static_cast<double>(t));
            load(end, y);
            bystanders_.begin_step(y, [this](S& state) { store(state); });
            referee_.finish_step(world(), static_cast<double>(end), obstacle_mover(), [&](double part) {
                store(y);
                between_ = y;
                contact::move_back(between_, start, part);
                load_accelerations(end + ((1 - part) * (t - end)), between_);
            });
            store(y);
            bystanders_.finish_step(static_cast<System&>(*this), order, t, start, end, y);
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
        pairs_.allow_for_noise(atol.first, step * step);
        pairs_.allow_for_noise(System::velocity(atol), step);
    }

    [[nodiscard]] std::uint64_t crowded_steps() const { return referee_.crowded_steps(); }

    template <class Driver>
    void passing(Driver& driver, Time until) {
        const auto& pacer = driver.pacer();
        pace_.fixed = pacer.options().fixed;
        pace_.step = static_cast<double>(pace_.fixed ? pacer.options().step : pacer.tick().dt);
        pace_.flight = contact::flight_of(pacer.table());
        pace_.shadow = contact::shadow_of(pacer.table());
        pace_.order = pacer.table().order;
        Events::passing(driver, until);
    }

private:
    auto world() { return pairs_.world(referee_.work()); }

    [[nodiscard]] std::size_t events() const { return event_watches_.size(); }

    /// Of the event that stands for a contact's action, by its place among the contacts.
    [[nodiscard]] std::size_t watch_of(std::size_t place) const {
        constexpr std::array is_contact{contact::is_contact<Handlers>...};
        for (std::size_t i = 0, first = 0; i < counts_.size() && first <= place; first += counts_[i++])
            place += is_contact[i] ? 0 : counts_[i];
        return place;
    }

    auto obstacle_mover() {
        return [this](Time t) { pairs_.move_obstacles(t, from_); };
    }

    /// True if that changed `y`.
    bool store(S& y) {
        const bool moved = pairs_.store(y.first, &Body::position);
        return pairs_.store(System::velocity(y), &Body::velocity) || moved;
    }

    template <class Y>
    void load(Time t, const Y& y) {
        pairs_.move_obstacles(t, from_);
        pairs_.load(y.first, &Body::position);
        pairs_.load(System::velocity(y), &Body::velocity);
    }

    void load_accelerations(Time t, const S& y) {
        System::force(t, y, free_);
        pairs_.load(System::velocity(free_), &Body::acceleration);
    }

    /// Runs the actions that are due. True if they may have changed the state.
    bool fire(Instant<Time> instant, S& y, Reaction& reaction) {
        const Reaction fired = Events::react(instant, event_watches_, y);
        reaction.changed |= fired.changed;
        reaction.end(fired.status, fired.index);
        return fired.changed;
    }

    void collide(Instant<Time> instant, contact::Cause cause, S& y, Reaction& reaction) {
        const auto react = [&](contact::Cause now) {
            reaction.changed |= resolve(instant.t, now, y, reaction);
        };
        const Status status = referee_.handle_stop(
            world(), cause, react, [&](std::uint32_t source, const contact::Hit& /*hit*/) {
                const std::size_t struck = watch_of(pairs_.contact_of(source));
                for (std::size_t i = 0; i < events(); ++i)
                    event_watches_[i].due = i == struck;
                if (fire(instant, y, reaction))
                    return contact::Effect::edit;
                return reaction.status == Status::stopped ? contact::Effect::stop : contact::Effect::nothing;
            });
        reaction.status = reaction.status == Status::running ? status : reaction.status;
    }

    /// True if the state or the forces changed.
    bool resolve(Time t, contact::Cause cause, S& y, Reaction& reaction) {
        bool changed = false;
        const auto publish = [&] {
            changed |= store(y);
            pairs_.set_flags(y.first);
        };
        pairs_.set_flags(y.first);
        pairs_.enable(t, y, [&](std::size_t place) { reaction.end(Status::bad_trigger, watch_of(place)); });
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

    Pairs pairs_;
    typename Events::Watches event_watches_;
    std::array<std::size_t, sizeof...(Handlers)> counts_; ///< how many each handler stands for
    S free_{};                                            ///< the rates without contact forces
    S between_{};                                         ///< a state within a crowded step
    contact::Bystanders<S> bystanders_;
    contact::StopContext pace_;
    contact::Referee<ScalarOf<X>, Pairs::capacity> referee_;
    Time from_;
    bool forward_;
};

} // namespace stepwell::detail
