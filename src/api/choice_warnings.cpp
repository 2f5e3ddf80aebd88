#include "api/choice_warnings.hpp"

#include "analysis/words.hpp"
#include "model/expression/decimal_commas.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::api {
namespace {

bool warned_of_comma(std::string_view option, const std::string& text, const Host& host) {
    const auto comma = model::doubtful_comma(text);
    if (comma)
        host.warn(fmt::format("{}: {}", model::setting(option, model::in_quotes(text)), comma->message));
    return comma.has_value();
}

void warn_of_repeated_value(const std::string& text, const analysis::Varied& varied, const Host& host) {
    std::vector<double> values = varied.values;
    std::ranges::sort(values);
    const auto twice = std::ranges::adjacent_find(values);
    if (varied.kind == analysis::Varied::Kind::list && twice != values.end())
        host.warn(worded(
            "<vary> {}: the list has {:g}{}{} more than once; commas separate its values, so write "
            "decimals with a point",
            model::in_quotes(text), varied.scale.shown(*twice), varied.unit.empty() ? "" : " ", varied.unit));
}

} // namespace

void warn_of_unused_settings(const Job& job, const Host& host) {
    const auto controlled = [&](const MethodInfo* method) {
        return job.settings_for(method, 0).error_controlled();
    };
    const std::string_view first = job.methods.empty() ? "" : job.methods.front()->name;
    if (std::ranges::all_of(job.methods, controlled)) {
        if (job.choices.has("step") && job.methods.empty())
            host.warn(worded("<step> has no effect without a fixed-step method, such as <method rk4>"));
        else if (job.choices.has("step"))
            host.warn(worded("<step> has no effect: {} chooses its own steps unless you add <fixed>", first));
    } else if (std::ranges::none_of(job.methods, controlled)) {
        if (job.choices.has("largest-step"))
            host.warn(worded(
                "{} takes fixed steps here, so <largest-step> limits only those of a numerical reference",
                first));
        for (const std::string_view option : {"rtol", "atol", "first-step"})
            if (job.choices.has(option))
                host.warn(
                    fmt::format("{} has no effect: {} takes fixed steps here. For error control use a method "
                                "such as dopri5",
                                model::setting(option), first));
    }
}

void warn_of_long_step(const Job& job, const Host& host) {
    const double length = std::abs(job.settings.duration);
    const bool typed =
        job.choices.has("step") || job.choices.has("duration"); // the loader sees to the file's own
    if (typed && !job.settings.error_controlled() && length > 0 && job.settings.step > length * (1 + 1e-9))
        host.warn(fmt::format("the step ({}) is longer than the run ({}), which is then one shorter step",
                              analysis::interval(job.settings.step), analysis::interval(length)));
}

void warn_of_decimal_commas(const Job& job, const Host& host) {
    for (const std::string_view option : {"set", "step"})
        for (const std::string& text : job.choices.values(option))
            warned_of_comma(option, text, host);
    const std::vector<std::string> texts = job.choices.values("vary");
    for (std::size_t i = 0; i < texts.size(); ++i)
        if (!warned_of_comma("vary", texts[i], host) &&
            i < job.plan.varied().size()) // picking a member empties the plan
            warn_of_repeated_value(texts[i], job.plan.varied()[i], host);
}

std::optional<std::string> loose_tolerance_warning(const Job& job) {
    const engine::Settings& settings = job.settings;
    if (job.confirms || !settings.error_controlled() || settings.rtol <= 1e-3)
        return std::nullopt;
    return worded("with rtol {:g}, looser than 0.001, the error estimate is unreliable, and a step may jump "
                  "over a singularity; without <confirm false> the result would be checked",
                  settings.rtol);
}

} // namespace stepwell::api
