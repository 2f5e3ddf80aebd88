#include "engine/run/refusals.hpp"

#include "engine/constraint/split_stepper.hpp"
#include "engine/run/contacts.hpp"
#include "model/method/own_method.hpp"
#include "model/wording.hpp"

#include <stepwell/control/defaults.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace stepwell::engine {
namespace {

std::optional<std::string> control_refusal(const model::Model& model, const Settings& settings) {
    for (const model::Event& event : model.events) {
        if (event.trigger == model::Event::Trigger::each_step) {
            return fmt::format(
                "{} fires after each step, so the model depends on the step and can't have error "
                "control; name a fixed-step method and a step",
                model::printable(event.name));
        }
    }
    const auto usable = [](double atol) { return std::isfinite(atol) && atol >= 0; };
    if (!(settings.rtol > 0) || !std::ranges::all_of(settings.atol, usable))
        return "rtol must be positive, and atol zero or positive";
    return std::nullopt;
}

std::optional<std::string> options_refusal(const Settings& settings) {
    const MethodInfo& method = named_or_general_method(settings);
    const bool single = settings.precision == Precision::float32;
    Options options = driver_options(settings);
    const Status status = single ? detail::complete_options<float>(options, *method.detail_table)
                                 : detail::complete_options<double>(options, *method.detail_table);
    if (status == Status::running)
        return std::nullopt;
    if (status == Status::tolerance_too_small) {
        return model::worded("rtol {} is below what {} precision can give; use <rtol {}> or more",
                             settings.rtol, single ? "float" : "double",
                             single ? detail::smallest_rtol<float> : detail::smallest_rtol<double>);
    }
    if (status == Status::too_many_steps) {
        return model::worded(
            "this run needs {:.10g} steps, and the limit is {}; take a larger step or a shorter "
            "duration, or raise <max-steps>",
            std::ceil(std::abs(settings.duration) / settings.step), options.max_steps);
    }
    if (!options.fixed || !std::isfinite(options.to - options.from)) {
        return "the start, duration, tolerances and step limits must be finite, and none but the first two "
               "negative";
    }
    if (settings.step == 0)
        return model::worded("{} needs a step: give <step>, or `step` under [run]", method.name);
    return fmt::format("a step of {} can't move the time near {}: it must be positive, and larger than the "
                       "time's rounding error",
                       settings.step, std::max(std::abs(options.from), std::abs(options.to)));
}

std::optional<std::string> size_refusal(const CompiledModel& compiled, const Settings& settings) {
    const Dynamics& dynamics = settings.error_controlled() ? compiled.located : compiled.sampled;
    if (const std::size_t count = model::element_count(dynamics.switches) + dynamics.narrow_count;
        count > most_watches) {
        return model::worded(
            "this run would have to follow {} switches and narrow features, and the limit is 4,000,000{}",
            count, settings.error_controlled() ? "; name a fixed-step method and a step" : "");
    }
    return std::nullopt;
}

std::optional<std::string> start_refusal(const model::Model& model, const Settings& settings,
                                         const Launch& launch) {
    for (std::size_t i = 0; i < launch.parameters.size(); ++i)
        if (std::isnan(launch.parameters[i]))
            return fmt::format("the parameter {} is not a number", model.parameter_scalars[i].name);
    const bool single = settings.precision == Precision::float32;
    for (const auto& [scalars, values] :
         {std::tie(model.integrated, launch.state), std::tie(model.held, launch.held)}) {
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (!std::isfinite(values[i]))
                return fmt::format("the start of {} is not finite", scalars[i].name());
            if (single && !std::isfinite(static_cast<float>(values[i])))
                return fmt::format("the start of {} is too large for float precision", scalars[i].name());
        }
    }
    return std::nullopt;
}

std::optional<std::string> solver_refusal(const CompiledModel& compiled, const Settings& settings) {
    const MethodInfo& method = named_or_general_method(settings);
    if (!method.implicit)
        return std::nullopt;
    const SolverPlan& plan =
        compiled.solver_plan(settings.error_controlled() ? compiled.located : compiled.sampled);
    if (!plan.obstacle)
        return std::nullopt;
    return fmt::format("{} is implicit, and {}; use an explicit method", method.name, *plan.obstacle);
}

