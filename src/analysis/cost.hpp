// What work on a model costs, by counts and never by the clock, so that answers are the same everywhere.
#pragma once

#include "analysis/problem.hpp"

namespace stepwell::analysis {

/// About the operations of one evaluation, with the solve for its constraints.
double evaluation_cost(const model::Model& model);

/// How many evaluations of an explicit method take as long as one of an implicit method, with its solves.
double implicit_overhead(const Problem& problem);

/// Whether a search's trials must be rationed, and share one pass of the reference.
bool is_costly(const model::Model& model);

/// Whether a reference's last digits, and comparing it with its check at every row, cost too much.
bool has_many_scalars(const model::Model& model);

} // namespace stepwell::analysis
