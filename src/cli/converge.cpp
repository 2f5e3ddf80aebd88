// stepwell converge: halves the step, and sets the observed order beside the claimed one.
#include "analysis/converge/converge.hpp"
#include "analysis/compare/worst_groups.hpp"

#include "analysis/converge/order_fit.hpp"
#include "analysis/words.hpp"
#include "cli/findings.hpp"
#include "cli/outputs.hpp"
#include "cli/run_recorders.hpp"
#include "draw/palette.hpp"
#include "report/format.hpp"
#include "report/run_report.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::cli {
namespace {

using analysis::Level;
using analysis::MethodConvergence;

std::vector<engine::Settings> first_levels(const Arguments& arguments, const Job& job) {
    if (job.settings.duration == 0)
        throw model::InputError("converge needs a duration other than 0");
    if (job.steps.size() > 1 && arguments.has("step"))
        throw model::InputError("converge takes one step, the largest, and halves it; see --levels");
    std::vector<const MethodInfo*> methods = job.methods;
    if (methods.empty())
        methods.push_back(job.model->depends_on_step() ? find_method("rk4") : &settled_method(job));
    const double step =
        job.steps.empty() ? std::abs(job.settings.duration) / 32 : std::ranges::max(job.steps);
    std::vector<engine::Settings> levels;
    for (const MethodInfo* method : methods) {
        engine::Settings& level = levels.emplace_back(job.settings_for(method, step));
        level.rtol = arguments.has("rtol") ? level.rtol : 1e-3;
    }
    if (const auto refusal = engine::refusal(
            *job.compiled, analysis::fixed_settings(job.settings, find_method("euler"), step), job.overrides))
        throw model::InputError(*refusal);
    return levels;
}

std::optional<std::size_t> wanted_levels(const Arguments& arguments) {
    const auto text = arguments.value("levels");
    const std::uint64_t levels = text ? parse_count(*text, "--levels") : 0;
    if (text && (levels < 3 || levels > 30))
        throw model::InputError("--levels must be from 3 to 30");
    return text ? std::optional(levels) : std::nullopt;
}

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
    return report::quantity(group.unit.shown(value), group.unit.text);
}

report::Table levels_table(const MethodConvergence& method, const analysis::Truth& truth,
                           const model::Model& model) {
    constexpr report::Align right = report::Align::right;
    const bool has_truth = truth.kind != analysis::ReferenceKind::none;
    const std::vector<std::size_t> columns = level_columns(method, truth, model);
    std::vector<report::Heading> headings{{"step", right}, {"steps", right}};
    for (const std::size_t g : columns)
        headings.push_back({(has_truth ? "error " : "final ") + model.groups[g].name, right});
    if (has_truth)
        headings.insert(headings.end(), {{"whole state", right}, {"order", right}, {""}});
    report::Table table(std::move(headings));
    for (std::size_t k = 0; k < method.levels.size(); ++k) {
        const Level& level = method.levels[k];
        std::vector<std::string> cells{pace_text(level.settings, model), report::count(level.steps)};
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
            cells.push_back(level.norm <= level.floor ? "rounding" : report::number(level.norm, 3));
            cells.push_back(std::isnan(order) ? "" : fmt::format("{:.2f}", order));
            cells.emplace_back(level.fitted ? "fitted" : "");
        }
        table.add_row(std::move(cells));
    }
    return table;
}

std::string convergence_text(const analysis::Convergence& result, const Job& job) {
    const model::Model& model = *job.model;
    Page page;
    page.say(heading(job));
    page.say(fmt::format("{} {} at {}.", reference_text(result.truth, model),
                         result.truth.kind == analysis::ReferenceKind::none ? "Values" : "Errors",
                         analysis::moment(model, result.final_time)));
    for (const MethodConvergence& method : result.methods) {
        const std::string observed =
            method.observed_order ? fmt::format(", observed {:.2f}", *method.observed_order) : "";
        page.say(fmt::format("{}: claimed order {}{}: {}", method.method->name, method.method->order,
                             observed, method.explanation));
        page.table(levels_table(method, result.truth, model));
    }
    return page.text();
}

report::Json convergence_json(const analysis::Convergence& result, const model::Model& model) {
    using report::Json;
    Json::Array methods;
    for (const MethodConvergence& method : result.methods) {
        Json::Array levels;
        for (const Level& level : method.levels)
            levels.emplace_back(
                Json::Object{{"step", level.step},
                             {"rtol", level.settings.error_controlled() ? Json(level.settings.rtol) : Json()},
                             {"status", report::status_name(level.status)},
                             {"steps", level.steps},
                             {"evaluations", level.evaluations},
                             {"error", by_group(model, [&](std::size_t g) { return level.errors[g]; })},
                             {"norm", level.norm},
                             {"fitted", level.fitted}});
        methods.emplace_back(Json::Object{{"method", method.method->name},
                                          {"order", method.method->order},
                                          {"observed_order", method.observed_order},
                                          {"finding", analysis::name_of(method.finding)},
                                          {"message", method.explanation},
                                          {"levels", std::move(levels)}});
    }
    return reference_json(result.truth, model)
        .set("t", report::time_json(model, result.final_time))
        .set("methods", std::move(methods))
        .set("units", report::units_json(model));
}

draw::Figure convergence_figure(const analysis::Convergence& result, const model::Model& model) {
    draw::Figure figure{.name = "convergence",
                        .title = model.title + ": convergence",
                        .x = {.name = "step", .unit = model.time_unit.text, .log = true},
                        .y = {.name = "relative error of the whole state", .log = true}};
    for (const MethodConvergence& method : result.methods) {
        draw::Series series{.name = std::string(method.method->name),
                            .style = draw::method_style(method.method->name),
                            .shape = draw::Shape::line_and_points};
        if (method.observed_order)
            series.name += fmt::format(" (order {:.2f})", *method.observed_order);
        for (const Level& level : method.levels)
            series.points.push_back({level.step, level.norm});
        if (!series.points.empty())
            figure.series.push_back(std::move(series));
    }
    return figure;
}

int converge_scenario(const Arguments& arguments) {
    const Job job = load_job(arguments, Takes::all);
    const Outputs outputs = checked_outputs(arguments, job);
    const std::vector<engine::Settings> first = first_levels(arguments, job);
    const std::optional<std::size_t> levels = wanted_levels(arguments);
    const analysis::Convergence result = [&] {
        Progress progress("halving the step");
        return analysis::converge(problem_for(job), first, levels, pulse_of(progress));
    }();
    if (outputs.plot)
        outputs.write_plot(convergence_figure(result, *job.model));
    job.json ? print(convergence_json(result, *job.model))
             : print(convergence_text(result, job) + outputs.written());
    std::ranges::for_each(result.truth.notes, warn);
    std::ranges::for_each(result.notes, note);
    return exit_done;
}

} // namespace

Command converge_command() {
    return {
        .name = "converge",
        .summary = "halve the step again and again, and find the order at which the error falls",
        .operands = {scenario_operand()},
        .options =
            shared_options({"settings", "json"},
                           {{"levels", "N", "how many steps to try (default: until the order is clear)"},
                            {"plot", "FILE", "draw error against step, as .png or .svg"}}),
        .examples = {{"stepwell converge spring --plot order.png",
                      "the file's methods, from the file's step"},
                     {"stepwell converge orbit --method verlet,dopri5 --step 60",
                      "an error-controlled method tightens its tolerance instead"}},
        .action = converge_scenario,
    };
}

} // namespace stepwell::cli
