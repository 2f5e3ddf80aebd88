#include "analysis/cost.hpp"

#include "engine/compiled_model.hpp"
#include "model/work.hpp"

namespace stepwell::analysis {

double evaluation_cost(const model::Model& model) {
    return model::work_of(model) + (200 * static_cast<double>(model.constraint_rows.size()));
}

double implicit_overhead(const Problem& problem) {
    return 4 * problem.compiled->solver_plan(problem.compiled->located).step_cost;
}

bool is_costly(const model::Model& model) {
    return evaluation_cost(model) >= 500;
}

bool has_many_scalars(const model::Model& model) {
    return model.integrated.size() > 256;
}

} // namespace stepwell::analysis
