#include "engine/run/run.hpp"

#include "engine/run/any_stepper.hpp"
#include "engine/run/failure.hpp"
#include "engine/run/flight.hpp"
#include "engine/run/scenario_system.hpp"

#include <fmt/format.h>

namespace stepwell::engine {

template <std::floating_point T>
class DrivenRun final : public Simulation::Run {
public:
    using State = std::vector<T>;

    DrivenRun(std::shared_ptr<const CompiledModel> compiled, const Settings& settings, const Launch& launch,
              ScenarioSystem<T> model, const State& y)
        : Run(std::move(compiled), settings, launch),
          driver_(AnyStepper<T>(scenario(), *method_, settings.step, launch.parameters), std::move(model), y,
                  driver_options(settings),
                  settings.atol.empty() ? State(settings.error_controlled() ? y.size() : 0)
                                        : State(settings.atol.begin(), settings.atol.end())) {
        driver_.pacer().stiffness() = stiffness_check(*compiled_, settings_);
        driver_.start();
        for (std::size_t i = 0; i < watched().size(); ++i) {
            if (driver_.watches()[i].first_side == 0 &&
                driver_.model().value_of_when(watched()[i], driver_.time(), driver_.state()) > 0) {
                started_at_zero_.push_back(i);
            }
        }
    }

    [[nodiscard]] std::unique_ptr<Run> clone() const override { return std::make_unique<DrivenRun>(*this); }

    void step(std::uint64_t count) override {
        while ((count -= driver_.plain_steps(count)) != 0 && driver_.running()) {
            look_at_roots();
            driver_.step();
            count -= changes_method() ? 0U : 1U;
        }
    }

    bool advance_to(double t, std::uint64_t step_budget) override {
        const std::uint64_t steps = driver_.outcome().steps;
        const std::uint64_t last_step = steps + std::min(step_budget, UINT64_MAX - steps);
        if (!settings_.error_controlled() && driver_.watches().empty()) {
            const double whole_steps =
                ((t - driver_.time()) / std::copysign(settings_.step, settings_.duration)) - 1;
            if (whole_steps >= 2)
                step(std::min(step_budget, static_cast<std::uint64_t>(std::min(whole_steps, 1e15))));
        }
        for (look_at_roots(); !driver_.advance_to(t, std::min(last_step, next_look_)); look_at_roots()) {
            const std::uint64_t made = driver_.outcome().steps;
            const bool paused_to_look = driver_.running() && made >= next_look_ && made < last_step;
            if (!changes_method() && !paused_to_look)
                return false;
        }
        return true;
    }

    [[nodiscard]] Outcome outcome() const override { return driver_.outcome(); }
    void fill_row() override { driver_.model().row(driver_.time(), driver_.state(), row_); }

    [[nodiscard]] std::string message() const override {
        const Outcome ended = outcome();
        const ScenarioSystem<T>& model = driver_.model();
        if (ended.status == Status::stopped) {
            return fmt::format("stopped by {} at {}",
                               model::printable(scenario().reaction(model.stopper()).name),
                               time_text(scenario(), ended.t));
        }
        if (ended || !model.failure().empty())
            return model.failure();
        if (const std::optional<std::string> broken = constraint_failure(ended))
            return *broken;
        Failure failure{.status = ended.status, .t = failure_time()};
        if (ended.status >= Status::events_pile_up && ended.status != Status::constraint_failed) {
            const bool narrow = driver_.watches()[ended.index].kind == detail::WatchKind::narrow;
            failure.watch = narrow ? "a narrow feature of a trigger" : model.describe(ended.index);
        } else if (ended.index < driver_.state().size()) {
            failure.scalar = ended.index;
            failure.value = driver_.state()[ended.index];
        }
        if (ended.status == Status::non_finite || ended.status == Status::bad_trigger)
            failure.table_miss = model.table_miss(ended.t, driver_.pacer().tick().end);
        return failure_message(scenario(), settings_, *method_, failure);
    }

    [[nodiscard]] double failure_time() const override {
        const Status status = outcome().status;
        const bool in_step = status == Status::non_finite || status == Status::newton_failed ||
                             status == Status::constraint_failed;
        return in_step && !settings_.error_controlled() && driver_.model().failure().empty()
                   ? driver_.pacer().tick().end
                   : driver_.time();
    }

