#include "report/text/phrases.hpp"

#include "draw/run_plots.hpp"

namespace stepwell::report {
namespace {

std::string brief_list(std::vector<std::string> items) {
    constexpr std::size_t most = 12;
    if (items.size() > most) {
        items[most] = fmt::format("and {} more", count(items.size() - most));
        items.resize(most + 1);
    }
    return fmt::to_string(fmt::join(items, ", "));
}

std::string contents_of(const api::Job& job) {
    const model::Model& model = *job.model;
    const std::vector<double> values = model::parameter_values(model, job.overrides);
    std::vector<std::string> parameters;
    for (const model::Parameter& parameter : model.parameters)
        for (std::size_t i = parameter.first; i < parameter.first + parameter.width; ++i)
            parameters.push_back(model.parameter_scalars[i].name + " = " +
                                 quantity(parameter.unit.shown(values[i]), parameter.unit.text));
    std::vector<std::string> columns;
    for (const model::Group& group : model.groups)
        for (std::size_t i = 0; i < group.components; ++i)
            columns.push_back(model::component_name(group.name + group.domain.ranges(), group.components, i) +
                              (group.unit.text.empty() ? "" : " (" + group.unit.text + ")"));
    std::vector<std::string> events(model.events.size() + model.contacts.size());
    for (std::size_t source = 0; source < events.size(); ++source)
        events[source] = model.reaction(source).name;

    std::vector<std::string> tables(model.graph.table_count());
    for (std::size_t i = 0; i < tables.size(); ++i) {
        const model::LookupTable& data = model.graph.table(i);
        tables[i] =
            fmt::format("{} ({}{})", data.name, counted(data.rows, "row"),
                        data.missing > 0 ? ", " + counted(data.missing, "missing sample") + " skipped" : "");
    }

    TextTable table(std::vector<Heading>(2));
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

std::string order_text(double observed) {
    return fmt::format("{} (observed {:.2f})", model::whole_order(observed), observed);
}

TextTable findings_of(const analysis::MethodCheck& check) {
    const model::OwnMethod& method = *check.method;
    const model::MethodDefinition& definition = method.definition();
    std::string order = definition.update ? order_text(check.traits.order) : std::to_string(method.order);
    if (model::whole_order(check.traits.order_with_velocity) != model::whole_order(check.traits.order))
        order +=
            fmt::format("; {} if a force reads the velocity", order_text(check.traits.order_with_velocity));
    std::string evaluations = fmt::format("{} a step", method.evaluations_with_velocity);
    if (method.evaluations != method.evaluations_with_velocity)
        evaluations +=
            fmt::format("; a run needs only {} if no force reads the velocity", method.evaluations);

    TextTable table(std::vector<Heading>(2));
    table.add_row({"order", order});
    if (definition.claimed_order)
        table.add_row({"claimed order", std::to_string(*definition.claimed_order)});
    if (!definition.update)
        table.add_row({"first failing condition",
                       fmt::format("of order {}: {}", method.order + 1, definition.failed_condition)});
    if (method.error_controlled())
        table.add_row({"error control", fmt::format("by a step of order {}", method.embedded_order)});
    table.add_row({"symplectic", check.traits.symplectic ? "yes" : "no"});
    table.add_row({"reversible", check.traits.reversible ? "yes" : "no"});
    table.add_row({"evaluations", evaluations});
    return table;
}

} // namespace

std::string text(std::span<const analysis::MethodCheck> methods) {
    std::string all;
    for (const analysis::MethodCheck& check : methods)
        all += fmt::format("method {}{}{}\n{}", check.method->name, check.method->about.empty() ? "" : ": ",
                           check.method->about, findings_of(check).text(2));
    return all;
}

std::string text(const api::CheckResult& result) {
    return fmt::format("{}: ok{}\n{}{}", heading(result.job),
                       result.warnings.empty() ? "" : ", with " + counted(result.warnings.size(), "warning"),
                       contents_of(result.job), text(result.methods));
}

} // namespace stepwell::report
