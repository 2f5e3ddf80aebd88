#include "engine/compiled_model.hpp"

#include "engine/constraint/programs.hpp"
#include "engine/loops/plan.hpp"
#include "engine/run/simulation.hpp"

#include <algorithm>
#include <limits>
#include <map>

namespace stepwell::engine {

using model::Batch;
using model::NodeId;

namespace {

/// With numbers for the parameters that can't change, so that conditions on indices fold.
std::vector<Batch> with_fixed_parameters(const model::Model& model, model::Graph& graph,
                                         std::span<const Batch> batches) {
    const std::vector<NodeId> roots = model::nodes_of(batches);
    const auto change = [&](NodeId, const model::Node& node) {
        const bool fixed = node.op == model::Op::parameter && model.parameter_scalars[node.index].fixed;
        return fixed ? graph.constant(model.parameter_scalars[node.index].value) : graph.make(node);
    };
    return model::with_nodes(batches, model::rewrite(roots, graph, model::reachable(graph, roots), change));
}

/// The algebraic states' solver takes none.
Border border_of(const model::Model& model) {
    return model.has_algebraic ? Border::none : Border::where_it_pays;
}

/// Which held scalars a rate, a trigger or an event's time reads.
std::vector<bool> felt_held(const model::Model& model) {
    std::vector<NodeId> roots = model::nodes_of(model.rates());
    for (const model::Event& event : model.events)
        std::ranges::transform(event.values, std::back_inserter(roots), &model::Expression::node);
    std::vector<bool> felt(model.held.size());
    for (const NodeId id : model::reachable(model.graph, roots)) {
        const model::Node& node = model.graph[id];
        const bool of_array = node.op == model::Op::element;
        if (const model::Node& input = of_array ? model.graph[node.args[0]] : node;
            input.op == model::Op::held)
            std::fill_n(felt.begin() + input.index,
                        of_array ? std::min<std::size_t>(node.index, felt.size() - input.index) : 1, true);
    }
    return felt;
}

/// A vector over the cube of a length, as in an inverse-square law, takes one division for all its
/// components: x / (p sqrt p) = (x u) (u sqrt p), with u = 1 / p. The cube's own reciprocal would leave the
/// range of numbers long before the quotient does. Derivatives are taken without this, for the same reason.
std::vector<Batch> with_shared_reciprocals(model::Graph& graph, std::span<const Batch> batches) {
    using model::Op;
    const auto is_cube = [&](NodeId id) { // p sqrt(p)
        const auto [square, root, unused] = graph[id].args;
        return graph[id].op == Op::multiply && graph[root].op == Op::sqrt && graph[root].args[0] == square;
    };
    const std::vector<NodeId> roots = model::nodes_of(batches);
    const std::vector<NodeId> order = model::reachable(graph, roots);
    std::map<NodeId, std::size_t> quotients; // by divisor
    for (const NodeId id : order)
        if (graph[id].op == Op::divide && is_cube(graph[id].args[1]))
            ++quotients[graph[id].args[1]];
    if (quotients.empty())
        return {batches.begin(), batches.end()};
    const auto change = [&](NodeId id, const model::Node& node) {
        if (node.op != Op::divide || quotients[graph[id].args[1]] < 2)
            return graph.make(node);
        const auto [square, root, unused] = graph[node.args[1]].args;
        const NodeId reciprocal = graph.divide(graph.constant(1), square);
        const NodeId over_length = graph.multiply(reciprocal, root);
        return graph.multiply(graph.multiply(node.args[0], reciprocal), over_length);
    };
    return model::with_nodes(batches, model::rewrite(roots, graph, order, change));
}

} // namespace

CompiledModel::CompiledModel(std::shared_ptr<const model::Model> source)
    : model(std::move(source)), graph(model->graph) {
    sampled = make_dynamics(false);
    located = make_dynamics(true);

    std::vector<Batch> columns = model->columns.batches(&model::ColumnStrip::nodes);
    row = add_program(columns);
    for (const model::ColumnStrip& strip : model->columns.strips())
        for (std::size_t i = 0; i < strip.components; ++i)
            columns[strip.group].nodes[i] =
                strip.exact[i].value_or(graph.constant(std::numeric_limits<double>::quiet_NaN()));
    exact = program_of(graph, columns);

    std::vector<Batch> start_nodes = model->integrated.batches(&model::ScalarStrip::starts);
    std::ranges::move(model->held.batches(&model::ScalarStrip::starts), std::back_inserter(start_nodes));
    starts = program_of(graph, start_nodes);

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
            reactions.back().times = program_of(graph, std::array{Batch{values}});
        if (!reactions.back().times ||
            std::ranges::any_of(values, [&](NodeId id) { return graph.traits(id).changes; })) {
            watched_events.push_back(reactions.size() - 1);
            watched_nodes.push_back(trigger_nodes.back());
        }
    }
    triggers = add_program(trigger_nodes);
    watched_triggers = watched_nodes == trigger_nodes ? triggers : add_program(watched_nodes);
    if (watched_events.size() > few_events)
        add_lone_triggers(trigger_nodes);
    add_narrows(sampled, {}, trigger_nodes);
    std::vector<NodeId> motion = model::nodes_of(located.rate_nodes);
    motion.insert(motion.end(), model->constraint_rows.begin(), model->constraint_rows.end());
    add_narrows(located, motion, trigger_nodes);
    if (model->is_constrained())
        constraints = std::make_shared<const ConstraintPrograms>(
            *model, std::bind_front(&CompiledModel::program_of, this));
    Batch path_nodes;
    for (const model::Contact& contact : model->contacts) {
        reactions.push_back(make_reaction(contact));
        std::ranges::copy(contact.path, std::back_inserter(path_nodes.nodes));
    }
    if (!path_nodes.nodes.empty())
        paths = program_of(graph, {&path_nodes, 1});
    if (graph.has_loops())
        jacobian_terms = count_jacobian_terms(graph, sampled.rate_nodes, border_of(*model));
    if (!model->peaks.empty())
        add_peaks();
}