    [[nodiscard]] std::vector<std::string> warnings() const override {
        std::vector<std::string> found;
        for (const std::size_t i : started_at_zero_) {
            const detail::Watch<double>& watch = driver_.watches()[i];
            const bool falls = watch.kind == detail::WatchKind::falls && watch.first_side < 0;
            if (falls || (watch.kind == detail::WatchKind::rises && watch.first_side > 0)) {
                const model::Event& event = scenario().events[watched()[i]];
                found.push_back(scenario().source.describe(
                    event.place,
                    fmt::format("warning: the trigger of {} is zero at the start and then {}, which "
                                "doesn't fire it; to hold a body on a surface, use a [[contact]]",
                                model::printable(event.name), falls ? "falls" : "rises")));
            }
        }
        for (std::size_t i = 0; i < watched().size() && !driver_.running() && outcome(); ++i) {
            const model::Event& event = scenario().events[watched()[i]];
            if (driver_.watches()[i].skipped && firing_counts()[watched()[i]] == 0) {
                found.push_back(scenario().source.describe(
                    event.place,
                    fmt::format(
                        "warning: {} never fired: the start or a `set` put its trigger past zero, which "
                        "is no crossing. To fire there too, write becomes = \"{} {} 0\"",
                        model::printable(event.name), model::printable(event.values.front().text),
                        event.trigger == model::Event::Trigger::falls ? '<' : '>')));
            }
        }
        if (const std::uint64_t crowded = outcome().crowded_steps; crowded != 0) {
            found.push_back(fmt::format(
                "in {} of {} steps the bodies were too many or too crowded to stop at each impact, so "
                "impacts were logged at the step's end and any piles solved all at once",
                crowded, outcome().steps));
        } else if (driver_.model().contacts().crowded() &&
                   std::ranges::any_of(firing_counts().subspan(scenario().events.size()),
                                       [](std::uint64_t count) { return count != 0; })) {
            found.emplace_back(
                "the bodies were too many to stop at each impact, so impacts happened at their "
                "true times but were logged at the step's end");
        }
        return found;
    }

    std::vector<Firing> take_firings() override { return driver_.model().take_firings(); }
    [[nodiscard]] std::span<const std::uint64_t> firing_counts() const override {
        return driver_.model().firing_counts();
    }
    [[nodiscard]] std::uint64_t total_firings() const override { return driver_.model().total_firings(); }
    [[nodiscard]] double deepest_penetration() const override {
        return driver_.model().contacts().deepest_penetration();
    }

    [[nodiscard]] double worst_violation() const override {
        return driver_.model().constraints().worst_violation();
    }

    [[nodiscard]] std::vector<Stage> next_stages() const override {
        std::vector<Stage> stages;
        DrivenRun ahead(*this);
        ahead.step(1);
        if (ahead.driver_.time() == driver_.time())
            return stages;
        Equations<T> equations = static_cast<const Equations<T>&>(driver_.model());
        equations.record_into(stages);
        const model::Update* update = model::update_of(*method_);
        equations.reads_velocity = equations.reads_velocity || update != nullptr; // to show lines as written
        const PointOf<T> from = start_point(driver_.state());
        PointOf<T> to = from;
        const bool looks_back = update != nullptr && update->keeps && !update->shortens;
        DrivenRun here(looks_back ? *this : ahead);
        AnyStepper<T>& stepper = here.driver_.pacer().stepper();
        if (!looks_back)
            stepper.adopt(from.y);
        stepper.begin(equations, driver_.time(), from.y);
        // Whether it works out doesn't matter: the stages are what is asked for.
        stepper.attempt(equations, detail::stride_between<T>(driver_.time(), ahead.driver_.time()), from, to);
        return stages;
    }

    std::vector<double> state() override { return {driver_.state().begin(), driver_.state().end()}; }

    std::vector<double> memory() override {
        std::vector<double> values = state();
        driver_.pacer().stepper().each_kept(scenario().positions, [&](T kept) { values.push_back(kept); });
        return values;
    }

    void set_memory(std::span<const double> values) override {
        const std::span<const double> y = values.first(driver_.state().size());
        std::size_t next = y.size();
        driver_.pacer().stepper().each_kept(scenario().positions, [&](T& kept) {
            if (next < values.size()) {
                kept = static_cast<T>(values[next++]);
                driver_.pacer().stepper().keep_through_adopt();
            }
        });
        driver_.set_state(State(y.begin(), y.end()));
    }

    [[nodiscard]] std::vector<double> floors() const override {
        const State& atol = driver_.pacer().tolerance().atol;
        std::vector<double> own(atol.begin(), atol.end());
        for (std::size_t i = 0; i < settings_.atol.size(); ++i)
            own[i] = settings_.atol[i] > 0 ? 0 : own[i];
        return own;
    }

    [[nodiscard]] double time_rounding() const override { return driver_.model().time_rounding(); }

    std::vector<JacobianEntry> jacobian() override {
        return driver_.model().bordered_jacobian(driver_.time(), driver_.state());
    }

    std::vector<double> rates(double t, std::span<const double> state) override {
        State out(state.size());
        driver_.model().live_rates(t, State(state.begin(), state.end()), out);
        return {out.begin(), out.end()};
    }

