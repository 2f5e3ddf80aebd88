// From finished searches to a ranked list with a reason for each place.
#pragma once

#include "analysis/advise/advise.hpp"
#include "analysis/advise/search.hpp"

namespace stepwell::analysis {

/// `allowance` is the most evaluations that the search was let spend on a run.
Choice choice_from(const Search& search, const Question& question, const model::Model& model,
                   double allowance);

/// Sorts the choices, picks the best, and words the reasons of those that meet the budget; or says why none
/// does.
void rank(Advice& advice, const Question& question, const model::Model& model);

} // namespace stepwell::analysis