void CompiledModel::add_lone_triggers(std::span<const NodeId> nodes) {
    const bool plain = model->contacts.empty() && model->peaks.empty() && !model->is_constrained();
    const std::vector<bool> felt = felt_held(*model);
    const auto is_unfelt = [&](const model::Assignment& line) {
        const auto first = felt.begin() + static_cast<std::ptrdiff_t>(line.held ? line.first : 0);
        return line.held && std::none_of(first, first + std::ssize(line.value.nodes), std::identity());
    };
    for (const std::size_t i : watched_events) {
        const model::Event& event = model->events[i];
        if (event.trigger > model::Event::Trigger::becomes)
            continue;
        ReactionPrograms& made = reactions[i];
        made.trigger = add_program(std::vector{nodes[i]});
        made.onlooker = plain && event.trigger != model::Event::Trigger::becomes && !event.stop &&
                        std::ranges::all_of(event.set, is_unfelt);
        made.each_program([&](ProgramId id) { made.onlooker = made.onlooker && !programs[id]->loops; });
        has_onlookers = has_onlookers || made.onlooker;
    }
}

void CompiledModel::add_peaks() {
    std::vector<NodeId> nodes;
    nodes.reserve(model->peaks.size());
    for (const model::Peak& peak : model->peaks)
        nodes.push_back(model->columns[peak.column].node);
    peak_narrows = model::find_trigger_narrows(graph, nodes);
    // One for each element would have a large model's every step cut into thousands of windows.
    std::erase_if(peak_narrows, [&](const model::Narrow& narrow) {
        return !model::axes_of(graph, {&narrow.node, 1}).empty();
    });
    std::ranges::transform(peak_narrows, std::back_inserter(nodes), &model::Narrow::node);
    peak_values = add_program(nodes);
}

std::shared_ptr<const Program> CompiledModel::program_of(model::Graph& nodes,
                                                         std::span<const Batch> batches) const {
    if (!nodes.has_loops())
        return compile_program(nodes, model::nodes_of(batches));
    const std::vector<Batch> fixed = with_fixed_parameters(*model, nodes, batches);
    const std::vector<NodeId> roots = model::nodes_of(fixed);
    if (roots.size() == model::size_of(nodes, fixed) &&
        std::ranges::none_of(roots, [&](NodeId id) { return nodes.traits(id).loops; })) {
        // Bytecode would read the modes of the other kind of step, which a model with loops has no room for.
        if (auto plain = compile_program(nodes, roots); plain->modes.empty())
            return plain;
    }
    return compile_loops(nodes, fixed);
}

ProgramId CompiledModel::add_program(std::span<const Batch> batches) {
    programs.push_back(program_of(graph, batches));
    return programs.size() - 1;
}

