#include "engine/compiled_model.hpp"

#include "engine/run/simulation.hpp"

#include <algorithm>
#include <limits>

namespace stepwell::engine {

using model::NodeId;

CompiledModel::CompiledModel(std::shared_ptr<const model::Model> source)
    : model(std::move(source)), graph(model->graph) {
    sampled = make_dynamics(false);
    located = make_dynamics(true);

    std::vector<NodeId> columns;
    std::vector<NodeId> exact_columns;
    for (const model::Column& column : model->columns) {
        columns.push_back(column.node);
        exact_columns.push_back(
            column.exact.value_or(graph.constant(std::numeric_limits<double>::quiet_NaN())));
    }
    row = add_program(columns);
    exact = compile_program(graph, exact_columns);

    std::vector<NodeId> start_nodes;
    for (const auto* scalars : {&model->integrated, &model->held})
        for (const model::Scalar& scalar : *scalars)
            start_nodes.push_back(scalar.start);
    starts = compile_program(graph, start_nodes);

    std::vector<NodeId> trigger_nodes;
    std::vector<NodeId> watched_nodes;
    for (const model::Event& event : model->events) {
        std::vector<NodeId> values;
        values.reserve(event.values.size());
        for (const model::Expression& value : event.values)
            values.push_back(value.node());
        const bool crossing = event.trigger <= model::Event::Trigger::becomes;
        trigger_nodes.push_back(crossing ? values.front() : graph.constant(0));
        reactions.push_back(make_reaction(event));
        if (!crossing && !values.empty())
            reactions.back().times = compile_program(graph, values);
        if (const auto& times = reactions.back().times; !times || !times->held.empty()) {
            watched_events.push_back(reactions.size() - 1);
            watched_nodes.push_back(trigger_nodes.back());
        }
    }
    triggers = add_program(trigger_nodes);
    watched_triggers = watched_nodes == trigger_nodes ? triggers : add_program(watched_nodes);
    add_narrows(sampled, {}, trigger_nodes);
    add_narrows(located, located.rate_nodes, trigger_nodes);
    for (const model::Contact& contact : model->contacts)
        reactions.push_back(make_reaction(contact));
}

ProgramId CompiledModel::add_program(std::span<const NodeId> nodes) {
    programs.push_back(compile_program(graph, nodes));
    return programs.size() - 1;
}

Dynamics CompiledModel::make_dynamics(bool lock_rates) {
    Dynamics dynamics;
    for (const model::Scalar& scalar : model->integrated)
        dynamics.rate_nodes.push_back(scalar.rate);
    std::vector<NodeId> roots = lock_rates ? dynamics.rate_nodes : std::vector<NodeId>{};
    std::ranges::copy(model->contact_roots(), std::back_inserter(roots));
    model::LockedNodes locked = model::lock_switches(graph, roots);
    if (lock_rates) {
        locked.roots.resize(dynamics.rate_nodes.size());
        if (locked.roots == dynamics.rate_nodes)
            return sampled;
        dynamics.rate_nodes = locked.roots;
        dynamics.locked = true;
    }
    dynamics.forces = add_program(std::span(dynamics.rate_nodes).subspan(model->positions));
    dynamics.rates = model->positions == 0 ? dynamics.forces : add_program(dynamics.rate_nodes);
    dynamics.switches = std::move(locked.switches);
    if (!dynamics.switches.empty()) {
        dynamics.modes = add_program(locked.modes);
        dynamics.operands = add_program(locked.operands);
        for (std::size_t i = 0; i < locked.operands.size(); i += 3) {
            dynamics.operand_nodes.insert(dynamics.operand_nodes.end(),
                                          {locked.operands[i], locked.operands[i + 1]});
        }
    }
    return dynamics;
}

void CompiledModel::add_narrows(Dynamics& dynamics, std::span<const NodeId> rates,
                                std::span<const NodeId> watched) {
    dynamics.narrows = model::find_narrows(graph, rates);
    dynamics.rate_narrows = dynamics.narrows.size();
    std::vector<NodeId> searched(watched.begin(), watched.end());
    searched.insert(searched.end(), dynamics.operand_nodes.begin(), dynamics.operand_nodes.end());
    std::ranges::copy(model::find_trigger_narrows(graph, searched), std::back_inserter(dynamics.narrows));
    std::vector<NodeId> nodes(dynamics.narrows.size());
    std::ranges::transform(dynamics.narrows, nodes.begin(), &model::Narrow::node);
    if (!nodes.empty())
        dynamics.narrow_values = add_program(nodes);
}

ReactionPrograms CompiledModel::make_reaction(const model::Reaction& reaction) {
    ReactionPrograms made;
    if (reaction.when)
        made.when = add_program(reaction.when->nodes);
    for (const model::Assignment& assignment : reaction.set)
        made.set.push_back(add_program(assignment.value.nodes));
    return made;
}

const JacobianProgram& CompiledModel::jacobian(const Dynamics& dynamics) const {
    Lazy<JacobianProgram>& lazy = jacobians_[dynamics.locked ? 1 : 0];
    std::call_once(lazy.once, [&] {
        model::Graph extended = graph;
        std::vector<NodeId> inputs;
        inputs.reserve(model->integrated.size() + 1);
        for (std::size_t i = 0; i < model->integrated.size(); ++i)
            inputs.push_back(extended.input(model::Op::state, i));
        inputs.push_back(extended.input(model::Op::time));
        lazy.value.entries = model::differentiate(extended, dynamics.rate_nodes, inputs);
        std::vector<NodeId> nodes;
        nodes.reserve(lazy.value.entries.size());
        for (const model::Partial& entry : lazy.value.entries)
            nodes.push_back(entry.node);
        lazy.value.program = compile_program(extended, nodes);
    });
    return lazy.value;
}

std::shared_ptr<const CompiledModel> compile(std::shared_ptr<const model::Model> model) {
    return std::make_shared<const CompiledModel>(std::move(model));
}

} // namespace stepwell::engine