    bool describe_flight(Flight<T>& flight) {
        auto& pacer = driver_.pacer();
        const detail::StiffnessCheck& check = pacer.stiffness();
        const bool suspect = switched_at_ || check.strikes != 0 ||
                             check.patience != stiffness_check(*compiled_, settings_).patience ||
                             check.due(pacer.table(), outcome().steps, detail::huge<double>);
        if (!driver_.is_routine() || suspect || !driver_.model().describe_flight(driver_.watches(), flight))
            return false;
        flight.so_far = outcome();
        flight.y = pacer.point().y;
        if constexpr (compensated<T>)
            flight.carry = pacer.point().carry;
        flight.controller = pacer.controller();
        flight.planned_step = pacer.planned_step();
        flight.memory = driver_.memory();
        return std::ranges::all_of(flight.gaps, [&](Gap<T>& gap) {
            return gap.is_clear([&](std::size_t i) { return flight.y[i]; }, driver_.time(), pacer.tick().dt);
        });
    }

private:
    [[nodiscard]] const model::Model& scenario() const { return *compiled_->model; }
    [[nodiscard]] const std::vector<std::size_t>& watched() const { return compiled_->watched_events; }

    [[nodiscard]] std::optional<std::string> constraint_failure(const Outcome& ended) const {
        const Constraints& constraints = driver_.model().constraints();
        const bool stuck = ended.status == Status::step_too_small;
        const bool in_step = ended.status == Status::non_finite ||
                             ended.status == Status::constraint_failed ||
                             ended.status == Status::newton_failed || ended.status == Status::bad_trigger;
        if (!constraints || !(stuck || in_step) ||
            driver_.model().table_miss(ended.t, driver_.pacer().tick().end))
            return std::nullopt;
        return constraints.failure(failure_time(), !settings_.error_controlled(),
                                   stuck ? std::optional(ended.index) : std::nullopt);
    }

    static PointOf<T> start_point(const State& y) {
        if constexpr (compensated<T>)
            return {y, State(y.size())};
        else
            return {y};
    }

    /// Changes an automatic choice to rodas5p if the run has just proved stiff, and back for a stretch that
    /// isn't. Where implicit steps are dear, it first asks whether the rest of the run would pay for them.
    bool changes_method() {
        if (driver_.running() || driver_.outcome().status != Status::stiff || settings_.method != nullptr)
            return false;
        constexpr double usual_implicit_steps = 40;
        const SolverPlan& plan = driver_.model().solver_plan();
        const double cost = plan.step_cost;
        const double patience = plan.obstacle ? detail::StiffnessCheck{}.patience
                                              : std::max(automatic_patience, usual_implicit_steps * cost);
        AnyStepper<T>& stepper = driver_.pacer().stepper();
        detail::StiffnessCheck& check = driver_.pacer().stiffness();
        if (stepper.is_implicit()) {
            stepper.go_explicit();
            check = stiffness_check(*compiled_, settings_);
            check.patience = patience;
            // Trying again at once would spend most of the time on tries.
            check.not_before = outcome().steps + static_cast<std::uint64_t>(400 * (cost - 1));
        } else if (check.patience < patience) {
            check.patience = patience;
        } else if (plan.obstacle) {
            return false;
        } else {
            method_ = find_method("rodas5p");
            switched_at_ = switched_at_.value_or(driver_.time());
            stepper.go_implicit(weights_of<T>(*method_, false));
            check = {.patience = automatic_patience / cost, .relax_below = 0.3 + (3 * (cost - 1))};
        }
        driver_.resume();
        return true;
    }

    /// Between two looks there are more steps than it takes to pass the cusp of a root.
    void look_at_roots() {
        if (driver_.running() && driver_.outcome().steps >= next_look_) {
            next_look_ = driver_.outcome().steps + 256;
            if (driver_.model().band_roots(driver_.time(), driver_.state()))
                driver_.resume();
        }
    }

    std::uint64_t next_look_ = 0;
    detail::Driver<AnyStepper<T>, ScenarioSystem<T>, compensated<T>> driver_;
    std::vector<std::size_t> started_at_zero_; ///< watches
};

template <std::floating_point T>
std::unique_ptr<Simulation::Run> make_driven_run(std::shared_ptr<const CompiledModel> compiled,
                                                 const Settings& settings, Launch& launch) {
    std::vector<T> y(launch.state.begin(), launch.state.end());
    launch.state = std::vector<double>();
    ScenarioSystem<T> model(*compiled, settings, launch);
    launch.refusal = model.start_refusal(y);
    if (launch.refusal)
        return std::make_unique<Simulation::Run>(std::move(compiled), settings, launch);
    return std::make_unique<DrivenRun<T>>(std::move(compiled), settings, launch, std::move(model), y);
}

template <std::floating_point T>
bool Simulation::describe_flight(Flight<T>& flight) {
    auto* const driven = dynamic_cast<DrivenRun<T>*>(run_.get());
    return driven != nullptr && driven->describe_flight(flight);
}

template bool Simulation::describe_flight(Flight<float>&);
template bool Simulation::describe_flight(Flight<double>&);
template std::unique_ptr<Simulation::Run> make_driven_run<float>(std::shared_ptr<const CompiledModel>,
                                                                 const Settings&, Launch&);
template std::unique_ptr<Simulation::Run> make_driven_run<double>(std::shared_ptr<const CompiledModel>,
                                                                  const Settings&, Launch&);

} // namespace stepwell::engine
