#include "api/commands.hpp"

#include "model/method/own_method.hpp"

namespace stepwell::api {

StabilityResult stability(const Request& request, const Host& host) {
    const Job job = resolve(request, Takes::all, host);
    if (job.model->is_constrained()) {
        throw InputError(worded("stability can't linearise constraints, orientations or algebraic states; "
                                "<command advise> finds a step by runs"));
    }
    job.require_a_start(every_method({.start = job.settings.start}));
    const std::vector<const MethodInfo*> methods =
        job.methods.empty() ? model::all_methods(job.model->methods) : job.methods;
    const analysis::Pulse pulse = host.pulse("finding the limits");
    StabilityResult result{analysis::stability_limits(job, job.settings, methods, pulse), job};
    analysis::check_with_runs(result, job, job.settings, pulse);
    return result;
}

std::optional<bool> confirmed(const analysis::MethodStability& method) {
    if (!method.below && !method.above)
        return std::nullopt;
    return (!method.below || !method.below->grows) && (!method.above || method.above->grows);
}

} // namespace stepwell::api
