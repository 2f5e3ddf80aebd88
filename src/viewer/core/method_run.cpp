#include "viewer/core/method_run.hpp"

#include "draw/group_sizes.hpp"
#include "draw/plot_choice.hpp"

#include <cmath>
#include <limits>

namespace stepwell::viewer {

MethodRun::MethodRun(const analysis::Problem& problem, const engine::Settings& how, const draw::Scene& scene)
    : settings(how), simulation(problem.compiled, how, problem.overrides),
      largest_error(problem.model->groups.size(), std::numeric_limits<double>::quiet_NaN()), trails(scene) {}

std::string_view MethodRun::method_name() const {
    if (settings.method != nullptr)
        return settings.method->name;
    return simulation.status() == engine::RunStatus::refused ? "automatic" : simulation.method().name;
}

bool MethodRun::has_moved() const {
    return simulation.status() != engine::RunStatus::refused &&
           (now.row.empty() || simulation.time() != now.t);
}

void MethodRun::commit(const model::Model& model) {
    const std::span<const double> row = simulation.row();
    next.t = simulation.time();
    next.row.assign(row.begin(), row.end());
    next.steps = simulation.steps();
    next.evaluations = simulation.evaluations();
    std::swap(before, now);
    std::swap(now, next);
    has_next_truth = false;
    if (first_row.empty()) {
        first_row = now.row;
        before = now;
    }
    if (now.truth.empty())
        return;
    for (std::size_t group = 0; group < model.groups.size(); ++group) {
        largest_error[group] =
            std::fmax(largest_error[group], draw::distance_in(model.groups[group], now.row, now.truth));
    }
    largest_truth =
        std::max(largest_truth, draw::largest_in(model.groups[draw::leading_group(model)], now.truth));
}

} // namespace stepwell::viewer
