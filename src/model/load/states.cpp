// [state.NAME] and [outputs]: the scalars, their equations, and the columns of a row.
#include "model/load/loader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace stepwell::model {
namespace {

State::Kind kind_of_state(const Fields& fields, const std::string& name) {
    const std::string& key = fields.one_of({"acceleration", "rate", "held"}, "state " + name).key;
    if (const Item* velocity = fields.find("velocity"); velocity != nullptr && key != "acceleration") {
        throw Mistake(velocity->key_offset,
                      "'velocity' is the velocity at the start, so it goes with 'acceleration'");
    }
    if (const Item* exact = fields.find("exact"); exact != nullptr && key == "held")
        throw Mistake(exact->key_offset, "a held state has no equation, so it has no 'exact'");
    if (key == "held")
        return State::Kind::held;
    return key == "rate" ? State::Kind::first_order : State::Kind::second_order;
}

/// Gives the state its shape, and its dimension as far as the start and `unit` tell.
void read_start(Loader& loader, const Fields& fields, State& state) {
    const std::string what = "start of " + state.name;
    auto [start, value] = loader.check(fields["start"], {what, reads::parameters});
    Lowering::expect_shape(value, {value.shape.width}, start.syntax, what);
    loader.expect_finite(start, what);
    if (const Item* unit = fields.find("unit")) {
        state.unit = loader.unit(*unit);
        if (value.bare && (*value.bare != 0 || state.unit.offset != 0) && !state.unit.is_si()) {
            throw Mistake(
                start.syntax.begin,
                fmt::format(R"({} has no unit, and 'unit' only sets how results are shown: write "{} {}")",
                            what, *value.bare, state.unit.text));
        }
        loader.lowering.expect_dimension(value, {state.unit.dimension}, start.syntax, what);
        value.dimension = {state.unit.dimension};
    } else if (value.zero && loader.model.has_units) {
        value.dimension = loader.lowering.inference.fresh();
    }
    state.width = value.shape.width;
    state.start = std::move(start);
    // A start such as 30 or 45 is likely meant in degrees, if it ever goes into sin.
    const bool round =
        value.bare && std::abs(*value.bare) <= 360 && *value.bare == 5 * std::floor(*value.bare / 5);
    loader.lowering.names.at(state.name).value = {
        {}, value.shape, value.dimension, false, round ? value.bare : std::nullopt, value.in_degrees};
}

void place_scalars(Model& model, const std::vector<Fields>& sections) {
    std::array<std::size_t, 3> counts{}; // by kind
    for (std::size_t i = 0; i < model.states.size(); ++i) {
        State& state = model.states[i];
        std::size_t& count = counts[static_cast<std::size_t>(state.kind)];
        state.first = count;
        count += state.width;
        if ((2 * counts[0]) + counts[1] + counts[2] > scalar_limit)
            refuse_scalar_count(sections[i].item());
    }
    model.positions = counts[0];
    model.integrated.resize((2 * counts[0]) + counts[1]);
    model.held.resize(counts[2]);
    for (State& state : model.states)
        state.first += state.kind == State::Kind::first_order ? 2 * model.positions : 0;
}

void name_inputs(Loader& loader, const State& state) {
    Graph& graph = loader.model.graph;
    Name& name = loader.lowering.names.at(state.name);
    if (state.kind == State::Kind::second_order) {
        name.velocity = {.shape = name.value.shape,
                         .dimension = name.value.dimension / loader.lowering.time_dimension()};
    }
    for (std::size_t i = 0; i < state.width; ++i) {
        name.value.nodes[i] =
            graph.input(state.kind == State::Kind::held ? Op::held : Op::state, state.first + i);
        if (name.velocity)
            name.velocity->nodes[i] = graph.input(Op::state, state.first + loader.model.positions + i);
    }
}

/// A number with no unit, perhaps negated; with `named`, also a name for one.
std::optional<double> bare_number(const Loader& loader, const Syntax& syntax, bool named) {
    if (syntax.kind == Syntax::Kind::negate) {
        const std::optional<double> number = bare_number(loader, syntax.children[0], named);
        return number ? std::optional(-*number) : std::nullopt;
    }
    if (named && syntax.symbol.kind == Symbol::Kind::parameter)
        return loader.lowering.names.at(syntax.text).value.bare;
    return syntax.kind == Syntax::Kind::number && syntax.text.empty() ? std::optional(syntax.value)
                                                                      : std::nullopt;
}

/// Beside start = "10 deg", velocity = 30 is still in radians. With units in the file it is refused.
void warn_of_bare_angular_rate(Loader& loader, const State& state, const std::optional<Expression>& rate,
                               bool named) {
    const bool in_degrees = loader.lowering.names.at(state.name).value.in_degrees || state.unit.text == "deg";
    const double number = rate && in_degrees ? bare_number(loader, rate->syntax, named).value_or(0) : 0;
    if (number != 0) {
        loader.lowering.warn(
            rate->syntax.begin,
            fmt::format(
                R"({0} is in deg, but {1} has no unit, so it is in radians: write "{1} deg" or "{1} rad", which here are per unit of time)",
                state.name, number));
    }
}

/// The quantity that gives the formula its dimension, if people mean two things by its unit.
const Syntax* two_faced_quantity(const Loader& loader, const Syntax& syntax, bool acceleration) {
    using Kind = Syntax::Kind;
    const auto is_factor = [&](const Syntax& child) { return !bare_number(loader, child, false); };
    if (syntax.kind == Kind::number)
        return syntax.text.starts_with("ms^-") || (acceleration && syntax.text == "g") ? &syntax : nullptr;
    if (const auto name = loader.lowering.names.find(syntax.text);
        syntax.kind == Kind::name && name != loader.lowering.names.end() &&
        name->second.symbol.kind == Symbol::Kind::parameter) {
        const Parameter& parameter = loader.model.parameters[name->second.symbol.index];
        return parameter.derived ? nullptr : two_faced_quantity(loader, parameter.value.syntax, acceleration);
    }
    if (syntax.kind == Kind::negate || syntax.kind == Kind::vector || syntax.kind == Kind::sum ||
        (syntax.kind == Kind::product && std::ranges::count_if(syntax.children, is_factor) == 1)) {
        for (const Syntax& child : syntax.children)
            if (const Syntax* found = two_faced_quantity(loader, child, acceleration))
                return found;
    }
    return nullptr;
}

/// A state that starts at a bare 0 would take any dimension, so nothing else would catch these.
void refuse_two_readings(Loader& loader, const Item& item, const Use& use, const Inferred& dimension) {
    const auto is_open = [&] { return !loader.lowering.inference.resolve(dimension).unknowns.empty(); };
    const Syntax syntax = is_open() ? loader.parse(item) : Syntax{};
    const Syntax* quantity = two_faced_quantity(loader, syntax, item.key == "acceleration");
    if (quantity == nullptr)
        return;
    loader.check(syntax, use); // its other terms may settle the dimension
    if (is_open()) {
        throw Mistake(
            quantity->begin,
            fmt::format("in the {}, {}, give the state's start a unit", use.what,
                        quantity->text == "g"
                            ? "g could be grams or standard gravity: for gravity write g0; for grams"
                            : "ms could be milliseconds or metres and seconds: for the latter write m "
                              "s, with a space; for milliseconds"));
    }
}

void read_equation(Loader& loader, const Fields& fields, State& state) {
    const Name& name = loader.lowering.names.at(state.name);
    if (const Item* velocity = fields.find("velocity")) {
        const Use use{"starting velocity of " + state.name, reads::parameters};
        refuse_two_readings(loader, *velocity, use, name.velocity->dimension);
        state.velocity = loader.typed(loader.parse(*velocity), use, state.width, name.velocity->dimension);
        loader.expect_finite(*state.velocity, use.what);
    }
    if (state.kind != State::Kind::held) {
        const std::string key = name.velocity ? "acceleration" : "rate";
        const Inferred dimension =
            name.velocity.value_or(name.value).dimension / loader.lowering.time_dimension();
        refuse_two_readings(loader, fields[key], {key + " of " + state.name}, dimension);
        state.equation =
            loader.typed(loader.parse(fields[key]), {key + " of " + state.name}, state.width, dimension);
    }
    warn_of_bare_angular_rate(loader, state, state.velocity, true);
    warn_of_bare_angular_rate(loader, state, state.equation, false);
}

void fill_scalars(Model& model, const State& state) {
    const NodeId zero = model.graph.constant(0);
    for (std::size_t i = 0; i < state.width; ++i) {
        const std::size_t index = state.first + i;
        const NodeId rate = state.equation ? state.equation->nodes[i] : zero;
        Scalar& scalar = state.kind == State::Kind::held ? model.held[index] : model.integrated[index];
        scalar = {component_name(state.name, state.width, i), 0, state.start.nodes[i], rate};
        if (state.kind == State::Kind::second_order) {
            scalar.rate = model.graph.input(Op::state, index + model.positions);
            model.integrated[index + model.positions] = {component_name(state.name + "'", state.width, i), 0,
                                                         state.velocity ? state.velocity->nodes[i] : zero,
                                                         rate};
        }
    }
}

bool forces_read_velocity(const Model& model) {
    std::vector<NodeId> forces;
    for (std::size_t i = model.positions; i < 2 * model.positions; ++i)
        forces.push_back(model.integrated[i].rate);
    return std::ranges::any_of(reachable(model.graph, forces), [&](NodeId id) {
        const Node& node = model.graph[id];
        return node.op == Op::state && node.index >= model.positions && node.index < 2 * model.positions;
    });
}

Unit velocity_unit(const Model& model, const Unit& unit) {
    const Dimension dimension = unit.dimension / model.time_unit.dimension;
    const Unit& own = unit.offset == 0 ? unit : si_unit(unit.dimension); // a rate has no offset
    const Unit& time = model.shown_time;
    if (time.factor == 1 &&
        (own.text.empty() || (model.has_units && own.text == si_unit(own.dimension).text))) {
        return si_unit(dimension);
    }
    const auto grouped = [](const std::string& text, std::string_view operators, const char* otherwise) {
        return text.empty()                                         ? otherwise
               : text.find_first_of(operators) != std::string::npos ? "(" + text + ")"
                                                                    : text;
    };
    return {grouped(own.text, "/", "1") + "/" + grouped(time.text, "/* ", "s"), own.factor / time.factor,
            dimension};
}

void add_group(Model& model, Group group, std::span<const NodeId> nodes) {
    group.first = model.columns.size();
    group.width = nodes.size();
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (group.kind != Group::Kind::output) {
            (group.held ? model.held : model.integrated)[model.graph[nodes[i]].index].column =
                model.columns.size();
        }
        model.columns.push_back(
            {component_name(group.name, nodes.size(), i), nodes[i], group.unit, model.groups.size(), {}});
    }
    model.groups.push_back(std::move(group));
}

