#include "api/commands.hpp"

#include <algorithm>

namespace stepwell::api {
namespace {

void check_comparison(const Job& job) {
    constexpr std::uint64_t most_members = 12;
    if (job.plan.members() > most_members)
        throw InputError(worded("compare sets at most {} members side by side, and <vary> makes {}; "
                                "for more, use <command sweep> or <command advise>",
                                most_members, job.plan.members()));
    for (const double step : job.steps)
        if (std::ranges::count(job.steps, step) > 1)
            throw InputError(worded("<step>: {:g} is given twice", step));
    job.require_a_table(job.runs());
    job.require_whole_steps();
}

} // namespace

CompareResult compare(const Request& request, const Host& host, const CompareOutputs& outputs) {
    const Job job = resolve(request, Takes::all, host);
    check_comparison(job);
    const analysis::Reference first(job.member(0), job.settings);
    const auto recorder = outputs ? outputs(job, first.kind() != analysis::ReferenceKind::none) : nullptr;

    CompareResult result{job};
    for (std::uint64_t i = 0; i < job.plan.members(); ++i) {
        const std::string with = job.plan.varied().empty() ? "" : "with " + job.plan.describe(i) + ", ";
        const std::string task = with + "comparing";
        const analysis::Problem problem = job.member(i);
        const analysis::Reference reference = i == 0 ? first : analysis::Reference(problem, job.settings);
        const analysis::ComparisonWatch watch =
            recorder ? recorder->watch(i, problem) : analysis::ComparisonWatch{};
        result.members.push_back(
            {analysis::compare(problem, reference, job.runs(), watch, host.pulse(task))});
        if (i > 0)
            result.members.back().change =
                analysis::model_change(*job.model, first, reference, job.settings, host.pulse(task));
        for (const std::string& remark : result.members.back().comparison.truth.notes)
            result.warnings.push_back(with + remark);
    }
    if (recorder)
        result.recorded = recorder->finish(result.members.front().comparison.truth.kind);
    return result;
}

} // namespace stepwell::api
