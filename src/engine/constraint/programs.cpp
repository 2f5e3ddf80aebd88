#include "engine/constraint/programs.hpp"

namespace stepwell::engine {
namespace {

std::vector<model::NodeId> states_read(const model::Graph& graph, std::span<const model::NodeId> nodes) {
    std::vector<model::NodeId> read = model::reachable(graph, nodes);
    std::erase_if(read, [&](model::NodeId id) { return graph[id].op != model::Op::state; });
    return read;
}

std::vector<model::Bodies> tied_bodies(const model::Model& model, std::vector<std::uint32_t> slots) {
    std::ranges::sort(slots);
    const auto is_read = [&](const model::Bodies& some) {
        const model::State& state = model.states[some.state];
        const std::size_t first = state.first_velocity(model.positions) + (some.first * state.width);
        const auto slot = std::ranges::lower_bound(slots, first);
        return state.kind == model::State::Kind::second_order && slot != slots.end() &&
               *slot < first + (some.count * state.width);
    };
    const auto is_tied = [&](const model::Contact& contact) {
        return std::ranges::any_of(contact.bodies, is_read) || (contact.has_with() && is_read(contact.other));
    };
    std::vector<model::Bodies> read;
    if (std::ranges::any_of(model.contacts, is_tied))
        for (std::size_t i = 0; i < model.states.size(); ++i)
            if (const model::Bodies all{i, 0, model.states[i].domain.count()}; is_read(all))
                read.push_back(all);
    return read;
}

/// The size of the terms of each node, as far as rounding them moves it: exp(v) - 1 has 1 however small v is.
std::vector<model::NodeId> term_sizes(model::Graph& graph, std::span<const model::NodeId> roots) {
    using model::Op;
    return model::rewrite(
        roots, graph, model::within_loop(graph, roots), [&](model::NodeId id, const model::Node& sized) {
            const model::NodeId a = graph[id].args[0];
            const model::NodeId b = graph[id].args[1];
            const auto size = [&](model::NodeId node) { return graph.apply(Op::abs, node); };
            switch (sized.op) {
            case Op::add:
            case Op::subtract: return graph.add(sized.args[0], sized.args[1]);
            case Op::negate:
            case Op::abs: return sized.args[0];
            case Op::multiply:
                return graph.maximum(graph.multiply(sized.args[0], size(b)),
                                     graph.multiply(size(a), sized.args[1]));
            case Op::divide: return graph.divide(sized.args[0], size(b));
            case Op::select: return graph.select(a, sized.args[1], sized.args[2]);
            case Op::sin:
            case Op::cos: return graph.add(size(id), sized.args[0]);
            default: return model::reduces(sized.op) ? id : size(id);
            }
        });
}

} // namespace

ConstraintPrograms::ConstraintPrograms(const model::Model& model, const CompileLoops& compile_loops)
    : model_(model), graph_(model.graph) {
    const std::vector<model::NodeId>& rows = model.constraint_rows;
    std::vector<model::NodeId> places;
    std::vector<model::NodeId> rates;
    const auto add_place = [&](model::NodeId id) {
        const model::Scalar scalar = model.integrated[graph_[id].index];
        places.push_back(id);
        rates.push_back(model::at_element(graph_, scalar.rate, scalar.strip.domain.axes,
                                          scalar.offset / scalar.strip.components));
    };
    const std::vector<model::NodeId> read = states_read(graph_, rows);
    std::ranges::for_each(read, add_place);
    std::vector<model::NodeId> velocities;
    for (const model::NodeId id : states_read(graph_, rates))
        if (model.integrated[graph_[id].index].strip.components != model::Shape::orientation)
            velocities.push_back(id);
        else if (!std::ranges::binary_search(read,
                                             id)) // the rate of one part of a quaternion reads the others
            add_place(id);
    places.push_back(graph_.input(model::Op::time));
    rates.push_back(graph_.constant(1));

    const std::vector<model::NodeId> changes = model::derivatives_along(graph_, rows, places, rates);
    shape_.positions = model.positions;
    for (const model::Partial& partial : model::differentiate(graph_, changes, velocities)) {
        while (shape_.pattern.rows() < partial.row)
            shape_.pattern.end_row();
        shape_.pattern.places.push_back(graph_[velocities[partial.column]].index);
        entries_.push_back(partial.node);
    }
    while (shape_.pattern.rows() < rows.size())
        shape_.pattern.end_row();
    too_dense = !shape_.plan.plan(shape_.pattern);
    has_joints = std::ranges::any_of(shape_.pattern.places,
                                     [&](std::size_t slot) { return slot >= 2 * model.positions; });
    bodies = tied_bodies(model, shape_.pattern.places);

    std::vector<model::NodeId> outputs = rows;
    std::ranges::copy(model::derivatives_along(graph_, rows, {&places.back(), 1}, {&rates.back(), 1}),
                      std::back_inserter(outputs));
    outputs.insert(outputs.end(), entries_.begin(), entries_.end());
    std::ranges::copy(term_sizes(graph_, rows), std::back_inserter(outputs));
    std::vector<model::Batch> zeros;
    for (const model::State& state : model.states)
        if (state.algebraic)
            zeros.push_back({term_sizes(graph_, state.equation->nodes), state.domain.axes});
    if (!zeros.empty())
        zero_sizes = compile_loops(graph_, zeros);
    gradients = compile_program(graph_, outputs);
    curvature = compile_program(graph_, model::derivatives_along(graph_, changes, places, rates));
}

detail::constraint::Mechanism ConstraintPrograms::mechanism(std::span<const double> parameters) const {
    detail::constraint::Mechanism made = shape_;
    std::vector<double> masses(model_.integrated.size(), 1); // at the velocities' places
    for (const model::State& state : model_.states) {
        const std::optional<model::Expression>& given = state.inertia ? state.inertia : state.mass;
        if (!given)
            continue;
        const std::vector<double> values = model::evaluate(
            graph_, model::Batch{given->nodes, state.domain.axes}, {.parameters = parameters});
        const std::size_t first = state.first_velocity(model_.positions);
        const std::size_t repeats = state.inertia ? 1 : state.width;
        for (std::size_t i = 0; i < values.size() * repeats; ++i)
            masses[first + i] = values[i / repeats];
        for (std::size_t k = 0; state.inertia && k < state.domain.count(); ++k)
            made.rotors.push_back({state.first + (4 * k),
                                   first + (3 * k),
                                   {values[3 * k], values[(3 * k) + 1], values[(3 * k) + 2]}});
    }
    for (const std::uint32_t slot : made.pattern.places)
        made.weights.push_back(1 / masses[slot]);
    return made;
}

const std::vector<std::shared_ptr<const Program>>& ConstraintPrograms::by_row() const {
    std::call_once(once_, [&] {
        const auto& starts = shape_.pattern.starts;
        for (std::size_t row = 0; row < shape_.pattern.rows(); ++row) {
            std::vector outputs{model_.constraint_rows[row]};
            outputs.insert(outputs.end(), entries_.begin() + starts[row], entries_.begin() + starts[row + 1]);
            by_row_.push_back(compile_program(graph_, outputs));
        }
    });
    return by_row_;
}

} // namespace stepwell::engine
