#include "model/model.hpp"

#include <algorithm>

namespace stepwell::model {
namespace {

template <class Named>
std::optional<std::size_t> index_by_name(const std::vector<Named>& items, std::string_view name) {
    const auto found = std::ranges::find(items, name, &Named::name);
    return found == items.end() ? std::nullopt : std::optional<std::size_t>(found - items.begin());
}

} // namespace

bool Model::has_exact() const {
    return !integrated.empty() && std::ranges::all_of(states, [](const State& state) {
        return state.kind == State::Kind::held || state.exact.has_value();
    });
}

bool Model::depends_on_step() const {
    return std::ranges::any_of(events,
                               [](const Event& event) {
                                   return event.trigger == Event::Trigger::each_step &&
                                          (event.stop || !event.set.empty());
                               }) ||
           !std::ranges::all_of(contacts, &Contact::swept);
}

std::vector<NodeId> Model::contact_roots() const {
    std::vector<NodeId> roots;
    for (const Contact& contact : contacts) {
        if (contact.when)
            roots.push_back(contact.when->node());
        if (!contact.path.empty())
            roots.insert(roots.end(), contact.first.nodes.begin(), contact.first.nodes.end());
    }
    return roots;
}

const Reaction& Model::reaction(std::size_t index) const {
    if (index < events.size())
        return events[index];
    return contacts[index - events.size()];
}

std::optional<std::size_t> Model::find_column(std::string_view column) const {
    return index_by_name(columns, column);
}

std::optional<std::size_t> Model::find_group(std::string_view group) const {
    return index_by_name(groups, group);
}

std::vector<double> parameter_values(const Model& model, std::span<const Override> overrides) {
    std::vector<double> values(model.parameter_scalars.size());
    std::ranges::transform(model.parameter_scalars, values.begin(), &ParameterScalar::value);
    std::vector<bool> replaced(values.size());
    for (const Override& change : overrides) {
        values.at(change.parameter) = change.value;
        replaced[change.parameter] = true;
    }
    for (std::size_t i = 0; i < values.size() && !overrides.empty(); ++i) {
        const NodeId& definition = model.parameter_scalars[i].definition;
        if (!replaced[i] && !model.graph.is_constant(definition))
            values[i] = evaluate(model.graph, {&definition, 1}, {.parameters = values}).front();
    }
    return values;
}

RowEvaluator::RowEvaluator(const Model& model, std::span<const NodeId> nodes,
                           std::span<const double> parameters)
    : results_(nodes.size()) {
    std::unordered_map<NodeId, std::size_t> column_of;
    for (std::size_t i = 0; i < model.columns.size(); ++i)
        column_of.emplace(model.columns[i].node, i);
    for (std::size_t i = 0; i < model.graph.table_count(); ++i)
        graph_.add_table(model.graph.shared_table(i));
    std::unordered_map<NodeId, NodeId> copy_of;
    for (const NodeId id : reachable(model.graph, nodes)) {
        Node node = model.graph[id];
        if (node.op == Op::parameter) {
            node = {.value = parameters[node.index]};
        } else if (const auto column = column_of.find(id);
                   column != column_of.end() && node.op != Op::constant && node.op != Op::time) {
            node = {.op = Op::state, .index = static_cast<std::uint32_t>(column->second)};
        }
        for (std::size_t i = 0; i < arity(node.op); ++i)
            node.args[i] = copy_of.at(node.args[i]);
        copy_of[id] = graph_.make(node);
    }
    for (const NodeId id : nodes)
        roots_.push_back(copy_of.at(id));
    order_ = reachable(graph_, roots_);
    values_.resize(graph_.size());
}

std::span<const double> RowEvaluator::operator()(double t, std::span<const double> row) {
    for (const NodeId id : order_) {
        const Node& node = graph_[id];
        const auto [a, b, c] = node.args;
        if (arity(node.op) > 0)
            values_[id] = compute(graph_, node, values_[a], values_[b], values_[c]);
        else if (node.op == Op::state)
            values_[id] = row[node.index];
        else
            values_[id] = node.op == Op::time ? t : node.value;
    }
    std::ranges::transform(roots_, results_.begin(), [&](NodeId id) { return values_[id]; });
    return results_;
}

} // namespace stepwell::model
