#include "engine/solver_plan.hpp"

#include "engine/compiled_model.hpp"

#include <stepwell/control/sparse/planning.hpp>

#include <fmt/format.h>

namespace stepwell::engine {
namespace {

/// In multiplications. An explicit step has 12 stages, and an implicit one 8, each with a solve.
double step_cost(double scalars, double partials, double factor_entries, double factor_operations) {
    const double stage = (4 * scalars) + (partials / 2);
    return std::max(1.0, (factor_operations + (8 * (stage + factor_entries))) / (12 * stage));
}

SolverPlan make_solver_plan(const CompiledModel& compiled, const Dynamics& dynamics) {
    const std::size_t n = compiled.model->integrated.size();
    if (compiled.jacobian_terms > most_jacobian_terms) {
        return {.obstacle = fmt::format(
                    "this model's Jacobian has about {:.2g} terms, beyond the limit of 50 million",
                    compiled.jacobian_terms)};
    }
    if (n <= detail::always_dense)
        return {};
    const auto size = static_cast<double>(n);
    if (!compiled.model->contacts.empty() || compiled.constraints) {
        if (n > most_implicit_scalars_with_contacts) {
            return {.obstacle = fmt::format(
                        "with contacts or constraints it takes at most 2,000 scalar state variables, "
                        "and this model has {}",
                        n)};
        }
        return {.step_cost = step_cost(size, 0, size * size / 4, size * size * size / 12)};
    }
    const JacobianProgram& jacobian = compiled.jacobian(dynamics);
    const std::vector<JacobianShape::Entry>& partials = jacobian.entries;
    const auto each_entry = [&](const auto& use) {
        for (const auto [row, column] : partials)
            if (column != n)
                use(jacobian.without_time(row), jacobian.without_time(column));
    };
    auto sparse = std::make_shared<const detail::SparsePlan>(
        detail::plan_factors({n + jacobian.border(), each_entry}, jacobian.border()));
    if (sparse->kind == detail::SparsePlan::Kind::too_large) {
        return {.obstacle = "the variables are so interlinked that its linear solves would pass the limit of "
                            "100 million numbers or 100 billion multiplications"};
    }
    SolverPlan plan{.step_cost = step_cost(size, static_cast<double>(partials.size()), sparse->entries,
                                           sparse->operations)};
    if (sparse->kind != detail::SparsePlan::Kind::dense) {
        plan.places.reserve(partials.size());
        for (const auto [row, column] : partials) {
            plan.places.push_back(static_cast<std::uint32_t>(
                column == n
                    ? sparse->pattern.columns.size()
                    : sparse->pattern.find(jacobian.without_time(row), jacobian.without_time(column))));
        }
        plan.sparse = std::move(sparse);
    }
    return plan;
}

} // namespace

const SolverPlan& CompiledModel::solver_plan(const Dynamics& dynamics) const {
    Lazy<SolverPlan>& lazy = solver_plans_[dynamics.locked ? 1 : 0];
    std::call_once(lazy.once, [&] { lazy.value = make_solver_plan(*this, dynamics); });
    return lazy.value;
}

} // namespace stepwell::engine
