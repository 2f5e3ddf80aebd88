#include "api/commands.hpp"

#include "analysis/reference/reference.hpp"
#include "engine/run/launch.hpp"
#include "model/load/methods.hpp"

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

std::vector<analysis::MethodCheck> check_methods(const model::OwnMethods& methods,
                                                 std::span<const double> parameters, bool reads_velocity,
                                                 const Host& host) {
    std::vector<analysis::MethodCheck> checks;
    for (const auto& method : methods) {
        const auto& check = checks.emplace_back(analysis::check_method(method, parameters, reads_velocity));
        if (check.warning)
            host.warn(*check.warning);
    }
    return checks;
}

} // namespace

std::vector<analysis::MethodCheck> check_method_file(const std::string& path, const Host& host) {
    return check_methods(model::load_method_file(path, {}), {}, false, host);
}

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
    result.methods = check_methods(job.model->methods, model::parameter_values(*job.model, job.overrides),
                                   engine::needs_velocity(*job.model), host);
    for (const analysis::MethodCheck& method : result.methods)
        if (method.warning)
            result.warnings.push_back(*method.warning);
    return result;
}

} // namespace stepwell::api
