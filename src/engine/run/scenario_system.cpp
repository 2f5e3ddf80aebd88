#include "engine/run/scenario_system.hpp"

#include "engine/run/flight.hpp"

#include <stepwell/contact/watches.hpp>
#include <stepwell/events.hpp>

#include <fmt/format.h>

#include <map>

namespace stepwell::engine {
namespace {

using detail::WatchKind;
using Trigger = model::Event::Trigger;

bool interrupts(const model::Event& event) {
    return !event.set.empty() || event.stop;
}

/// Calls `use` with the switch, the number of the element, and that of its root.
void each_element(std::span<const Switch> switches, const auto& use) {
    for (const Switch& each : switches)
        for (std::size_t k = 0; k < each.count; ++k)
            use(each, each.first + k, each.root ? std::optional(*each.root + k) : std::nullopt);
}

} // namespace

template <std::floating_point T>
ScenarioSystem<T>::ScenarioSystem(const CompiledModel& compiled, const Settings& settings,
                                  const Launch& launch)
    : Equations<T>(compiled, settings, launch), options_(driver_options(settings)), times_(watched().size()),
      enabled_(compiled.model->contacts.size()), counts_(compiled.reactions.size()) {
    make_timetables();
    first_contact_ = first_switch_ = watched().size() + timetables_.size();
    for (const Switch& each : this->dynamics().switches)
        first_contact_ += each.count * each.guard_count();
    hysteresis_ = Hysteresis(settings, first_contact_ - first_switch_);
    peaks_ = Peaks(compiled, detail::epsilon<T>);
    for (std::size_t i = 0; i < times_.size(); ++i) {
        if (const auto& times = compiled.reactions[watched()[i]].times) {
            times_[i] = Interpreter<double>(times);
            times_[i].set_parameters(launch.parameters);
        }
    }
    if (!enabled_.empty())
        accelerations_.resize(compiled.model->positions);
}

template <std::floating_point T>
void ScenarioSystem<T>::list_times(Interpreter<double>& times) {
    times.set_held(this->held());
    listed_.resize(times.output_count());
    times.evaluate(options_.from, nullptr, listed_.data());
}

template <std::floating_point T>
void ScenarioSystem<T>::make_timetables() {
    for (std::size_t i = 0; i < scenario().events.size(); ++i) {
        if (std::ranges::binary_search(watched(), i))
            continue;
        Interpreter<double> times(this->compiled().reactions[i].times);
        times.set_parameters(this->parameters());
        list_times(times);
        const model::Event& event = scenario().events[i];
        timetables_.resize(2, {options_.from, options_.to < options_.from});
        Timetable& timetable = timetables_[interrupts(event) ? 1 : 0];
        for (const double time : listed_)
            event.trigger == Trigger::every ? timetable.add_interval(i, time) : timetable.add_time(i, time);
    }
}

template <std::floating_point T>
std::optional<std::string> ScenarioSystem<T>::start_refusal(State& y) {
    if (this->constraints())
        if (auto refusal = this->adopt_state(options_.from, y, Constraints::Origin::start))
            return refusal;
    if (enabled_.empty())
        return std::nullopt;
    enable_contacts(options_.from, y);
    return this->mutable_contacts().start_refusal(scenario(), options_.from, y, enabled_);
}

template <std::floating_point T>
auto ScenarioSystem<T>::watches() const -> Watches {
    Watches list;
    for (const std::size_t i : watched()) {
        const model::Event& event = scenario().events[i];
        list.push_back({.kind = watch_kind(event.trigger),
                        .interrupts = interrupts(event),
                        .onlooker = this->compiled().reactions[i].onlooker});
    }
    for (std::size_t i = 0; i < timetables_.size(); ++i)
        list.push_back({.kind = WatchKind::timed, .interrupts = i == 1});
    list.resize(first_contact_, {.kind = WatchKind::far_guard});
    if (!enabled_.empty()) {
        list.resize(first_contact_ + this->contacts().guard_count() + detail::contact::step_watches);
        detail::contact::declare_watches(std::span(list).subspan(first_contact_));
    }
    const std::size_t first_narrow = many_narrows_.size() != 0 ? this->dynamics().rate_narrows : 0;
    for (std::size_t i = first_narrow; i < this->dynamics().narrows.size(); ++i) {
        const model::Narrow& narrow = this->dynamics().narrows[i];
        list.resize(list.size() + narrow.count, {.kind = WatchKind::narrow,
                                                 .interrupts = i < this->dynamics().rate_narrows,
                                                 .noise = narrow.width});
    }
    return list;
}

template <std::floating_point T>
bool ScenarioSystem<T>::spent(std::size_t event) const {
    return counts_[event] != 0 && scenario().events[event].once;
}

template <std::floating_point T>
void ScenarioSystem<T>::read(double t, const State& y, Watches& watches) {
    if (!watched().empty()) {
        this->find_multipliers(t, y);
        const std::span<const T> values = this->evaluate(this->compiled().watched_triggers, t, y.data());
        for (std::size_t i = 0; i < values.size(); ++i) {
            const bool is_spent = spent(watched()[i]);
            watches[i].value = is_spent ? 1 : values[i];
            // The search would close in on that jump.
            if (is_spent && watches[i].onlooker)
                watches[i].kind = WatchKind::none;
        }
    }
    if (first_contact_ != first_switch_)
        read_switches(t, y, watches);
    if (this->contacts().guard_count() != 0)
        read_contacts(t, y, watches);
    if (const std::size_t count = this->dynamics().narrow_count - many_narrows_.size(); count != 0) {
        const std::span<const T> values = this->evaluate(this->dynamics().narrow_values, t, y.data());
        for (std::size_t i = 0; i < count; ++i)
            watches[watches.size() - count + i].value = values[many_narrows_.size() + i];
    }
}

template <std::floating_point T>
void ScenarioSystem<T>::read(double t, const State& y, Watches& watches, std::size_t only) {
    if (only < watched().size() && this->compiled().reactions[watched()[only]].trigger)
        watches[only].value = spent(watched()[only]) ? 1 : trigger_of(watched()[only], t, y);
    else
        read(t, y, watches);
}

template <std::floating_point T>
double ScenarioSystem<T>::trigger_of(std::size_t event, double t, const State& y) {
    this->find_multipliers(t, y);
    return this->evaluate_reaction(*this->compiled().reactions[event].trigger, t, y.data()).front();
}

template <std::floating_point T>
bool ScenarioSystem<T>::pass_onlookers(double t, const typename Onlookers<T>::Path& path) {
    detail::Reaction reaction;
    onlookers_.pass(t, [&](std::size_t event, double root, State& y) {
        if (failure_.empty() && !spent(event) && allowed(event, root, y) && fire(event, root, y, reaction) &&
            scenario().events[event].log) {
            log(event, root, path(root));
        }
    });
    return failure_.empty();
}

template <std::floating_point T>
void ScenarioSystem<T>::read_switches(double t, const State& y, Watches& watches) {
    const std::span<const T> operands = this->evaluate(this->dynamics().operands, t, y.data());
    std::size_t place = first_switch_;
    each_element(this->dynamics().switches,
                 [&](const Switch& each, std::size_t i, std::optional<std::size_t> root) {
                     const double band = root ? this->band(*root) * operands[(3 * *root) + 2] : 0;
                     for (std::size_t which = 0; which < each.guard_count(); ++which, ++place) {
                         const Switch::Margin margin =
                             each.margin(which, this->mode(i), operands[3 * i], operands[(3 * i) + 1],
                                         2 * detail::epsilon<T> * operands[(3 * i) + 2]);
                         const double slack = std::max(hysteresis_.slack(place - first_switch_), band / 2);
                         watches[place].value = margin.value + slack;
                         watches[place].noise = margin.noise + slack;
                     }
                 });
}

template <std::floating_point T>
void ScenarioSystem<T>::read_contacts(double t, const State& y, Watches& watches) {
    if (this->contacts().holding())
        this->free_accelerations(t, y, accelerations_);
    this->mutable_contacts().guards(
        t, y, accelerations_, std::span(watches).subspan(first_contact_, this->contacts().guard_count()));
}

template <std::floating_point T>
double ScenarioSystem<T>::next_time(std::size_t watch, double after) {
    if (watch >= first_contact_)
        return this->mutable_contacts().next_corner();
    if (watch >= watched().size())
        return timetables_[watch - watched().size()].next(after, [this](std::size_t i) { return spent(i); });
    if (spent(watched()[watch]))
        return std::numeric_limits<double>::quiet_NaN();
    list_times(times_[watch]);
    return detail::first_beyond(listed_, after, options_.to < options_.from);
}

template <std::floating_point T>
void ScenarioSystem<T>::list_due_events(double t, const Watches& watches) {
    due_.clear();
    for (std::size_t i = 0; i < first_switch_; ++i)
        if (watches[i].due && i < watched().size())
            due_.push_back(watched()[i]);
        else if (watches[i].due)
            timetables_[i - watched().size()].list_due(t, due_);
    std::ranges::sort(due_);
    due_.erase(std::unique(due_.begin(), due_.end()), due_.end());
}

template <std::floating_point T>
detail::Reaction ScenarioSystem<T>::react(detail::Instant<double> instant, const Watches& watches, State& y) {
    detail::Reaction reaction;
    const auto due = [](const detail::Watch<double>& watch) { return watch.due; };
    const bool guard_due = std::ranges::any_of(std::span(watches).subspan(first_switch_), due);
    bool contacts_settled = enabled_.empty();
    if (!contacts_settled && (instant.start || guard_due || this->contacts().crowded())) {
        const ContactCause cause = instant.step_end ? ContactCause::step_end : ContactCause::guard;
        resolve_contacts(instant.start ? ContactCause::edited : cause, instant, y, reaction);
        contacts_settled = true;
    }
    bool edited = false;
    list_due_events(instant.t, watches);
    for (const std::size_t i : due_) {
        if (!failure_.empty() || spent(i) || !allowed(i, instant.t, y))
            continue;
        if (!scenario().events[i].set.empty()) {
            // Only now: an event that merely logs must not make the contacts alter the step.
            if (!std::exchange(contacts_settled, true))
                resolve_contacts(ContactCause::guard, instant, y, reaction);
            edited = true;
        }
        if (fire(i, instant.t, y, reaction) && scenario().events[i].log)
            log(i, instant.t, y);
    }
    if (edited && !enabled_.empty() && failure_.empty())
        resolve_contacts(ContactCause::edited, instant, y, reaction);
    if (instant.start || guard_due || reaction.changed) {
        follow_switches(instant, watches, y, reaction);
        restore_constraints(Constraints::Origin::contact, instant.t, y, reaction);
    }
    // The step in hand took no impulse at a corner in a constraint.
    reaction.changed |= guard_due && !scenario().constraints.empty() && failure_.empty();
    reaction.status = failure_.empty() ? reaction.status : Status::non_finite;
    return reaction;
}

template <std::floating_point T>
void ScenarioSystem<T>::restore_constraints(Constraints::Origin origin, double t, State& y,
                                            detail::Reaction& reaction) {
    if (!this->constraints() || !failure_.empty())
        return;
    const State before = y;
    if (auto refusal = this->adopt_state(t, y, relaxed_ ? Constraints::Origin::xpbd : origin))
        fail(std::move(*refusal), reaction);
    reaction.changed = failure_.empty() && (reaction.changed || y != before);
}

template <std::floating_point T>
void ScenarioSystem<T>::allow_for_noise(T h, State& atol) const {
    if (this->contacts().holding())
        this->contacts().allow_for_noise(h, atol);
    if (!this->constraints())
        return;
    // What a constraint holds at zero has no size of its own.
    const T noise = h * static_cast<T>(this->constraints().force_noise());
    const std::size_t positions = scenario().positions;
    for (const std::uint32_t slot : this->constraints().manifold().mechanism().pattern.places) {
        atol[slot] = std::max(atol[slot], noise);
        if (slot < 2 * positions)
            atol[slot - positions] = std::max(atol[slot - positions], h * noise);
    }
}

template <std::floating_point T>
void ScenarioSystem<T>::follow_switches(detail::Instant<double> instant, const Watches& watches, State& y,
                                        detail::Reaction& reaction) {
    const bool locked = this->dynamics().locked;
    const bool restless =
        locked && hysteresis_.note_flips(std::span(watches).subspan(first_switch_), instant.t);
    const bool switched =
        (restless ? flip_restless_switches(instant.t, y, watches) : this->choose_modes(instant.t, y)) &&
        locked;
    if (switched && !enabled_.empty() && failure_.empty()) {
        // The forces have jumped, which may lift a body off or break it loose.
        resolve_contacts(ContactCause::edited, instant, y, reaction);
        this->choose_modes(instant.t, y);
    }
    reaction.changed = switched || reaction.changed;
    reaction.guards_moved = true;
}

/// `choose_modes`, which also gives the restless guards their slack if the rates only bend here.
template <std::floating_point T>
bool ScenarioSystem<T>::flip_restless_switches(double t, const State& y, Watches watches) {
    const State nudged = hysteresis_.nudged(y);
    const auto rates_at = [&](const State& state) {
        const std::span<const T> rates = this->evaluate(this->dynamics().forces, t, state.data());
        return State(rates.begin(), rates.end());
    };
    const RatesNearSwitch<T> before{rates_at(y), rates_at(nudged)};
    const bool switched = this->choose_modes(t, y);
    if (switched && before.meet({rates_at(y), rates_at(nudged)})) {
        Watches beside = watches;
        read_switches(t, y, watches);
        read_switches(t, nudged, beside);
        hysteresis_.loosen(std::span(watches).subspan(first_switch_),
                           std::span(beside).subspan(first_switch_));
        band_roots(t, y, true);
    }
    return switched;
}

template <std::floating_point T>
bool ScenarioSystem<T>::band_roots(double t, const State& y, bool at_once) {
    const std::vector<Switch>& switches = this->dynamics().switches;
    if (!this->dynamics().locked ||
        std::ranges::none_of(switches, [](const Switch& each) { return each.root.has_value(); })) {
        return false;
    }
    const auto operands_at = [&](const State& state) {
        const std::span<const T> operands = this->evaluate(this->dynamics().operands, t, state.data());
        return State(operands.begin(), operands.end());
    };
    const State here = operands_at(y);
    const State beside = operands_at(hysteresis_.nudged(y));
    hovered_.resize(model::element_count(switches));
    bool any = false;
    each_element(switches, [&](const Switch&, std::size_t i, std::optional<std::size_t> root) {
        // At its stability limit an explicit method ripples by some dozens of tolerances.
        const T band = 128 * std::abs(beside[3 * i] - here[3 * i]);
        const bool hovers = root == i && std::abs(here[3 * i]) < band;
        if ((std::exchange(hovered_[i], hovers) != 0 || at_once) && hovers && this->band(i) == 0) {
            this->band(i) = band / here[(3 * i) + 2];
            any = true;
        }
    });
    this->publish();
    return any;
}

template <std::floating_point T>
T ScenarioSystem<T>::value_of_when(std::size_t source, double t, const State& y) {
    const std::optional<ProgramId>& when = this->compiled().reactions[source].when;
    if (when)
        this->find_multipliers(t, y);
    return when ? this->evaluate_reaction(*when, t, y.data()).front() : 1;
}

template <std::floating_point T>
bool ScenarioSystem<T>::allowed(std::size_t source, double t, const State& y) {
    const T holds = value_of_when(source, t, y);
    if (std::isnan(holds) && failure_.empty()) {
        const std::optional<TableMiss> miss = this->table_miss(t, t);
        failure_ = fmt::format("at {} the `when` of {} {}", time_text(scenario(), t),
                               model::printable(scenario().reaction(source).name),
                               miss ? fmt::format("reads the table {} outside its range", miss->table->name)
                                    : "compares a value that is not a number");
    }
    return holds > 0;
}

template <std::floating_point T>
void ScenarioSystem<T>::enable_contacts(double t, const State& y) {
    for (std::size_t i = 0; i < enabled_.size(); ++i)
        enabled_[i] = allowed(scenario().events.size() + i, t, y) ? 1 : 0;
}

template <std::floating_point T>
void ScenarioSystem<T>::resolve_contacts(ContactCause cause, detail::Instant<double> instant, State& y,
                                         detail::Reaction& reaction) {
    Contacts<T>& contacts = this->mutable_contacts();
    std::map<std::size_t, std::vector<Impact>> in_bulk; // a row for each would cost the square of the bodies
    const typename Contacts<T>::Host host{
        .enabled =
            [&] {
                enable_contacts(instant.t, y);
                return std::span<const std::uint8_t>(enabled_);
            },
        .accelerate =
            [this](double t, std::span<const T> state, std::span<T> accelerations) {
                this->publish();
                this->free_accelerations(t, state, accelerations);
            },
        .reacted =
            [&](bool changed) {
                reaction.changed = changed || reaction.changed;
                this->publish();
            },
        .act =
            [&](std::size_t contact, const Impact& impact) {
                const model::Contact& entry = scenario().contacts[contact];
                if (!fire(scenario().events.size() + contact, instant.t, y, reaction))
                    return ContactEffect::nothing;
                if (entry.log && entry.in_bulk)
                    in_bulk[contact].push_back(impact);
                else if (entry.log)
                    log(scenario().events.size() + contact, instant.t, y).impacts = {impact};
                if (failure_.empty() && !entry.set.empty())
                    return ContactEffect::edit;
                return entry.stop ? ContactEffect::stop : ContactEffect::nothing;
            }};
    const Status status = contacts.handle_stop(
        {cause, instant.t, options_.fixed ? options_.step : instant.step, options_.fixed, &this->method()}, y,
        host);
    for (auto& [contact, impacts] : in_bulk)
        log(scenario().events.size() + contact, instant.t, y).impacts = std::move(impacts);
    if (status == Status::events_pile_up) {
        fail(fmt::format("at {} the contacts' `set` lines keep causing new impacts",
                         time_text(scenario(), instant.t)),
             reaction);
        return;
    }
    reaction.status = reaction.status == Status::running ? status : reaction.status;
    if (const auto contact = contacts.reading_velocity(); contact && !this->method().accepts_velocity) {
        fail(fmt::format("from {} the force of {} depends on the velocity, and {} would lose its order; use "
                         "verlet, rk4 or dopri5",
                         time_text(scenario(), instant.t),
                         model::printable(scenario().contacts[*contact].name), this->method().name),
             reaction);
    }
}

template <std::floating_point T>
bool ScenarioSystem<T>::fire(std::size_t source, double t, State& y, detail::Reaction& reaction) {
    const model::Reaction& what = scenario().reaction(source);
    this->find_multipliers(t, y);
    for (std::size_t line = 0; line < what.set.size(); ++line) {
        const model::Assignment& assignment = what.set[line];
        const std::span<const T> values =
            this->evaluate_reaction(this->compiled().reactions[source].set[line], t, y.data());
        if (const std::size_t bad = detail::first_non_finite(values); bad != detail::no_index) {
            const auto& scalars = assignment.held ? scenario().held : scenario().integrated;
            fail(fmt::format("at {} {} sets {} to a value that is not finite", time_text(scenario(), t),
                             model::printable(what.name), scalars[assignment.first + bad].name()),
                 reaction);
            return false;
        }
        std::ranges::copy(values, (assignment.held ? this->held() : y).data() + assignment.first);
        if (this->compiled().reactions[source].onlooker)
            continue;
        if (assignment.held)
            this->publish();
        reaction.changed = true;
    }
    if (source >= scenario().events.size() || !what.set.empty())
        restore_constraints(source < scenario().events.size() ? Constraints::Origin::event
                                                              : Constraints::Origin::contact,
                            t, y, reaction);
    if (peaks_.any() && source < scenario().events.size() && !what.set.empty()) {
        const std::span<const T> values = this->evaluate(this->compiled().peak_values, t, y.data());
        peaks_.note_jump([&](std::size_t peak) { return values[peak]; });
    }
    ++counts_[source];
    ++total_firings_;
    if (what.stop && reaction.status == Status::running) {
        reaction.status = Status::stopped;
        stopper_ = source;
    }
    return true;
}

template <std::floating_point T>
Firing& ScenarioSystem<T>::log(std::size_t source, double t, const State& y) {
    Firing& firing = firings_.emplace_back(Firing{source, t, {}});
    this->row(t, y, firing.row);
    return firing;
}

template <std::floating_point T>
void ScenarioSystem<T>::fail(std::string message, detail::Reaction& reaction) {
    failure_ = std::move(message);
    reaction.status = Status::non_finite;
}

template <std::floating_point T>
std::string ScenarioSystem<T>::describe(std::size_t watch) const {
    if (watch < watched().size())
        return model::printable(scenario().events[watched()[watch]].name);
    if (watch >= first_contact_) {
        return model::printable(
            scenario().contacts[this->contacts().contact_of(watch - first_contact_)].name);
    }
    std::size_t end = first_switch_;
    for (const Switch& each : this->dynamics().switches) {
        end += each.count * each.guard_count();
        if (const auto origin = scenario().switches.find(each.origin);
            watch < end && origin != scenario().switches.end()) {
            return fmt::format("the switch {} ({})", model::in_quotes(origin->second.text),
                               scenario().source.locate(origin->second.place));
        }
        if (watch < end)
            break;
    }
    return "a switch";
}

template <std::floating_point T>
bool ScenarioSystem<T>::describe_flight(const Watches& watches, Flight<T>& flight) {
    if (hysteresis_.has_slack() || !this->mutable_contacts().describe_flight(flight))
        return false;
    flight.watches.clear();
    for (std::size_t i = 0; i < watches.size(); ++i) {
        const bool constant = i >= first_contact_ && watches[i].kind == WatchKind::far_guard;
        if (watches[i].kind <= WatchKind::narrow && !constant)
            flight.watches.push_back(watches[i]);
    }
    flight.held = this->held();
    flight.modes = this->modes();
    flight.hysteresis = hysteresis_;
    flight.peaks = peaks_;
    return true;
}

template class ScenarioSystem<float>;
template class ScenarioSystem<double>;

} // namespace stepwell::engine
