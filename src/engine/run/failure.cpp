#include "engine/run/failure.hpp"

#include "engine/run/launch.hpp"
#include "model/wording.hpp"

#include <fmt/format.h>

namespace stepwell::engine {
namespace {

std::string shown_value(double si, const model::Unit& unit, int digits) {
    return fmt::format("{:.{}g}{}{}", unit.shown(si), digits, unit.text.empty() ? "" : " ", unit.text);
}

} // namespace

std::string failure_message(const model::Model& model, const Settings& settings, const MethodInfo& method,
                            const Failure& failure) {
    const std::string when = time_text(model, failure.t);
    if (failure.table_miss) {
        const model::LookupTable& table = *failure.table_miss->table;
        return fmt::format(
            "at {} the table {} is read at {}, outside its range of {} to {}; extend it, or set "
            "outside = \"hold\" or \"zero\"",
            when, table.name, shown_value(failure.table_miss->at, table.x_unit, 10),
            shown_value(table.x.front(), table.x_unit, 10), shown_value(table.x.back(), table.x_unit, 10));
    }
    const std::string name =
        failure.scalar < model.integrated.size() ? model.integrated[failure.scalar].name() : "";
    switch (failure.status) {
    case Status::non_finite:
        return fmt::format("{} is not finite at {}; check its equation for a division by zero or a root of a "
                           "negative number{}",
                           name, when, settings.error_controlled() ? "" : ", or take a smaller step");
    case Status::step_too_small:
        return fmt::format(
            "at {} the step fell to nothing, with {} at {}: the solution blows up or has a "
            "singularity there; check the model, or end the run before it",
            when, name,
            shown_value(failure.value, model.columns[model.integrated[failure.scalar].column].unit, 6));
    case Status::stiff:
        return fmt::format(
            "the system is stiff at {}: {} holds {} to tiny steps; {}", when, name, method.name,
            settings.method != nullptr ? model::worded("use <method rodas5p>")
                                       : "it is too large for rodas5p, so soften it or use a fixed step");
    case Status::newton_failed:
        return model::worded(
            "Newton's iteration found no value of {} for the step to {}; take a smaller step, or "
            "use <method rodas5p>",
            name, when);
    case Status::too_many_steps:
        return model::worded("the run reached its limit of steps at {}; shorten it, raise <max-steps>, or {}",
                             when,
                             settings.error_controlled() ? model::worded("give a looser <rtol>")
                                                         : "make its events fire less often");
    case Status::events_pile_up:
        return fmt::format(
            "firings of {} pile up at {}, and the run can't pass it; for a body that bounces and "
            "comes to rest, use a [[contact]]",
            failure.watch, when);
    case Status::chatter:
        return fmt::format(
            "{} chatters at {}: it flips back and forth with no time between; smooth it (tanh(v/v0) "
            "for sign(v)), use a [[contact]] for dry friction, or use a fixed step",
            failure.watch, when);
    case Status::bad_trigger:
        return fmt::format("{} can't be followed after {}: its expression is not a number there, or is mere "
                           "rounding noise, or varies too quickly; check it, or set largest_step",
                           failure.watch, when);
    case Status::crowded:
        return model::worded(
            "at {} the bodies are too crowded for each impact to be located, as error control needs; "
            "use a fixed step, such as <method verlet> <step 60Hz>",
            when);
    default: return fmt::format("at {}: {}", when, Outcome{.status = failure.status}.message());
    }
}

} // namespace stepwell::engine
