// The columns of a row: states, velocities, multipliers and [outputs].
#include "model/load/loader.hpp"

namespace stepwell::model {
namespace {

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

void add_group(Model& model, Group group, const std::vector<NodeId>& nodes) {
    group.first = model.columns.size();
    group.components = nodes.size();
    group.width = nodes.size() * group.domain.count();
    if (group.kind != Group::Kind::output) {
        const State& state = model.states[group.owner];
        const std::size_t first =
            group.kind == Group::Kind::velocity ? state.first_velocity(model.positions) : state.first;
        (group.held ? model.held : model.integrated).strip_at(first).column = group.first;
    }
    model.columns.add({{group.name, group.domain, nodes.size()},
                       nodes,
                       std::vector<std::optional<NodeId>>(nodes.size()),
                       group.unit,
                       model.groups.size()});
    model.groups.push_back(std::move(group));
}

/// For the output just added. Each of the two has its value, but a node of its own for plots to find it by.
void add_peak(Model& model, const Item& flag) {
    const Group output = model.groups.back();
    if (output.width != 1 || !output.domain.indices.empty()) {
        throw Mistake(flag.key_offset,
                      "'peak' is for an output that is one number, such as a norm, a component or a max");
    }
    model.peaks.push_back({output.first});
    const NodeId value = model.columns[output.first].node;
    for (const std::string suffix : {".max", ".min"}) {
        const NodeId tag = model.graph.constant(static_cast<double>(model.columns.size()));
        const NodeId node = model.graph.select(model.graph.apply(Op::equal, value, tag), tag, value);
        add_group(model,
                  {.name = output.name + suffix,
                   .kind = output.kind,
                   .owner = output.owner,
                   .unit = output.unit,
                   .peak = true},
                  {node});
    }
}

void add_multipliers(Loader& loader) {
    Model& model = loader.model;
    for (const Constraint& constraint : model.constraints) {
        if (!constraint.multipliers)
            continue;
        const std::size_t owner = loader.lowering.names.at(constraint.rows.name).symbol.index;
        const Definition& definition = model.definitions[owner];
        model.held.strip_at(*constraint.multipliers).column = model.columns.size();
        add_group(model,
                  {.name = definition.name,
                   .kind = Group::Kind::output,
                   .owner = owner,
                   .unit = definition.unit,
                   .domain = definition.domain},
                  definition.value.nodes);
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
                   .conserved = details && details->flag("conserved"),
                   .domain = definition.domain},
                  definition.value.nodes);
        if (details && details->flag("peak"))
            add_peak(loader.model, (*details)["peak"]);
        if (loader.model.columns.size() > 2 * scalar_limit)
            throw Mistake(entry.key_offset, "the model has more than 20,000,000 columns");
    }
}

} // namespace

std::vector<NodeId> own_element(Graph& graph, const State& state, const Value& arrays) {
    std::vector<NodeId> nodes(arrays.components().begin(), arrays.components().end());
    const NodeId place = place_in(graph, state.domain.axes, nodes.size());
    for (NodeId& node : nodes)
        node = graph.element(node, ((state.domain.count() - 1) * nodes.size()) + 1, place);
    return nodes;
}

void add_state_columns(Loader& loader, std::size_t index) {
    Model& model = loader.model;
    const State& state = model.states[index];
    const Name& name = loader.lowering.names.at(state.name);
    add_group(model,
              {.name = state.name,
               .owner = index,
               .unit = state.unit,
               .held = state.kind == State::Kind::held,
               .domain = state.domain},
              own_element(model.graph, state, name.value));
    if (name.velocity) {
        add_group(model,
                  {.name = state.name + "'",
                   .kind = Group::Kind::velocity,
                   .owner = index,
                   .unit = velocity_unit(model, state.unit),
                   .domain = state.domain},
                  own_element(model.graph, state, *name.velocity));
    }
}

void add_output_columns(Loader& loader) {
    add_multipliers(loader);
    add_outputs(loader);
}

} // namespace stepwell::model
