#include "api/commands.hpp"

#include "model/load/values.hpp"

#include <algorithm>

namespace stepwell::api {
namespace {

analysis::Question read_question(const Job& job) {
    analysis::Question question{.span = job.settings,
                                .budget = analysis::parse_budget(*job.model, job.choices.values("within")),
                                .methods = job.methods,
                                .ticks = job.steps,
                                .rtol_is_given = job.choices.has("rtol"),
                                .plan = job.plan};
    question.span.fixed = job.choices.has("fixed") && job.settings.fixed;
    if (question.budget.empty() && job.steps.size() < 2)
        throw InputError(worded("advise needs to know what matters: add a bound such as <within {}=1%>, "
                                "or give several steps to see how the behaviour differs",
                                job.model->groups.front().name));
    if (question.budget.empty() && !job.plan.varied().empty())
        throw InputError(worded("<vary> needs a bound to hold over the range: add <within>"));
    if (question.rtol_is_given && (!job.steps.empty() || question.span.fixed))
        throw InputError(
            worded("<rtol> is for error-controlled steps, so it can't go with <step> or <fixed>"));
    if (job.settings.duration == 0)
        throw InputError("advise needs a duration other than 0");
    job.require_a_start(every_method(job.settings, job.steps.empty() ? 0 : std::ranges::min(job.steps)));
    return question;
}

/// For the methods that were named; otherwise for a game's usual one, and the best.
analysis::Comparison behaviour_at_ticks(const AdviseResult& found, const analysis::Pulse& pulse) {
    const Job& job = found.job;
    std::vector<const MethodInfo*> methods = job.methods;
    const analysis::Choice* best = found.advice.best ? &found.advice.choices[*found.advice.best] : nullptr;
    if (methods.empty()) {
        methods.push_back(find_method(job.model->positions > 0 ? "semi-implicit-euler" : "euler"));
        if (best != nullptr && best->settings.method != methods.front())
            methods.push_back(best->settings.method);
    }
    std::vector<engine::Settings> runs;
    for (const MethodInfo* method : methods)
        for (const double step : job.steps)
            runs.push_back(analysis::fixed_settings(job.settings, method, step));
    const analysis::Problem problem = job.member(best != nullptr ? best->verdict.worst_member : 0);
    return analysis::compare(problem, job.settings, runs, pulse);
}

Choices choices_for(const engine::Settings& best, const Job& job) {
    Choices choices =
        job.choices.only({"set", "start", "duration", "precision", "largest-step", "first-step"})
            .under(method_and_pace(best));
    std::vector<double> given = job.settings.atol;
    given.resize(best.atol.size());
    if (best.error_controlled() && best.atol != given)
        choices.entries.emplace_back("atol", model::format_number(best.atol.front()));
    return choices;
}

} // namespace

AdviseResult advise(const Request& request, const Host& host) {
    const Job job = resolve(request, Takes::none, host);
    AdviseResult found{job, read_question(job)};
    found.question.threads = host.threads(job.threads);
    const analysis::Pulse pulse = host.pulse("searching");
    if (!found.question.budget.empty())
        found.advice = analysis::advise(job, found.question, pulse);
    if (found.advice.best)
        found.best = choices_for(found.advice.choices[*found.advice.best].settings, job);
    if (job.steps.size() > 1)
        found.behaviour = behaviour_at_ticks(found, pulse);
    return found;
}

} // namespace stepwell::api
