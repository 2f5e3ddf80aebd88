#include "report/text/phrases.hpp"

#include "analysis/compare/worst_groups.hpp"

namespace stepwell::report {

std::string describe_settings(const api::Job& job, const MethodInfo& chosen) {
    const engine::Settings& settings = job.settings;
    const std::string pace = settings.error_controlled()
                                 ? "rtol " + number(settings.rtol)
                                 : "step " + quantity(settings.step, job.model->time_unit.text);
    return fmt::format("{}{}, {}{}", chosen.name, settings.method == nullptr ? " (chosen automatically)" : "",
                       pace, settings.precision == engine::Precision::float32 ? ", in float" : "");
}

std::string heading(const api::Job& job) {
    return one_line(fmt::format("{} ({})", job.model->title, job.origin));
}

std::string pace_text(const engine::Settings& settings, const model::Model& model) {
    return settings.error_controlled() ? "rtol " + number(settings.rtol)
                                       : quantity(settings.step, model.time_unit.text);
}

std::string legend_text(std::string_view method, const engine::Settings& settings,
                        const model::Model& model) {
    return fmt::format("{}{}, {}{}", method, settings.method == nullptr ? ", chosen automatically" : "",
                       settings.error_controlled() ? "" : "step ", pace_text(settings, model));
}

std::string error_text(double value, double doubt, const model::Unit& unit, int digits) {
    if (std::isnan(value))
        return "unknown";
    if (analysis::is_unresolved(value, doubt))
        return "< " + quantity(analysis::round_up((value + doubt) / unit.factor, 1), unit.text);
    // No more digits than the reference vouches for.
    const double sound = doubt > 0 ? std::floor(std::log10(value / doubt)) + 1 : digits;
    return quantity(value / unit.factor, unit.text, static_cast<int>(std::min<double>(digits, sound)));
}

std::vector<std::size_t> moving_states(const model::Model& model) {
    std::vector<std::size_t> shown;
    for (std::size_t g = 0; g < model.groups.size(); ++g)
        if (model.groups[g].kind == model::Group::Kind::state && !model.groups[g].held)
            shown.push_back(g);
    return shown;
}

std::string reference_text(const analysis::Truth& truth, const model::Model& model) {
    std::string text = "Reference: " + truth.description;
    if (truth.trusted_until)
        text += ", known only until " + analysis::moment(model, *truth.trusted_until, 4);
    std::vector<std::string> own;
    std::vector<double> errors;
    errors.reserve(model.groups.size());
    for (const model::Group& group : model.groups)
        errors.push_back(analysis::length(truth.own_error, group));
    for (const std::size_t g : analysis::worst_groups(model, truth, moving_states(model), {&errors, 1}, 3)) {
        const model::Group& group = model.groups[g];
        const double error = errors[g] / group.unit.factor;
        if (truth.kind == analysis::ReferenceKind::numerical && !std::isnan(error))
            own.push_back(quantity(error, group.unit.text, 1) + " in " + group.name);
    }
    return own.empty() ? text + "." : fmt::format("{}. Its own error: about {}.", text, fmt::join(own, ", "));
}

} // namespace stepwell::report
