// The one namespace, and the parameters, definitions and functions in it, which may come in any order.
#include "model/expression/parser.hpp"
#include "model/load/loader.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::model {
namespace {

constexpr std::size_t argument_limit = 100;

void expect_usable_name(const std::string& name, std::size_t offset) {
    if (!is_name(name)) {
        throw Mistake(offset,
                      fmt::format("{} can't be a name: use letters, digits and _, and start with a letter",
                                  in_quotes(name)));
    }
    for (const std::string_view reserved : {"t", "step", "member", "status", "and", "or", "not"}) {
        if (name == reserved) {
            throw Mistake(offset, fmt::format("the name '{}' is reserved: choose another{}", name,
                                              name == "step" ? " (the time step belongs in [run])" : ""));
        }
    }
}

bool has_dimension(const Syntax& syntax) {
    const bool quantity = syntax.kind == Syntax::Kind::number && !syntax.text.empty();
    return quantity ? !parse_unit(syntax.text).dimension.none()
                    : std::ranges::any_of(syntax.children, has_dimension);
}

bool names_a_dimension(const Item* unit) {
    try {
        return unit != nullptr && !parse_unit(text_of(*unit)).dimension.none();
    } catch (const InputError&) {
        return !trim(unit->text).empty(); // the mistake is reported with its state
    }
}

/// Whether the node stands for one of the file's names, if there is one with its text.
bool refers(const Syntax& node) {
    return (node.kind == Syntax::Kind::name || node.kind == Syntax::Kind::velocity ||
            node.kind == Syntax::Kind::call || node.kind == Syntax::Kind::element) &&
           node.symbol.kind != Symbol::Kind::argument && node.symbol.kind != Symbol::Kind::index;
}

/// With h = 3 among the parameters, "2 h" is still two hours.
void warn_of_unit_named_like_a_number(Loader& loader, const Parameter& parameter) {
    const Syntax& syntax = parameter.value.syntax;
    const auto namesake = loader.lowering.names.find(syntax.text);
    if (syntax.kind == Syntax::Kind::number && namesake != loader.lowering.names.end() &&
        namesake->second.symbol.kind == Symbol::Kind::parameter && namesake->second.value.bare) {
        loader.lowering.warn(syntax.begin,
                             fmt::format("here {0} is the unit, not your parameter: to multiply by your {0}, "
                                         "write *; for the unit, give your {0} a unit or another name",
                                         syntax.text));
    }
}

} // namespace

Name& Loader::declare(const std::string& name, std::size_t offset, Symbol symbol) {
    expect_usable_name(name, offset);
    const auto [entry, added] = lowering.names.try_emplace(name, Name{symbol, offset});
    if (!added) {
        const Name& other = entry->second;
        const bool later = offset > other.offset;
        throw Mistake(std::max(offset, other.offset),
                      fmt::format("{} is defined twice (it is {} on line {}): rename one", in_quotes(name),
                                  kind_of(later ? other.symbol : symbol),
                                  model.source.place_of(std::min(offset, other.offset)).line));
    }
    return entry->second;
}

Name& Loader::declare_function(const Item& entry, Formula& formula) {
    std::vector<std::string> words;
    try {
        words = parse_signature(entry.key);
    } catch (const Mistake& mistake) {
        throw Mistake(entry.key_offset,
                      fmt::format(R"*(a function is written "name(a, b)" = "...": {})*", mistake.what()));
    }
    formula.name = words.front();
    Name& name = declare(formula.name, entry.key_offset, {Symbol::Kind::function});
    name.arguments.assign(words.begin() + 1, words.end());
    std::ranges::sort(words.begin() + 1, words.end());
    if (name.arguments.size() > argument_limit ||
        std::adjacent_find(words.begin() + 1, words.end()) != words.end()) {
        throw Mistake(
            entry.key_offset,
            fmt::format("a function takes up to {} arguments, each with its own name", argument_limit));
    }
    name.body = parse(entry);
    name.text = text_between(name.body.begin, name.body.end);
    for_each_node(name.body, [&](Syntax& node) {
        if (const auto found = std::ranges::find(name.arguments, node.text);
            refers(node) && found != name.arguments.end()) {
            node.symbol = {Symbol::Kind::argument, static_cast<std::size_t>(found - name.arguments.begin())};
        }
    });
    return name;
}