void read_body(Loader& loader, const Fields& fields, State& state) {
    for (const std::string key : {"radius", "mass"}) {
        const Item* item = fields.find(key);
        if (item == nullptr)
            continue;
        if (state.kind != State::Kind::second_order) {
            throw Mistake(item->key_offset,
                          fmt::format("'{}' is for contacts, so it goes with 'acceleration'", key));
        }
        const bool is_mass = key == "mass";
        const Use use{key + " of " + state.name, reads::parameters};
        auto [expression, value] = loader.check(*item, use);
        Lowering::expect_shape(value, {}, expression.syntax, use.what);
        if (!is_mass || !value.dimension.known.none()) {
            loader.lowering.expect_dimension(value,
                                             {is_mass ? parse_unit("kg").dimension : state.unit.dimension},
                                             expression.syntax, use.what);
        }
        loader.expect_finite(expression, use.what);
        if (const double number = loader.value_of(expression.node()); number < 0 || (is_mass && number == 0))
            throw Mistake(item->offset, use.what + (is_mass ? " must be positive" : " can't be negative"));
        (is_mass ? state.mass : state.radius) = std::move(expression);
    }
}

void add_outputs(Loader& loader) {
    for (const Item& entry : loader.file.entries("outputs")) {
        const Name& name = loader.lowering.names.at(entry.key);
        Definition& definition = loader.model.definitions[name.symbol.index];
        const std::optional<Fields> details = loader.file.details("outputs", entry);
        if (const Item* unit = details ? details->find("unit") : nullptr) {
            definition.unit = loader.unit(*unit);
            loader.lowering.expect_dimension(name.value, {definition.unit.dimension}, definition.value.syntax,
                                             "output " + entry.key);
        }
        add_group(loader.model,
                  {.name = entry.key,
                   .kind = Group::Kind::output,
                   .owner = name.symbol.index,
                   .unit = definition.unit,
                   .conserved = details && details->flag("conserved")},
                  definition.value.nodes);
    }
}

} // namespace

