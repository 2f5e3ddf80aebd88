// The result of `compare`, as tables and as JSON.
#pragma once

#include "analysis/compare/compare.hpp"
#include "cli/findings.hpp"

#include <span>
#include <vector>

namespace stepwell::cli {

/// Without --vary there is just one.
struct ComparedMember {
    analysis::Comparison comparison;
    std::vector<analysis::Error> change; ///< of the true motion from the first member's; empty for that one
};

void write_comparison(Page& page, const Job& job, std::span<ComparedMember> members);
report::Json comparison_json(const Job& job, std::span<ComparedMember> members);

} // namespace stepwell::cli