void Loader::declare_formulas(std::string_view section, Symbol::Kind kind) {
    std::size_t index = 0;
    for (const Item& entry : file.entries(section)) {
        Formula formula{entry.key, &entry, section == "outputs"};
        Name* name = nullptr;
        if (section == "define" && entry.key.find('(') != std::string::npos) {
            name = &declare_function(entry, formula);
        } else {
            const std::optional<Fields> details = file.details(section, entry);
            name = &declare(entry.key, entry.key_offset, {kind, index++});
            name->body = parse(details ? (*details)["value"] : entry);
            formula.ranges = parse_for(details && formula.output ? details->find("for") : nullptr);
            for (const Syntax& range : formula.ranges)
                mark_index(name->body, range.text);
        }
        formulas_.emplace(name, std::move(formula));
        formula_order_.push_back(name);
    }
}

void Loader::declare_sections(std::string_view section, Symbol::Kind kind) {
    std::size_t index = 0;
    for (const Fields& fields : file.sections(section)) {
        const Symbol symbol{kind, index++};
        if (kind == Symbol::Kind::state) {
            declare(fields.item().key, fields.item().key_offset, symbol).reads =
                fields.flag("held") ? reads::held : reads::states;
        } else if (kind == Symbol::Kind::table) {
            declare(fields.item().key, fields.item().key_offset, symbol);
        } else if (const Item* name = fields.find("name")) {
            declare(typed_name(text_of(*name)), name->offset, symbol).reads = reads::touching;
        }
    }
}

bool Loader::finds_units() const {
    const auto dimensioned = [&](const Item* item) { return item != nullptr && has_dimension(parse(*item)); };
    return std::ranges::any_of(formula_order_,
                               [](const Name* name) {
                                   return name->symbol.kind == Symbol::Kind::parameter &&
                                          has_dimension(name->body);
                               }) ||
           std::ranges::any_of(file.sections("state"), [&](const Fields& state) {
               return dimensioned(state.find("start")) || dimensioned(state.find("velocity")) ||
                      names_a_dimension(state.find("unit"));
           });
}

void Loader::declare_names() {
    declare_formulas("parameters", Symbol::Kind::parameter);
    model.parameters.resize(formula_order_.size());
    declare_formulas("define", Symbol::Kind::definition);
    declare_formulas("outputs", Symbol::Kind::definition);
    declare_sections("state", Symbol::Kind::state);
    declare_sections("table", Symbol::Kind::table);
    declare_sections("event", Symbol::Kind::event);
    declare_sections("contact", Symbol::Kind::contact);
    declare_multipliers(*this);

    model.has_units = declare_data(*this) || finds_units();
    model.time_unit = model.has_units ? parse_unit("s") : Unit{};
    lowering.set_has_units(model.has_units);
    for (Name* name : formula_order_)
        find_needs(*name);
    for (Name* name : formula_order_)
        trace(*name);
}

void Loader::find_needs(Name& name) {
    std::vector<Name*>& needs = formulas_.at(&name).needs;
    const auto note = [&](const Syntax& node) {
        if (!refers(node))
            return;
        if (const auto found = lowering.names.find(node.text); found != lowering.names.end())
            needs.push_back(&found->second);
        else if (node.text == "t")
            name.reads |= reads::time;
        else if (!is_pi(node.text) && !is_builtin_function(node.text))
            lowering.refuse_unknown(node);
    };
    for_each_node(std::as_const(name.body), note);
    for (const Syntax& range : formulas_.at(&name).ranges)
        for_each_node(range, note);
}

void Loader::refuse_circle(const std::vector<std::pair<Name*, std::size_t>>& path, const Name& again) {
    const auto first = std::ranges::find_if(path, [&](const auto& step) { return step.first == &again; });
    std::string circle;
    for (auto step = first; step != path.end() && step - first < 10; ++step)
        circle += formulas_.at(step->first).name + (step - first == 9 ? " -> ... -> " : " -> ");
    const std::string& name = formulas_.at(&again).name;
    throw Mistake(again.offset,
                  fmt::format("{} is defined in a circle ({}{}): give one of these a value of its own",
                              in_quotes(name), circle, name));
}

/// Finds circles, and what each formula reads in the end. Depth first, with a stack of its own, as a chain of
/// definitions may be long.
void Loader::trace(Name& root) {
    std::vector<std::pair<Name*, std::size_t>> path{{&root, 0}};
    while (!path.empty()) {
        auto& [name, next] = path.back();
        Formula& formula = formulas_.at(name);
        formula.progress = Progress::open;
        if (next == formula.needs.size()) {
            formula.progress = Progress::traced;
            name->reads = name->symbol.kind == Symbol::Kind::parameter ? reads::parameters : name->reads;
            path.pop_back();
            continue;
        }
        Name* need = formula.needs[next];
        const auto found = formulas_.find(need);
        if (found == formulas_.end() || found->second.progress == Progress::traced) {
            name->reads |= need->reads;
            ++next;
        } else if (found->second.progress == Progress::open) {
            refuse_circle(path, *need);
        } else {
            path.emplace_back(need, 0);
        }
    }
}

