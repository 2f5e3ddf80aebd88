#include "cli/option_warnings.hpp"

#include "cli/console.hpp"
#include "model/expression/decimal_commas.hpp"
#include "report/format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace stepwell::cli {
namespace {

bool warned_of_comma(std::string_view option, const std::string& text) {
    const auto comma = model::doubtful_comma(text);
    if (comma)
        warn(fmt::format("--{} {}: {}", option, model::in_quotes(text), comma->message));
    return comma.has_value();
}

void warn_of_repeated_value(const std::string& text, const analysis::Varied& varied) {
    std::vector<double> values = varied.values;
    std::ranges::sort(values);
    const auto twice = std::ranges::adjacent_find(values);
    if (varied.kind == analysis::Varied::Kind::list && twice != values.end())
        warn(fmt::format("--vary {}: the list has {} more than once; commas separate its values, so write "
                         "decimals with a point",
                         model::in_quotes(text), report::quantity(varied.scale.shown(*twice), varied.unit)));
}

} // namespace

void warn_of_unused_settings(const Arguments& arguments, const Job& job) {
    if (job.methods.empty() && job.settings.fixed)
        throw model::InputError("fixed steps need a method, such as --method rk4");
    const auto controlled = [&](const MethodInfo* method) {
        return job.settings_for(method, 0).error_controlled();
    };
    const std::string_view first = job.methods.empty() ? "" : job.methods.front()->name;
    if (std::ranges::all_of(job.methods, controlled)) {
        if (arguments.has("step") && job.methods.empty())
            warn("--step has no effect without a fixed-step method, such as --method rk4");
        else if (arguments.has("step"))
            warn(fmt::format("--step has no effect: {} chooses its own steps unless you add --fixed", first));
    } else if (std::ranges::none_of(job.methods, controlled)) {
        if (arguments.has("largest-step"))
            warn(fmt::format(
                "{} takes fixed steps here, so --largest-step limits only those of a numerical reference",
                first));
        for (const std::string_view option : {"rtol", "atol", "first-step"})
            if (arguments.has(option))
                warn(fmt::format(
                    "--{} has no effect: {} takes fixed steps here. For error control use a method "
                    "such as dopri5",
                    option, first));
    }
}

void warn_of_long_step(const Arguments& arguments, const Job& job) {
    const double length = std::abs(job.settings.duration);
    const bool typed =
        arguments.has("step") || arguments.has("duration"); // the loader sees to the file's own
    if (typed && !job.settings.error_controlled() && length > 0 && job.settings.step > length * (1 + 1e-9))
        warn(fmt::format("the step ({}) is longer than the run ({}), which is then one shorter step",
                         report::seconds(job.settings.step), report::seconds(length)));
}

void warn_of_decimal_commas(const Arguments& arguments, const Job& job) {
    for (const std::string_view option : {"set", "step"})
        for (const std::string& text : arguments.values(option))
            warned_of_comma(option, text);
    const std::vector<std::string> texts = arguments.values("vary");
    for (std::size_t i = 0; i < texts.size(); ++i)
        if (!warned_of_comma("vary", texts[i]) && i < job.plan.varied().size()) // --member empties the plan
            warn_of_repeated_value(texts[i], job.plan.varied()[i]);
}

std::optional<std::string> loose_tolerance_warning(const Job& job) {
    const engine::Settings& settings = job.settings;
    if (job.confirms || !settings.error_controlled() || settings.rtol <= 1e-3)
        return std::nullopt;
    return fmt::format(
        "with rtol {}, looser than 0.001, the error estimate is unreliable, and a step may jump "
        "over a singularity; without --confirm=false the result would be checked",
        report::number(settings.rtol));
}

} // namespace stepwell::cli
