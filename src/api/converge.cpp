#include "api/commands.hpp"

#include "api/automatic.hpp"

#include <algorithm>

namespace stepwell::api {
namespace {

std::vector<engine::Settings> first_levels(const Job& job, const Host& host) {
    if (job.settings.duration == 0)
        throw InputError("converge needs a duration other than 0");
    if (job.steps.size() > 1 && job.choices.has("step"))
        throw InputError(worded("converge takes one step, the largest, and halves it; see <levels>"));
    std::vector<const MethodInfo*> methods = job.methods;
    if (methods.empty())
        methods.push_back(job.model->depends_on_step() ? find_method("rk4") : &automatic_method(job, host));
    const double step =
        job.steps.empty() ? std::abs(job.settings.duration) / 32 : std::ranges::max(job.steps);
    std::vector<engine::Settings> levels;
    for (const MethodInfo* method : methods) {
        engine::Settings& level = levels.emplace_back(job.settings_for(method, step));
        level.rtol = job.choices.has("rtol") ? level.rtol : 1e-3;
    }
    job.require_a_table(levels);
    return levels;
}

} // namespace

ConvergeResult converge(const Request& request, const Host& host) {
    const Job job = resolve(request, Takes::all, host);
    const std::optional<std::size_t> levels = job.choices.count("levels");
    if (levels && (*levels < 3 || *levels > 30))
        throw InputError(worded("<levels> must be from 3 to 30"));
    return {analysis::converge(job, first_levels(job, host), levels, host.pulse("halving the step")), job};
}

} // namespace stepwell::api
