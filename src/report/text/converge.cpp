#include "report/text/phrases.hpp"

#include "analysis/compare/worst_groups.hpp"
#include "analysis/converge/order_fit.hpp"
#include "model/method/own_method.hpp"

namespace stepwell::report {
namespace {

using analysis::Level;
using analysis::MethodConvergence;

std::vector<std::size_t> level_columns(const MethodConvergence& method, const analysis::Truth& truth,
                                       const model::Model& model) {
    std::vector<std::size_t> columns;
    for (std::size_t g = 0; g < model.groups.size(); ++g)
        if (analysis::is_integrated(model.groups[g]))
            columns.push_back(g);
    std::vector<std::vector<double>> errors;
    for (const Level& level : method.levels)
        if (level.fitted)
            errors = {level.errors};
    return analysis::worst_groups(model, truth, std::move(columns), errors, 4);
}

/// A group's error, or with no reference its final value.
std::string level_cell(const Level& level, std::size_t g, const analysis::Truth& truth,
                       const model::Model& model) {
    const model::Group& group = model.groups[g];
    if (truth.kind != analysis::ReferenceKind::none)
        return error_text(level.errors[g], analysis::length(truth.own_error, group), group.unit);
    const double value = group.width == 1 ? level.row[group.first] : analysis::length(level.row, group);
    return quantity(group.unit.shown(value), group.unit.text);
}

TextTable levels_table(const MethodConvergence& method, const analysis::Truth& truth,
                       const model::Model& model) {
    constexpr Align right = Align::right;
    const bool has_truth = truth.kind != analysis::ReferenceKind::none;
    const std::vector<std::size_t> columns = level_columns(method, truth, model);
    std::vector<Heading> headings{{"step", right}, {"steps", right}};
    for (const std::size_t g : columns)
        headings.push_back({(has_truth ? "error " : "final ") + model.groups[g].name, right});
    if (has_truth)
        headings.insert(headings.end(), {{"whole state", right}, {"order", right}, {""}});
    TextTable table(std::move(headings));
    for (std::size_t k = 0; k < method.levels.size(); ++k) {
        const Level& level = method.levels[k];
        std::vector<std::string> cells{pace_text(level.settings, model), count(level.steps)};
        if (level.row.empty()) {
            cells.push_back("failed: " + level.message);
            table.add_remark(std::move(cells));
            continue;
        }
        for (const std::size_t g : columns)
            cells.push_back(level_cell(level, g, truth, model));
        if (has_truth) {
            const double order =
                k > 0 ? analysis::local_order(method.levels[k - 1], level) : analysis::unknown;
            cells.push_back(level.norm <= level.floor ? "rounding" : number(level.norm, 3));
            cells.push_back(std::isnan(order) ? "" : fmt::format("{:.2f}", order));
            cells.emplace_back(level.fitted ? "fitted" : "");
        }
        table.add_row(std::move(cells));
    }
    return table;
}

} // namespace

Page page_of(const api::ConvergeResult& result) {
    const model::Model& model = *result.job.model;
    Page page;
    page.say(heading(result.job));
    page.say(fmt::format("{} {} at {}.", reference_text(result.truth, model),
                         result.truth.kind == analysis::ReferenceKind::none ? "Values" : "Errors",
                         analysis::moment(model, result.final_time)));
    for (const MethodConvergence& method : result.methods) {
        const std::string observed =
            method.observed_order ? fmt::format(", observed {:.2f}", *method.observed_order) : "";
        page.say(fmt::format("{}: claimed order {}{}: {}", method.method->name,
                             model::claimed_order(*method.method), observed, method.explanation));
        page.table(levels_table(method, result.truth, model));
    }
    return page;
}

} // namespace stepwell::report
