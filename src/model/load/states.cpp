// [state.NAME]: the scalars and their equations.
#include "model/graph/rotations.hpp"
#include "model/load/loader.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace stepwell::model {
namespace {

State::Kind kind_of_state(const Fields& fields, const std::string& name) {
    const std::string& key =
        fields.one_of({"acceleration", "rate", "held", "zero", "inertia"}, "state " + name).key;
    if (const Item* velocity = fields.find("velocity");
        velocity != nullptr && key != "acceleration" && key != "inertia") {
        throw Mistake(velocity->key_offset,
                      "'velocity' is the velocity at the start, so it goes with 'acceleration'");
    }
    if (const Item* exact = fields.find("exact"); exact != nullptr && (key == "held" || key == "inertia"))
        throw Mistake(exact->key_offset, key == "held" ? "a held state has no equation, so it has no 'exact'"
                                                       : "an orientation can't have an 'exact'");
    if (const Item* torque = fields.find("torque"); torque != nullptr && key != "inertia")
        throw Mistake(torque->key_offset, "'torque' turns an orientation, so it goes with 'inertia'");
    if (key == "held")
        return State::Kind::held;
    return key == "acceleration" ? State::Kind::second_order : State::Kind::first_order;
}

Use drawing(std::string what) {
    return {.what = std::move(what), .allowed = reads::parameters, .draws = true};
}

/// Gives the state its shape, and its dimension as far as the start and `unit` tell.
void read_start(Loader& loader, const Fields& fields, State& state) {
    const std::string what = "start of " + state.name;
    const Scope scope(loader, fields.find("for"));
    state.domain = loader.lowering.names.at(state.name).domain = scope.domain;
    auto [start, value] = loader.check(fields["start"], drawing(what));
    Lowering::expect_shape(value, {value.shape.width}, start.syntax, what);
    if (fields.find("inertia") != nullptr && value.shape.width != Shape::orientation)
        throw Mistake(start.syntax.begin,
                      what + " must be an orientation, such as rotation([0, 0, 1], 30[deg])");
    if (fields.find("inertia") == nullptr && value.shape.width == Shape::orientation)
        throw Mistake(start.syntax.begin,
                      what + " is an orientation, so the state needs an 'inertia' and no other equation");
    loader.expect_finite(start, what);
    if (const Item* unit = fields.find("unit")) {
        if (value.shape.width == Shape::orientation)
            throw Mistake(unit->key_offset, "an orientation is a unit quaternion, so it has no 'unit'");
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
    std::size_t plain = 0;
    for (std::size_t i = 0; i < model.states.size(); ++i) {
        State& state = model.states[i];
        std::size_t& count = counts[static_cast<std::size_t>(state.kind)];
        state.first = count;
        count += (state.is_orientation() ? 7 : state.width) * state.domain.count();
        model.rotors += state.is_orientation() ? state.domain.count() : 0;
        if (state.domain.axes.empty())
            plain += state.width * (state.kind == State::Kind::second_order ? 2 : 1);
        if (plain > plain_scalar_limit)
            refuse_scalar_count(sections[i].item());
        if ((2 * counts[0]) + counts[1] + counts[2] > scalar_limit) {
            throw Mistake(sections[i].item().offset,
                          "the model has more than 10,000,000 scalar state variables, counting velocities");
        }
    }
    model.positions = counts[0];
    for (State& state : model.states)
        state.first += state.kind == State::Kind::first_order ? 2 * model.positions : 0;
}

void name_inputs(Loader& loader, const State& state) {
    Graph& graph = loader.model.graph;
    Name& name = loader.lowering.names.at(state.name);
    if (state.kind == State::Kind::second_order || state.is_orientation()) {
        name.velocity = {.shape = {std::min<std::size_t>(state.width, 3)},
                         .dimension = name.value.dimension / loader.lowering.time_dimension()};
    }
    for (std::size_t i = 0; i < state.width; ++i) {
        name.value.nodes[i] =
            graph.input(state.kind == State::Kind::held ? Op::held : Op::state, state.first + i);
        if (name.velocity && i < 3)
            name.velocity->nodes[i] =
                graph.input(Op::state, state.first_velocity(loader.model.positions) + i);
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

void read_outside(Loader& loader, const Fields& fields, const State& state) {
    const Item* outside = fields.find("outside");
    if (outside == nullptr)
        return;
    if (state.is_orientation())
        throw Mistake(outside->key_offset, "an orientation has no 'outside'");
    if (state.domain.axes.empty())
        throw Mistake(outside->key_offset,
                      "'outside' is what an index past an end reads, so it goes with 'for'");
    Name& name = loader.lowering.names.at(state.name);
    if (const std::string word = keyword_form(outside->text); word == "hold" || word == "wrap") {
        name.outside = word == "hold" ? Name::Outside::hold : Name::Outside::wrap;
        return;
    }
    const Scope scope(loader, fields.find("for"));
    // Its own indices are checked where it is read.
    loader.lowering.around.conditions.emplace_back(loader.model.graph.constant(0), true);
    const Use use{"'outside' of " + state.name, reads::parameters | reads::time};
    name.body = loader.typed(loader.parse(*outside), use, state.width, name.value.dimension).syntax;
    name.outside = Name::Outside::value;
}

void read_equation(Loader& loader, const Fields& fields, State& state) {
    const Scope scope(loader, fields.find("for"));
    const Name& name = loader.lowering.names.at(state.name);
    if (state.is_orientation())
        return read_orientation(loader, fields, state);
    if (const Item* zero = fields.find("zero")) {
        const Use use{"'zero' of " + state.name};
        auto [expression, value] = loader.check(*zero, use);
        Lowering::expect_shape(value, {state.width}, expression.syntax, use.what);
        state.equation = std::move(expression);
        state.algebraic = loader.model.has_algebraic = true;
        return;
    }
    if (const Item* velocity = fields.find("velocity")) {
        const Use use = drawing("starting velocity of " + state.name);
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

void list_orientation(Loader& loader, const State& state) {
    Graph& graph = loader.model.graph;
    const Name& name = loader.lowering.names.at(state.name);
    const std::vector<NodeId> omega = own_element(graph, state, *name.velocity);
    const std::vector<NodeId> zeros(3, graph.constant(0));
    loader.model.integrated.add({{state.name, state.domain, state.width},
                                 state.start.nodes,
                                 turning_rate(graph, own_element(graph, state, name.value), omega)});
    loader.model.integrated.add({{state.name + "'", state.domain, 3},
                                 state.velocity ? state.velocity->nodes : zeros,
                                 angular_acceleration(graph, omega, state.inertia->nodes,
                                                      state.equation ? state.equation->nodes : zeros)});
}

void list_scalars(Loader& loader) {
    Model& model = loader.model;
    const auto each = [&](State::Kind kind, const auto& add) {
        for (const State& state : model.states)
            if (state.kind == kind)
                add(state, Strip{state.name, state.domain, state.width},
                    std::vector(state.width, model.graph.constant(0)));
    };
    using Zeros = const std::vector<NodeId>&;
    each(State::Kind::second_order, [&](const State& state, const Strip& strip, Zeros) {
        const Value& velocity = *loader.lowering.names.at(state.name).velocity;
        model.integrated.add({strip, state.start.nodes, own_element(model.graph, state, velocity)});
    });
    each(State::Kind::second_order, [&](const State& state, Strip strip, Zeros zeros) {
        strip.name += "'";
        model.integrated.add({strip, state.velocity ? state.velocity->nodes : zeros, state.equation->nodes});
    });
    each(State::Kind::first_order, [&](const State& state, const Strip& strip, Zeros) {
        if (state.is_orientation())
            list_orientation(loader, state);
        else
            model.integrated.add({strip, state.start.nodes, state.equation->nodes});
    });
    each(State::Kind::held, [&](const State& state, const Strip& strip, Zeros zeros) {
        model.held.add({strip, state.start.nodes, zeros});
    });
}

bool forces_read_velocity(const Model& model) {
    std::vector<NodeId> forces;
    for (const State& state : model.states)
        if (state.equation && (state.kind == State::Kind::second_order || state.is_orientation()))
            forces.insert(forces.end(), state.equation->nodes.begin(), state.equation->nodes.end());
    return std::ranges::any_of(reachable(model.graph, forces), [&](NodeId id) {
        const Node& node = model.graph[id];
        return node.op == Op::state && model.integrated[node.index].strip.name.ends_with('\'');
    });
}

void expect_body_size(const Model& model, const State& state, const Expression& value,
                      const std::string& key) {
    const auto look = [&](std::size_t element, std::span<const double> number) {
        if (!std::isfinite(number[0]) || number[0] < 0 || (key == "mass" && number[0] == 0)) {
            throw Mistake(value.syntax.begin,
                          fmt::format("{} of {}{} {}", key, state.name, state.domain.subscript(element),
                                      !std::isfinite(number[0]) ? "is not a finite number"
                                      : key == "mass"           ? "must be positive"
                                                                : "can't be negative"));
        }
        return true;
    };
    Walk(model.graph, std::array{Batch{value.nodes, state.domain.axes}})
        .each(model.graph, {.parameters = parameter_values(model)}, look);
}

void read_body(Loader& loader, const Fields& fields, State& state) {
    for (const std::string key : {"radius", "mass"}) {
        const Item* item = fields.find(key);
        if (item == nullptr)
            continue;
        if (state.kind != State::Kind::second_order) {
            throw Mistake(
                item->key_offset,
                fmt::format("'{}' is for contacts and constraints, so it goes with 'acceleration'", key));
        }
        const bool is_mass = key == "mass";
        const Use use = drawing(key + " of " + state.name);
        auto [expression, value] = loader.check(*item, use);
        Lowering::expect_shape(value, {}, expression.syntax, use.what);
        if (!is_mass || !value.dimension.known.none()) {
            loader.lowering.expect_dimension(value,
                                             {is_mass ? parse_unit("kg").dimension : state.unit.dimension},
                                             expression.syntax, use.what);
        }
        loader.expect_finite(expression, use.what);
        expect_body_size(loader.model, state, expression, key);
        (is_mass ? state.mass : state.radius) = std::move(expression);
    }
}

} // namespace

void refuse_scalar_count(const Item& state) {
    throw Mistake(
        state.offset,
        "the model has more than 20,000 scalar state variables, counting velocities, that have no `for`");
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
    for (std::size_t i = 0; i < sections.size(); ++i)
        read_outside(loader, sections[i], model.states[i]);
    loader.states_placed = true;
    for (std::size_t i = 0; i < sections.size(); ++i)
        read_equation(loader, sections[i], model.states[i]);
    list_scalars(loader);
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
        add_state_columns(loader, i);
    }
    for (std::size_t i = 0; i < sections.size(); ++i) {
        State& state = model.states[i];
        const Scope scope(loader, sections[i].find("for"));
        read_body(loader, sections[i], state);
        if (const Item* exact = sections[i].find("exact")) {
            const Use use{"exact solution of " + state.name, reads::parameters | reads::time};
            state.exact = loader.typed(loader.parse(*exact), use, state.width, {state.unit.dimension});
        }
    }
    loader.finish_definitions();
    add_output_columns(loader);
}

} // namespace stepwell::model
