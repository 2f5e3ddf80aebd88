// The result of `advise`: as a page, as JSON and as a plot.
#pragma once

#include "analysis/advise/advise.hpp"
#include "analysis/compare/compare.hpp"
#include "cli/findings.hpp"
#include "draw/figure.hpp"

#include <optional>

namespace stepwell::cli {

struct AdviceReport {
    const Job& job;
    analysis::Question question;
    analysis::Advice advice;
    /// Given several steps: a few methods at each of them, in the steps' order.
    std::optional<analysis::Comparison> behaviour;
    /// The scenario and the options that change the problem, as a shell would take them.
    std::string shell_words;
};

void write_advice(Page& page, const AdviceReport& found);
report::Json advice_json(const AdviceReport& found);
draw::Figure work_precision_figure(const AdviceReport& found);

/// The C++ that uses the library with this choice.
std::string cpp_line(const engine::Settings& choice, const model::Model& model);

} // namespace stepwell::cli
