#include "api/commands.hpp"

#include "analysis/reference/reference.hpp"

#include <algorithm>

namespace stepwell::api {
namespace {

/// What the loader can't see: methods that don't apply, and an `exact` that isn't a solution.
std::vector<std::string> run_problems(const Job& job) {
    std::vector<std::string> problems;
    for (const MethodInfo* method : job.methods) {
        engine::Settings settings = job.settings_for(method, job.settings.step);
        if (job.steps.empty()) // a request may give it
            settings.step = std::max(1.0, std::abs(settings.duration));
        if (const auto refusal = engine::refusal(*job.compiled, settings, job.overrides))
            problems.push_back(*refusal);
    }
    if (job.model->has_exact() && !job.model->depends_on_step())
        std::ranges::copy(analysis::Reference(job, job.settings).notes(), std::back_inserter(problems));
    return problems;
}

} // namespace

CheckResult check(const Request& request, const Host& host) {
    const Job job = resolve(request, Takes::all_with_no_run, host);
    try {
        job.require_a_start(every_method({.precision = job.settings.precision, .start = job.settings.start}));
    } catch (const InputError& error) {
        throw InputError(job.origin + ": " + error.what());
    }
    CheckResult result{job, job.model->warnings};
    for (const std::string& problem : run_problems(job))
        host.warn(result.warnings.emplace_back(problem));
    return result;
}

} // namespace stepwell::api
