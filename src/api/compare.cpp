#include "api/commands.hpp"

#include <algorithm>
#include <map>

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
    // Each is made once, and only if files or other members need it.
    std::map<std::uint64_t, analysis::Reference> references;
    const auto reference_of = [&](std::uint64_t i) -> const analysis::Reference& {
        return references.try_emplace(i, job.member(i), job.settings).first->second;
    };
    const auto recorder =
        outputs ? outputs(job, reference_of(0).kind() != analysis::ReferenceKind::none) : nullptr;

    CompareResult result{job};
    for (std::uint64_t i = 0; i < job.plan.members(); ++i) {
        const std::string with = job.plan.varied().empty() ? "" : "with " + job.plan.describe(i) + ", ";
        const std::string task = with + "comparing";
        const analysis::Problem problem = job.member(i);
        const analysis::Pulse pulse = host.pulse(task);
        result.members.push_back({recorder ? analysis::compare(problem, reference_of(i), job.runs(),
                                                               recorder->watch(i, problem), pulse)
                                           : analysis::compare(problem, job.settings, job.runs(), pulse)});
        if (i > 0) {
            result.members.back().change =
                analysis::model_change(*job.model, reference_of(0), reference_of(i), job.settings, pulse);
            references.erase(i);
        }
        for (const std::string& remark : result.members.back().comparison.truth.notes)
            result.warnings.push_back(with + remark);
    }
    if (recorder)
        result.recorded = recorder->finish(result.members.front().comparison.truth.kind);
    return result;
}

} // namespace stepwell::api