std::optional<std::string> schedule_refusal(const CompiledModel& compiled, const Settings& settings,
                                            const Launch& launch) {
    const model::Model& model = *compiled.model;
    const Options options = driver_options(settings);
    for (std::size_t i = 0; i < model.events.size(); ++i) {
        if (model.events[i].trigger != model::Event::Trigger::every)
            continue;
        Interpreter<double> times(compiled.reactions[i].times);
        times.set_parameters(launch.parameters);
        double interval = 0;
        times.evaluate(options.from, nullptr, &interval);
        const std::string name = model::printable(model.events[i].name);
        if (!std::isfinite(interval) || !(interval > 4 * detail::instant_width(options.to, options.from))) {
            return fmt::format(
                "the interval of {} is {}; it must be positive, and large enough to move the time", name,
                interval);
        }
        const double limit = settings.max_steps != 0 ? static_cast<double>(settings.max_steps) : 1e9;
        if (!model.events[i].once && std::abs(settings.duration) / interval > limit) {
            return model::worded(
                "{} would fire more than {:.0f} times; lengthen its interval, or raise <max-steps>", name,
                limit);
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<std::string> method_refusal(const model::Model& model, const MethodInfo& method) {
    const bool splits = SplitStepper::suits(model, method);
    if (method.second_order_only && model.on_manifold() && !splits) {
        return fmt::format("{} can't keep constraints or orientations, whose forces read the velocity; use "
                           "verlet, kahan-li8 or dop853",
                           method.name);
    }
    if (method.second_order_only && model.positions == 0 && !splits) {
        return fmt::format("{} needs a state with an acceleration, and this model has only rates; use a "
                           "Runge-Kutta method such as rk4",
                           method.name);
    }
    if (!method.accepts_velocity &&
        (splits ? SplitStepper::kicks_read_velocity(model) : needs_velocity(model))) {
        return fmt::format(
            "{} would lose its order, because {}; use verlet, leapfrog or a Runge-Kutta method "
            "such as rk4",
            method.name,
            model.forces_read_velocity ? "an acceleration reads a velocity"
                                       : "the model has first-order states");
    }
    const model::Update* update = model::update_of(method);
    if (update != nullptr && update->reads_parameters &&
        model::find_method(method.name, model.methods) != model::as_own(method)) {
        return fmt::format("{} reads the parameters of another scenario", method.name);
    }
    if (update != nullptr && update->needs_pairs && model.first_order_count() != 0) {
        return fmt::format("{} makes velocities out of positions, so it can't step this model's first-order "
                           "states; write it in y and f(t, y), or use verlet",
                           method.name);
    }
    if (update != nullptr && !update->shortens && !model.contacts.empty()) {
        return fmt::format(
            "{} can't stop at an impact within a step, as contacts need: it keeps more than the last "
            "acceleration, or changes the state even in a step of no length. Use an [[event]] for the bounce",
            method.name);
    }
    return std::nullopt;
}

std::optional<std::string> settings_refusal(const model::Model& model, const Settings& settings) {
    if (auto refused = method_refusal(model, named_or_general_method(settings)))
        return refused;
    if (auto refused = settings.error_controlled() ? control_refusal(model, settings) : std::nullopt)
        return refused;
    if (!model.contacts.empty() && settings.duration < 0)
        return "a model with contacts can't run backward: an impact can't be undone";
    if (settings.duration != 0 && settings.start + settings.duration == settings.start) {
        return fmt::format("a duration of {} is lost in the rounding of a start of {}; start nearer 0",
                           settings.duration, settings.start);
    }
    return options_refusal(settings);
}

std::optional<std::string> launch_refusal(const CompiledModel& compiled, const Settings& settings,
                                          const Launch& launch) {
    const model::Model& model = *compiled.model;
    if (auto refused = settings_refusal(model, settings))
        return refused;
    if (auto refused = size_refusal(compiled, settings))
        return refused;
    if (compiled.constraints && compiled.constraints->too_dense)
        return "the constraints are so interlinked that one solve would pass the limit of 400 million "
               "multiplications";
    if (compiled.constraints && !compiled.constraints->bodies.empty() &&
        (compiled.constraints->has_joints || has_crowd(model)))
        return "contacts on constrained bodies can't go with a constraint on an orientation, or an `among` "
               "of over 24 bodies";
    if (model.has_algebraic && compiled.jacobian_terms > most_jacobian_terms)
        return "the equations are too interlinked for the Jacobian that algebraic states need";
    if (auto refused = solver_refusal(compiled, settings))
        return refused;
    if (auto refused = start_refusal(model, settings, launch))
        return refused;
    if (auto refused = schedule_refusal(compiled, settings, launch); refused || model.contacts.empty())
        return refused;
    return contact_refusal(model, launch.parameters);
}

} // namespace stepwell::engine