void Loader::prepare(const Syntax& syntax) {
    for_each_node(syntax, [&](const Syntax& node) {
        if (const auto found = refers(node) ? lowering.names.find(node.text) : lowering.names.end();
            found != lowering.names.end()) {
            prepare(found->second);
        }
    });
}

void Loader::prepare(Name& name) {
    // Until the states are placed, what reads them is left alone: whatever names it is refused.
    const auto is_due = [&](const Name* need) {
        const auto found = formulas_.find(need);
        return found != formulas_.end() && found->second.progress != Progress::lowered &&
               (states_placed || (need->reads & ~reads::parameters) == 0);
    };
    if (!is_due(&name))
        return;
    std::vector<std::pair<Name*, std::size_t>> path{{&name, 0}};
    while (!path.empty()) {
        Name& current = *path.back().first;
        Formula& formula = formulas_.at(&current);
        if (const std::size_t next = path.back().second++; next < formula.needs.size()) {
            if (is_due(formula.needs[next]))
                path.emplace_back(formula.needs[next], 0);
            continue;
        }
        formula.progress = Progress::lowered;
        path.pop_back();
        if (current.symbol.kind == Symbol::Kind::parameter)
            lower_parameter(current, formula);
        else if (current.symbol.kind == Symbol::Kind::definition)
            lower_definition(current, formula);
    }
}

void Loader::lower_parameter(Name& name, const Formula& formula) {
    const std::string what = "parameter " + formula.name;
    const Scope scope(*this, nullptr);
    auto [expression, value] = check(std::move(name.body), {what, reads::parameters});
    Lowering::expect_shape(value, {std::min<std::size_t>(value.shape.width, 3)}, expression.syntax, what);
    expect_finite(expression, what);

    Parameter& parameter = model.parameters[name.symbol.index];
    parameter = {formula.name, model.parameter_scalars.size(), value.shape.width,
                 written_unit(expression.syntax, lowering.inference.without_unknowns(value.dimension)),
                 std::move(expression)};
    for (std::size_t i = 0; i < parameter.width; ++i) {
        const NodeId definition = parameter.value.nodes[i];
        parameter.derived = parameter.derived || !model.graph.is_constant(definition);
        const auto given = std::ranges::find(variant.overrides, parameter.first + i, &Override::parameter);
        model.parameter_scalars.push_back(
            {component_name(parameter.name, parameter.width, i), name.symbol.index, definition,
             given != variant.overrides.end() ? given->value : value_of(definition)});
        value.nodes[i] = model.graph.input(Op::parameter, parameter.first + i);
    }
    name.value = std::move(value);
    name.value.zero = false;
}

void Loader::lower_definition(Name& name, const Formula& formula) {
    const Scope scope(*this, formula.ranges);
    name.domain = scope.domain;
    auto [expression, value] = check(std::move(name.body), {formula.name});
    if (formula.output && value.shape.condition) {
        throw Mistake(expression.syntax.begin,
                      fmt::format("output {} is a condition, expected a number: write if(condition, 1, 0)",
                                  formula.name));
    }
    name.symbol.index = model.definitions.size();
    name.value = std::move(value);
    name.value.zero = false;
    model.definitions.push_back({formula.name, std::move(expression), {}, formula.output, scope.domain});
}

void Loader::finish_parameters() {
    for (const Item& entry : file.entries("parameters")) {
        Name& name = lowering.names.at(entry.key);
        prepare(name);
        const std::optional<Fields> details = file.details("parameters", entry);
        if (details && (details->find("min") != nullptr || details->find("max") != nullptr)) {
            Parameter& parameter = model.parameters[name.symbol.index];
            parameter.slider =
                range((*details)["min"], (*details)["max"], parameter.unit, "the slider of " + entry.key);
        }
    }
    for (const Parameter& parameter : model.parameters)
        warn_of_unit_named_like_a_number(*this, parameter);
}

void Loader::finish_definitions() {
    for (Name* name : formula_order_)
        prepare(*name);
    for (Definition& definition : model.definitions) {
        definition.unit =
            si_unit(lowering.inference.without_unknowns(lowering.names.at(definition.name).value.dimension));
    }
}

} // namespace stepwell::model
