#include "report/text/phrases.hpp"

#include <algorithm>

namespace stepwell::report {
namespace {

using analysis::MethodStability;

bool has_limit(const MethodStability& method) {
    return method.max_step > 0 && std::isfinite(method.max_step);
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
        parts.push_back(tell(method.elsewhere,
                             number(100 * (method.elsewhere->step / method.max_step - 1), 3) + "% above"));
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::string bounded_text(const analysis::BoundedRuns& runs) {
    if (runs.escapes_at)
        return fmt::format("escapes at {}{}", analysis::interval(*runs.escapes_at),
                           runs.bounded_up_to ? "" : " (the least tried)");
    return runs.bounded_up_to ? "bounded at " + analysis::interval(*runs.bounded_up_to) : "too long to try";
}

std::vector<std::string> limit_cells(const MethodStability& method, const api::Job& job,
                                     const analysis::Stability& result) {
    const bool estimate = result.estimate;
    std::vector<std::string> cells{std::string(method.method->name)};
    if (has_limit(method))
        cells.insert(cells.end(), {quantity(method.max_step, "s", estimate || result.margin > 0 ? 4 : 6),
                                   quantity(1 / method.max_step, "Hz", 4)});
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

TextTable limits_table(const analysis::Stability& result, const api::Job& job) {
    std::vector<Heading> headings{{"method"},
                                  {result.estimate ? "estimated limit" : "largest stable step", Align::right},
                                  {"least rate", Align::right},
                                  {"set by"}};
    const auto ran = std::ranges::find_if(result.methods, [](const auto& method) { return !method.refusal; });
    if (ran != result.methods.end()) {
        if (api::confirmed(*ran))
            headings.push_back({"real runs"});
        for (const analysis::BoundedRuns& runs : ran->real_runs)
            headings.push_back({"runs of " + analysis::interval(std::abs(runs.duration))});
    }
    TextTable table(headings);
    for (const MethodStability& method : result.methods) {
        if (method.refusal) {
            table.add_remark({std::string(method.method->name), "refused: " + *method.refusal});
        } else {
            std::vector<std::string> cells = limit_cells(method, job, result);
            cells.resize(headings.size());
            table.add_row(std::move(cells));
        }
    }
    return table;
}

std::vector<std::string> limit_remarks(const analysis::Stability& result, const api::Job& job) {
    std::vector<std::string> remarks = result.notes;
    if (result.true_growth)
        remarks.emplace_back(result.estimate
                                 ? "Modes that grow in the true system are left out."
                                 : "A mode that grows in the true system is left out. As every run "
                                   "grows with it, none can confirm these limits.");
    if (std::ranges::any_of(result.methods, [](const auto& m) { return m.above && !m.above->grows; }))
        remarks.emplace_back("Where a run beyond the limit stays bounded, the unstable steps are a narrow "
                             "band, the growth is too slow to see or soon carried away, or the start doesn't "
                             "excite that mode.");
    for (const MethodStability& method : result.methods)
        for (const double step : job.steps)
            if (has_limit(method) && step > method.max_step &&
                !job.settings_for(method.method, step).error_controlled())
                remarks.push_back(fmt::format("The step of {} ({}) is above the limit of {}.",
                                              analysis::interval(step), analysis::frequency(step),
                                              method.method->name));
    return remarks;
}

} // namespace

Page page_of(const api::StabilityResult& result) {
    const api::Job& job = result.job;
    Page page;
    page.say(heading(job));
    const bool grows_below =
        std::ranges::any_of(result.methods, [](const auto& m) { return m.below && m.below->grows; });
    page.say(result.estimate ? "These are estimates, from the model linearised along its path. Real runs can "
                               "escape (grow to ten "
                               "times the true motion) at a smaller step, or stay bounded at a larger one."
             : grows_below   ? "The model is linear with constant coefficients, but a real run grows below a "
                               "limit that its modes give, so take a smaller step."
             : result.margin > 0
                 ? "The model is linear with constant coefficients, so these limits are the same all along "
                   "its path."
                 : "The model is linear with constant coefficients, so these limits are exact.");
    page.table(limits_table(result, job));
    page.list(limit_remarks(result, job));
    page.say(model::worded("A stable step need not be an accurate one: see <command advise>."));
    return page;
}

} // namespace stepwell::report
