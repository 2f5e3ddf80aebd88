// stepwell stability: each method's largest stable step.
#include "analysis/stability/stability.hpp"

#include "analysis/words.hpp"
#include "cli/findings.hpp"
#include "cli/run_recorders.hpp"
#include "report/format.hpp"
#include "report/run_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace stepwell::cli {
namespace {

using analysis::MethodStability;

bool has_limit(const MethodStability& method) {
    return method.max_step > 0 && std::isfinite(method.max_step);
}

/// Whether real runs did what an exact limit says; nothing if there were none.
std::optional<bool> confirmed(const MethodStability& method) {
    if (!method.below && !method.above)
        return std::nullopt;
    return (!method.below || !method.below->grows) && (!method.above || method.above->grows);
}

std::string checks_text(const MethodStability& method) {
    const auto tell = [&](const std::optional<analysis::GrowthCheck>& check, std::string_view where) {
        return fmt::format("{} {}", check->grows ? "grows" : "bounded",
                           has_limit(method) ? std::string(where) : "at " + analysis::interval(check->step));
    };
    std::vector<std::string> parts;
    if (method.below)
        parts.push_back(tell(method.below, "5% below"));
    if (method.above)
        parts.push_back(tell(method.above, "5% above"));
    if (method.elsewhere)
        parts.push_back(
            tell(method.elsewhere,
                 report::number(100 * (method.elsewhere->step / method.max_step - 1), 3) + "% above"));
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::string bounded_text(const analysis::BoundedRuns& runs) {
    if (runs.escapes_at)
        return fmt::format("escapes at {}{}", analysis::interval(*runs.escapes_at),
                           runs.bounded_up_to ? "" : " (the least tried)");
    return runs.bounded_up_to ? "bounded at " + analysis::interval(*runs.bounded_up_to) : "too long to try";
}

std::vector<std::string> limit_cells(const MethodStability& method, const Job& job, bool estimate) {
    std::vector<std::string> cells{std::string(method.method->name)};
    if (has_limit(method))
        cells.insert(cells.end(), {report::quantity(method.max_step, "s", estimate ? 4 : 6),
                                   report::quantity(1 / method.max_step, "Hz", 4)});
    else
        cells.insert(cells.end(), {method.max_step == 0 ? "never stable" : "no limit", ""});
    const bool says_when = estimate && has_limit(method) && method.limited_at != job.settings.start;
    cells.push_back(method.limited_by +
                    (says_when ? " at " + analysis::moment(*job.model, method.limited_at, 3) : ""));
    if (!estimate)
        cells.push_back(checks_text(method));
    std::ranges::transform(method.real_runs, std::back_inserter(cells), bounded_text);
    return cells;
}

report::Table limits_table(const analysis::Stability& result, const Job& job) {
    std::vector<report::Heading> headings{
        {"method"},
        {result.estimate ? "estimated limit" : "largest stable step", report::Align::right},
        {"least rate", report::Align::right},
        {"set by"}};
    const auto ran = std::ranges::find_if(result.methods, [](const auto& method) { return !method.refusal; });
    if (ran != result.methods.end()) {
        if (confirmed(*ran))
            headings.push_back({"real runs"});
        for (const analysis::BoundedRuns& runs : ran->real_runs)
            headings.push_back({"runs of " + analysis::interval(std::abs(runs.duration))});
    }
    report::Table table(headings);
    for (const MethodStability& method : result.methods) {
        if (method.refusal) {
            table.add_remark({std::string(method.method->name), "refused: " + *method.refusal});
        } else {
            std::vector<std::string> cells = limit_cells(method, job, result.estimate);
            cells.resize(headings.size());
            table.add_row(std::move(cells));
        }
    }
    return table;
}

std::vector<std::string> limit_remarks(const analysis::Stability& result, const Job& job) {
    std::vector<std::string> remarks = result.notes;
    if (result.true_growth)
        remarks.emplace_back(result.estimate
                                 ? "Modes that grow in the true system are left out."
                                 : "A mode that grows in the true system is left out. As every run "
                                   "grows with it, none can confirm these limits.");
    if (std::ranges::any_of(result.methods, [](const auto& m) { return m.above && !m.above->grows; }))
        remarks.emplace_back("Where a run beyond the limit stays bounded, the unstable steps are a narrow "
                             "band, the growth is too slow to see, or the start doesn't excite that mode.");
    for (const MethodStability& method : result.methods)
        for (const double step : job.steps)
            if (has_limit(method) && step > method.max_step &&
                !job.settings_for(method.method, step).error_controlled())
                remarks.push_back(fmt::format("The step of {} ({}) is above the limit of {}.",
                                              analysis::interval(step), analysis::frequency(step),
                                              method.method->name));
    return remarks;
}

std::string stability_text(const analysis::Stability& result, const Job& job) {
    Page page;
    page.say(heading(job));
    page.say(result.estimate ? "These are estimates, from the model linearised along its path. Real runs can "
                               "escape (grow to ten "
                               "times the true motion) at a smaller step, or stay bounded at a larger one."
                             : "The model is linear with constant coefficients, so these limits are exact.");
    page.table(limits_table(result, job));
    page.list(limit_remarks(result, job));
    page.say("A stable step need not be an accurate one: see stepwell advise.");
    return page.text();
}

report::Json stability_json(const analysis::Stability& result, const model::Model& model) {
    using report::Json;
    Json::Array methods;
    for (const MethodStability& method : result.methods) {
        Json::Array real_runs;
        for (const analysis::BoundedRuns& runs : method.real_runs)
            real_runs.emplace_back(Json::Object{{"duration", runs.duration},
                                                {"bounded_up_to", runs.bounded_up_to},
                                                {"escapes_at", runs.escapes_at}});
        methods.emplace_back(
            Json::Object{{"method", method.method->name},
                         {"status", method.refusal ? "refused" : "ok"},
                         {"message", method.refusal.value_or("")},
                         {"max_step", method.max_step}, // 0 if refused, as null would read as "no limit"
                         {"limited_by", method.limited_by.empty() ? Json() : Json(method.limited_by)},
                         {"estimate", result.estimate},
                         {"confirmed", confirmed(method)},
                         {"real_runs", std::move(real_runs)}});
    }
    return Json::Object{{"methods", std::move(methods)},
                        {"notes", Json::Array(result.notes.begin(), result.notes.end())},
                        {"units", report::units_json(model)}};
}

int stability_of_scenario(const Arguments& arguments) {
    const Job job = load_job(arguments, Takes::all);
    const engine::Settings one_step =
        analysis::fixed_settings({.start = job.settings.start}, find_method("euler"), 1);
    if (const auto refusal = engine::refusal(*job.compiled, one_step, job.overrides))
        throw model::InputError(*refusal);
    std::vector<const MethodInfo*> methods = job.methods;
    for (const MethodInfo& method : catalogue)
        if (job.methods.empty())
            methods.push_back(&method);

    const analysis::Stability result = [&] {
        Progress progress("finding the limits");
        const analysis::Problem problem = problem_for(job);
        analysis::Stability limits =
            analysis::stability_limits(problem, job.settings, methods, pulse_of(progress));
        analysis::check_with_runs(limits, problem, job.settings, pulse_of(progress));
        return limits;
    }();
    job.json ? print(stability_json(result, *job.model)) : print(stability_text(result, job));
    return exit_done;
}

} // namespace

Command stability_command() {
    return {
        .name = "stability",
        .summary = "find each method's largest stable step, and the variable that sets it",
        .operands = {scenario_operand()},
        .options = shared_options({"method", "step", "duration", "start", "set", "json"}),
        .examples = {{"stepwell stability spring --method euler,verlet,rk4,backward-euler", "exact limits"},
                     {"stepwell stability orbit --method rk4", "an estimate, beside what real runs do"}},
        .action = stability_of_scenario,
    };
}

} // namespace stepwell::cli