void refuse_scalar_count(const Item& state) {
    throw Mistake(state.offset, "the model has more than 20,000 scalar state variables, counting velocities");
}

void load_states(Loader& loader) {
    Model& model = loader.model;
    const std::vector<Fields> sections = loader.file.sections("state");
    if (sections.empty()) {
        throw Mistake(
            0, "the scenario has no state: add a [state.x] with a 'start' and an 'acceleration' or a 'rate'");
    }
    for (const Fields& fields : sections) {
        State& state = model.states.emplace_back();
        state.name = fields.item().key;
        state.kind = kind_of_state(fields, state.name);
        state.place = model.source.place_of(fields.item().key_offset);
        read_start(loader, fields, state);
    }
    place_scalars(model, sections);
    for (const State& state : model.states)
        name_inputs(loader, state);
    loader.states_placed = true;
    for (std::size_t i = 0; i < sections.size(); ++i) {
        read_equation(loader, sections[i], model.states[i]);
        fill_scalars(model, model.states[i]);
    }
    model.forces_read_velocity = forces_read_velocity(model);
}

void finish_states(Loader& loader) {
    Model& model = loader.model;
    const std::vector<Fields> sections = loader.file.sections("state");
    for (std::size_t i = 0; i < sections.size(); ++i) {
        State& state = model.states[i];
        Name& name = loader.lowering.names.at(state.name);
        name.value.dimension = {loader.lowering.inference.without_unknowns(name.value.dimension)};
        if (state.unit.text.empty())
            state.unit = si_unit(name.value.dimension.known);
        add_group(
            model,
            {.name = state.name, .owner = i, .unit = state.unit, .held = state.kind == State::Kind::held},
            name.value.components());
        if (name.velocity) {
            add_group(model,
                      {.name = state.name + "'",
                       .kind = Group::Kind::velocity,
                       .owner = i,
                       .unit = velocity_unit(model, state.unit)},
                      name.velocity->components());
        }
    }
    for (std::size_t i = 0; i < sections.size(); ++i) {
        State& state = model.states[i];
        read_body(loader, sections[i], state);
        if (const Item* exact = sections[i].find("exact")) {
            const Use use{"exact solution of " + state.name, reads::parameters | reads::time};
            state.exact = loader.typed(loader.parse(*exact), use, state.width, {state.unit.dimension});
        }
    }
    loader.finish_definitions();
    add_outputs(loader);
}

} // namespace stepwell::model
