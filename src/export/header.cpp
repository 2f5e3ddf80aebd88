#include "export/header.hpp"

#include "export/mechanism.hpp"
#include "export/row.hpp"
#include "export/stepping.hpp"
#include "export/switches.hpp"
#include "export/text.hpp"
#include "model/load/load.hpp"
#include "model/method/own_method.hpp"
#include "model/wording.hpp"

#include <stepwell/control/sparse/pattern.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace stepwell::exporter {
namespace {

/// Gives its rods, if it is a mechanism.
std::optional<Linkage> check_exportable(const model::Model& model, const engine::Settings& settings) {
    if (const auto state = std::ranges::find_if(model.states, &model::State::algebraic);
        state != model.states.end())
        throw model::InputError(state->name + " can't be exported: in C++ there are no algebraic states");
    auto linkage = model.on_manifold() ? std::optional(checked_mechanism(model, settings)) : std::nullopt;
    if (model.integrated.empty())
        throw model::InputError("every state is held, so there is nothing for the library to integrate");
    if (!model.contacts.empty() && !settings.method->accepts_velocity) {
        throw model::InputError(model::worded(
            "in C++, contacts need a method that accepts forces that read the velocity, which {} doesn't: "
            "choose one with <method>, such as verlet, rk4 or dopri5",
            settings.method->name));
    }
    return linkage;
}

/// The unit, and the value as the file has it if that was in another.
std::string parameter_comment(const model::Parameter& parameter, bool overridden) {
    std::string comment = model::si_unit(parameter.unit.dimension).text;
    if (!parameter.unit.is_si() && !overridden) {
        comment += fmt::format("{} ({})", comment.empty() && parameter.unit.text == "deg" ? "rad" : "",
                               parameter.value.text);
    }
    return comment.empty() ? "" : " // " + comment_text(comment);
}

std::string parameters_struct(Printer& printer, std::span<const model::Override> overrides) {
    const model::Model& model = printer.model();
    const std::vector<double> values = model::parameter_values(model, overrides);
    std::vector<const model::Parameter*> ordered;
    ordered.reserve(model.parameters.size());
    for (const model::Parameter& parameter : model.parameters)
        ordered.push_back(&parameter);
    std::ranges::sort(ordered, {}, &model::Parameter::first);
    std::string members;
    for (const model::Parameter* parameter : ordered) {
        const bool fixed = std::ranges::any_of(
            std::span(model.parameter_scalars).subspan(parameter->first, parameter->width),
            &model::ParameterScalar::fixed);
        const bool overridden = fixed || std::ranges::any_of(overrides, [&](const model::Override& entry) {
                                    return entry.parameter >= parameter->first &&
                                           entry.parameter < parameter->first + parameter->width;
                                });
        const std::string value =
            overridden ? printer.numbers(std::span{values}.subspan(parameter->first, parameter->width))
                       : printer.code(parameter->value, {.in_parameters = true}).text;
        members += fmt::format("    {}{} {} = {};{}\n", fixed ? "static constexpr " : "",
                               printer.type({parameter->width}), printer.names().member(parameter->name),
                               value, parameter_comment(*parameter, overridden));
    }
    const bool derived = std::ranges::any_of(model.parameters, &model::Parameter::derived);
    return fmt::format("{}{}struct Parameters {{\n{}}};\n\n",
                       printer.prototypes().empty() ? ""
                                                    : "struct Parameters;\n" + printer.prototypes() + "\n",
                       derived ? "/// Set members as you make one, as in Parameters{.a = 1}, and those "
                                 "defined from them follow.\n"
                               : "",
                       members);
}

std::string table_constants(Printer& printer) {
    constexpr std::array outside{"error", "hold", "zero"};
    std::string text;
    for (std::size_t index = 0; index < printer.model().graph.table_count(); ++index) {
        printer.helpers().tables = true;
        const model::LookupTable& table = printer.model().graph.table(index);
        text += fmt::format(
            "inline constexpr math::LookupTable<{}> {}{{\n    {},\n    {},\n    math::Outside::{}}};\n\n",
            table.x.size(), printer.names().free(table.name), number_list(table.x), number_list(table.y),
            outside.at(static_cast<std::size_t>(table.outside)));
    }
    return text;
}

Equations define_equations(Printer& printer) {
    const model::Model& model = printer.model();
    for (std::size_t index = 0; index < model.definitions.size(); ++index)
        if (!reads_multiplier(model, model.definitions[index]))
            printer.definition(index);
    Equations equations(model.states.size());
    for (std::size_t i = 0; i < equations.size(); ++i) {
        const model::State& state = model.states[i];
        if (!state.equation)
            continue;
        const bool second = state.kind == model::State::Kind::second_order;
        const model::Dimension per = power(model.time_unit.dimension, {second ? -2 : -1, 1});
        const char* role = second ? "acceleration" : "rate";
        equations[i] = printer.define(
            printer.names().derived(state.name, state.inertia ? "torque" : role), *state.equation,
            state.inertia ? "" : model::si_unit(state.unit.dimension * per).text, state.domain);
    }
    return equations;
}

std::string time_constants(const model::Model& model, const engine::Settings& settings) {
    const auto constant = [&](std::string_view name, double value) {
        return fmt::format("inline constexpr double {} = {};{}\n", name, number_literal(value, false),
                           model.has_units ? " // s" : "");
    };
    return constant("start_time", settings.start) + constant("duration", settings.duration) +
           (settings.error_controlled() ? "" : constant("time_step", settings.step)) + "\n";
}

std::string usage(const model::Model& model, bool stateless, const std::string& scope) {
    if (!stateless) {
        return fmt::format(
            "//     {}::Simulation run;\n//     while (run.tick()) {{ use(run.time(), run.state()); }}\n",
            scope);
    }
    const bool has_rods = !model.constraints.empty();
    return fmt::format("//     const {0}::Parameters p;\n//     {0}::State s = {0}::start(p);\n{1}"
                       "//     {0}::tick(p, s, {2}{{t, dt}});\n",
                       scope, has_rods ? "//     stepwell::Rods rods = " + scope + "::make_rods(p);\n" : "",
                       has_rods ? "rods, " : "");
}

std::string includes(const model::Model& model, const engine::Settings& settings) {
    const bool stateless = is_stateless(model, settings);
    const bool implicit = settings.method->implicit;
    const bool large = model.integrated.size() > detail::always_dense;
    const bool particles = model.on_manifold() && model.positions > 0;
    const bool tables = model.graph.table_count() > 0;
    const bool loops = model.graph.has_loops();
    std::string text;
    const auto add = [&](bool needed, std::string_view header, std::string_view comment = "") {
        text += needed ? fmt::format("#include <{}>{}\n", header, comment) : "";
    };
    add(model::update_of(*settings.method) != nullptr, "stepwell/control/update_stepper.hpp");
    add(!model.contacts.empty(), "stepwell/contact.hpp");
    add(model.contacts.empty(), stateless ? "stepwell/step.hpp" : "stepwell/integrate.hpp");
    add(model.contacts.empty() &&
            std::ranges::any_of(model.events,
                                [](const model::Event& event) { return !event.domain.axes.empty(); }),
        "stepwell/several.hpp");
    add(model.rotors > 0, "stepwell/rigid.hpp");
    add(particles, "stepwell/rods.hpp");
    add(implicit, large ? "stepwell/sparse.hpp" : "stepwell/implicit.hpp", " // needs Eigen");
    text += "\n";
    add(tables || particles, "algorithm");
    add(true, "array");
    add(true, "cmath");
    add(tables, "limits");
    add(!stateless, "memory");
    add(loops, "string");
    add(true, "tuple");
    add(!stateless, "type_traits");
    add(true, "utility");
    add(loops || particles, "vector");
    return text;
}

std::string opening(const model::Model& model, const engine::Settings& settings, const std::string& scope) {
    const bool stateless = is_stateless(model, settings);
    std::string text = fmt::format("// {}\n", comment_text(model.title));
    if (!model.about.empty())
        text += fmt::format("// {}\n", comment_text(model.about));
    text += fmt::format("//\n// Exported by stepwell {}, for {}.{}\n//\n", STEPWELL_VERSION,
                        settings.method->name, model.has_units ? " Every number is in SI units." : "");
    return text + usage(model, stateless, scope) + "#pragma once\n\n" + includes(model, settings) + "\n";
}

} // namespace