Dynamics CompiledModel::make_dynamics(bool lock_rates) {
    Dynamics dynamics{.rate_nodes = model->rates()};
    const std::vector<NodeId> rates =
        lock_rates ? model::nodes_of(dynamics.rate_nodes) : std::vector<NodeId>{};
    std::vector<NodeId> roots = rates;
    std::ranges::copy(model->contact_roots(), std::back_inserter(roots));
    model::LockedNodes locked = model::lock_switches(graph, roots);
    if (lock_rates) {
        locked.roots.resize(rates.size());
        if (locked.roots == rates)
            return sampled;
        dynamics.rate_nodes = model::with_nodes(dynamics.rate_nodes, locked.roots);
        dynamics.locked = true;
    }
    const auto position_strips =
        std::ranges::count(model->states, model::State::Kind::second_order, &model::State::kind);
    const std::vector<Batch> computed = with_shared_reciprocals(graph, dynamics.rate_nodes);
    dynamics.force_nodes.assign(computed.begin() + position_strips, computed.end());
    dynamics.forces = add_program(dynamics.force_nodes);
    dynamics.rates = model->positions == 0 ? dynamics.forces : add_program(computed);
    dynamics.switches = std::move(locked.switches);
    if (!dynamics.switches.empty()) {
        dynamics.modes = add_program(locked.modes);
        dynamics.operands = add_program(locked.operands);
        for (const Batch& operands : locked.operands)
            dynamics.operand_nodes.insert(dynamics.operand_nodes.end(),
                                          {operands.nodes[0], operands.nodes[1]});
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
    std::vector<Batch> nodes;
    nodes.reserve(dynamics.narrows.size());
    for (const model::Narrow& narrow : dynamics.narrows)
        nodes.push_back({{narrow.node}, model::axes_of(graph, {&narrow.node, 1})});
    dynamics.narrow_count = model::size_of(graph, nodes);
    if (!nodes.empty())
        dynamics.narrow_values = add_program(nodes);
}

ReactionPrograms CompiledModel::make_reaction(const model::Reaction& reaction) {
    ReactionPrograms made;
    if (reaction.when)
        made.when = add_program(std::vector{graph.if_decided(reaction.when->node(), reaction.when->node())});
    for (const model::Assignment& assignment : reaction.set)
        made.set.push_back(add_program(assignment.value.nodes));
    return made;
}

const JacobianProgram& CompiledModel::jacobian(const Dynamics& dynamics) const {
    Lazy<JacobianProgram>& lazy = jacobians_[dynamics.locked ? 1 : 0];
    std::call_once(lazy.once, [&] {
        model::Graph extended = graph;
        std::vector<NodeId> slopes;
        if (graph.has_loops()) {
            LoopJacobian made = differentiate_loops(
                extended, with_fixed_parameters(*model, extended, dynamics.rate_nodes), border_of(*model));
            slopes = model::nodes_of(made.slopes);
            lazy.value = {std::move(made.shape), program_of(extended, made.slopes), std::move(made.assembly)};
        } else {
            std::vector<NodeId> inputs;
            inputs.reserve(model->integrated.size() + 1);
            for (std::size_t i = 0; i < model->integrated.size(); ++i)
                inputs.push_back(extended.input(model::Op::state, i));
            inputs.push_back(extended.input(model::Op::time));
            for (const auto& [i, j, node] :
                 model::differentiate(extended, model::nodes_of(dynamics.rate_nodes), inputs)) {
                lazy.value.entries.push_back({static_cast<std::uint32_t>(i), static_cast<std::uint32_t>(j)});
                slopes.push_back(node);
            }
            lazy.value.time = model->integrated.size();
            lazy.value.program = compile_program(extended, slopes);
        }
        lazy.value.constant =
            std::ranges::none_of(slopes, [&](NodeId id) { return extended.traits(id).changes; });
    });
    return lazy.value;
}

const std::shared_ptr<const Program>& CompiledModel::splitting_pass(std::size_t drifts, bool carries) const {
    using model::Op;
    auto& lazy = splitting_passes_.at((2 * drifts) + (carries ? 1 : 0));
    std::call_once(lazy.once, [&] {
        model::Graph nodes = graph;
        std::vector<Batch> rates;
        if (drifts == 0) {
            rates = with_fixed_parameters(*model, nodes, sampled.force_nodes);
        } else {
            const std::size_t size = model->positions;
            const NodeId axis = nodes.axis(0, size);
            rates.push_back({{nodes.element(nodes.input(Op::state, size), size, axis)}, {axis}});
        }
        lazy.value = compile_loops(nodes, rates,
                                   {.first_factor = model->parameter_scalars.size(),
                                    .count = std::max<std::size_t>(drifts, 1),
                                    .carries = carries});
    });
    return lazy.value;
}

std::shared_ptr<const CompiledModel> compile(std::shared_ptr<const model::Model> model) {
    return std::make_shared<const CompiledModel>(std::move(model));
}

} // namespace stepwell::engine
