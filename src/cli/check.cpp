// stepwell check: whether a scenario is sound, without running it.
#include "analysis/reference/reference.hpp"
#include "cli/console.hpp"
#include "cli/job.hpp"
#include "cli/run_recorders.hpp"
#include "draw/run_plots.hpp"
#include "model/model.hpp"
#include "report/format.hpp"
#include "report/run_report.hpp"
#include "report/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace stepwell::cli {
namespace {

/// What the loader can't see: methods that don't apply, and an `exact` that isn't a solution.
std::vector<std::string> run_problems(const Job& job) {
    std::vector<std::string> problems;
    for (const MethodInfo* method : job.methods) {
        engine::Settings settings = job.settings_for(method, job.settings.step);
        if (job.steps.empty()) // it may come from the command line
            settings.step = std::max(1.0, std::abs(settings.duration));
        if (const auto refusal = engine::refusal(*job.compiled, settings, job.overrides))
            problems.push_back(*refusal);
    }
    if (job.model->has_exact() && !job.model->depends_on_step())
        std::ranges::copy(analysis::Reference(problem_for(job), job.settings).notes(),
                          std::back_inserter(problems));
    return problems;
}

void refuse_bad_start(const Job& job) {
    engine::Settings no_steps = job.settings_for(find_method("euler"), 1);
    no_steps.duration = 0;
    if (const auto refusal = engine::refusal(*job.compiled, no_steps, job.overrides))
        throw model::InputError(fmt::format("{}: {}", job.origin, *refusal));
}

std::string brief_list(std::vector<std::string> items) {
    constexpr std::size_t most = 12;
    if (items.size() > most) {
        items[most] = fmt::format("and {} more", report::count(items.size() - most));
        items.resize(most + 1);
    }
    return fmt::to_string(fmt::join(items, ", "));
}

std::string contents_of(const Job& job) {
    const model::Model& model = *job.model;
    const std::vector<double> values = model::parameter_values(model, job.overrides);
    std::vector<std::string> parameters;
    for (const model::Parameter& parameter : model.parameters)
        for (std::size_t i = parameter.first; i < parameter.first + parameter.width; ++i)
            parameters.push_back(model.parameter_scalars[i].name + " = " +
                                 report::quantity(parameter.unit.shown(values[i]), parameter.unit.text));
    std::vector<std::string> columns;
    columns.reserve(model.columns.size());
    for (const model::Column& column : model.columns)
        columns.push_back(column.name + (column.unit.text.empty() ? "" : " (" + column.unit.text + ")"));
    std::vector<std::string> events(model.events.size() + model.contacts.size());
    for (std::size_t source = 0; source < events.size(); ++source)
        events[source] = report::source_name(model, source);

    std::vector<std::string> tables(model.graph.table_count());
    for (std::size_t i = 0; i < tables.size(); ++i) {
        const model::LookupTable& data = model.graph.table(i);
        tables[i] = fmt::format(
            "{} ({}{})", data.name, report::counted(data.rows, "row"),
            data.missing > 0 ? ", " + report::counted(data.missing, "missing sample") + " skipped" : "");
    }

    report::Table table(std::vector<report::Heading>(2));
    const auto add = [&table](const char* label, const std::vector<std::string>& items) {
        if (!items.empty())
            table.add_row({label, brief_list(items)});
    };
    add("parameters", parameters);
    add("columns", columns);
    add("tables", tables);
    add("events", events);
    add("plots", draw::plot_names(model, true));
    return table.text(2);
}

report::Json tables_json(const model::Model& model) {
    report::Json::Object tables;
    for (std::size_t i = 0; i < model.graph.table_count(); ++i) {
        const model::LookupTable& data = model.graph.table(i);
        tables.emplace_back(data.name, report::Json::Object{{"rows", data.rows}, {"missing", data.missing}});
    }
    return tables;
}

int check_scenario(const Arguments& arguments) {
    const Job job = load_job(arguments, Takes::all);
    refuse_bad_start(job);
    std::vector<std::string> warnings = run_problems(job);
    std::ranges::for_each(warnings, warn);
    warnings.insert(warnings.begin(), job.model->warnings.begin(), job.model->warnings.end());

    if (job.json)
        print_json(report::Json::Object{{"status", "ok"},
                                        {"title", job.model->title},
                                        {"warnings", report::Json::Array(warnings.begin(), warnings.end())},
                                        {"tables", tables_json(*job.model)},
                                        {"units", report::units_json(*job.model)}});
    else
        print(fmt::format("{}: ok{}\n{}", heading(job),
                          warnings.empty() ? "" : ", with " + report::counted(warnings.size(), "warning"),
                          contents_of(job)));
    return exit_done;
}

} // namespace

Command check_command() {
    return {.name = "check",
            .summary = "validate a scenario and list what it holds",
            .operands = {scenario_operand()},
            .options = shared_options({"set", "json"}),
            .examples = {{"stepwell check projectile", "its parameters, columns, events and plots"}},
            .action = check_scenario};
}

} // namespace stepwell::cli