Header write_header(const model::Model& whole, const engine::Settings& settings,
                    std::span<const model::Override> overrides) {
    const std::optional<Linkage> linkage = check_exportable(whole, settings);
    const auto has_for = [&](const model::Family& family) {
        return whole.reaction(family.first).name != family.name;
    };
    const auto as_loops =
        std::ranges::any_of(whole.families(), has_for) ? model::load_as_loops(whole, overrides) : nullptr;
    const model::Model& model = as_loops ? *as_loops : whole;
    const bool single = settings.precision == engine::Precision::float32;
    Header header{.scope = "scenario::" + namespace_for(model.name)};
    Printer printer{model, single};

    // Each of these may use functions, helpers and flags that come before it in the text.
    const std::string tables = table_constants(printer);
    const std::string parameters = parameters_struct(printer, overrides);
    const Equations equations = define_equations(printer);
    const std::string row = row_function(printer);
    const Handlers handlers = write_handlers(printer, feature_handlers(printer, settings.error_controlled()),
                                             whole.elements_in_contacts() > model::Contact::most_paired);
    const Layout layout{printer};
    const std::string stepping = linkage ? write_mechanism(printer, settings, equations, *linkage)
                                         : write_stepping(printer, settings, layout, equations, handlers);

    header.text = wrapped(indented(fmt::format(
        "{0}namespace {1} {{\n\nusing Real = {2};\n\n{3}}} // namespace {1}\n",
        opening(model, settings, header.scope), header.scope, single ? "float" : "double",
        time_constants(model, settings) + printer.helpers().definitions() + tables + parameters +
            layout.state_struct() + printer.functions() + layout.start_function() + row + stepping)));
    return header;
}

} // namespace stepwell::exporter
