#include "model/model.hpp"

#include "model/graph/elementary.hpp"
#include "model/suggestions.hpp"

#include <algorithm>

namespace stepwell::model {
namespace {

template <class Named>
std::optional<std::size_t> index_by_name(const std::vector<Named>& items, std::string_view name) {
    const auto found = std::ranges::find(items, name, &Named::name);
    return found == items.end() ? std::nullopt : std::optional<std::size_t>(found - items.begin());
}

} // namespace

std::string Model::constraint_name(std::size_t row) const {
    const Strip& rows = std::ranges::find_if(constraints, [&](const Constraint& each) {
                            return row < each.rows.first + each.rows.size();
                        })->rows;
    return rows.name + rows.domain.subscript((row - rows.first) / rows.components);
}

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
    std::vector<NodeId> roots = constraint_rows;
    for (const Contact& contact : contacts) {
        if (contact.when)
            roots.push_back(contact.when->node());
        if (!contact.path.empty())
            roots.insert(roots.end(), contact.first.nodes.begin(), contact.first.nodes.end());
    }
    return roots;
}

std::vector<Family> Model::families() const {
    std::vector<Family> all;
    for (std::size_t index = 0; index < events.size() + contacts.size(); ++index) {
        const std::string& whole = reaction(index).name;
        const std::string stem = whole.substr(0, whole.find('['));
        if (stem != whole && !all.empty() && all.back().name == stem)
            ++all.back().count;
        else
            all.push_back({stem, index});
    }
    return all;
}

const Reaction& Model::reaction(std::size_t index) const {
    if (index < events.size())
        return events[index];
    return contacts[index - events.size()];
}

std::optional<std::size_t> Model::find_column(std::string_view column) const {
    const std::optional<Strip::Part> part = columns.find(column);
    return part && part->size == 1 ? std::optional(part->first) : std::nullopt;
}

std::string Model::column_hint(std::string_view unknown, bool of_any_kind) const {
    std::vector<std::string> known;
    for (const Group& group : groups) {
        if (!of_any_kind && (group.held || group.kind == Group::Kind::output))
            continue;
        if (!group.domain.axes.empty() && group.name == unknown.substr(0, unknown.find_first_of("[.")))
            return "; there is " + component_name(group.name + group.domain.ranges(), group.components, 0) +
                   (group.components > 1 ? " and so on" : "");
        known.push_back(group.name);
        for (std::size_t i = 0; group.domain.axes.empty() && group.width > 1 && i < group.width; ++i)
            known.push_back(component_name(group.name, group.width, i));
    }
    std::ranges::sort(known);
    const std::vector<std::string_view> names(known.begin(), known.end());
    return did_you_mean(unknown, names);
}

std::optional<std::size_t> Model::find_group(std::string_view group) const {
    return index_by_name(groups, group);
}

NodeId node_of_column(Graph& graph, const Model& model, std::size_t column) {
    const Column own = model.columns[column];
    return at_element(graph, own.node, own.strip.domain.axes, own.offset / own.strip.components);
}

double angle_between(std::span<const double> a, std::span<const double> b) {
    double longest = 0;
    for (std::size_t first = 0; first < a.size(); first += Shape::orientation) {
        double minus = 0;
        double plus = 0; // q and -q are one orientation
        for (std::size_t i = first; i < first + Shape::orientation; ++i) {
            minus += (a[i] - b[i]) * (a[i] - b[i]);
            plus += (a[i] + b[i]) * (a[i] + b[i]);
        }
        longest = std::isnan(minus) ? minus : std::max(longest, std::min(minus, plus));
    }
    return 4 * elementary(Op::asin, std::sqrt(longest) / 2);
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
    : RowEvaluator(model, std::array{Batch{{nodes.begin(), nodes.end()}}}, parameters) {}

RowEvaluator::RowEvaluator(const Model& model, std::span<const Batch> batches,
                           std::span<const double> parameters) {
    const Graph& whole = model.graph;
    std::unordered_map<NodeId, std::size_t> outputs; // their columns
    for (const ColumnStrip& strip : model.columns.strips())
        for (std::size_t i = 0; i < strip.components && strip.domain.axes.empty(); ++i)
            if (arity(whole[strip.nodes[i]].op) > 0)
                outputs.emplace(strip.nodes[i], strip.first + i);
    for (std::size_t i = 0; i < whole.table_count(); ++i)
        graph_.add_table(whole.shared_table(i));
    const auto copy_axes = [&](Axes axes) {
        for (NodeId& axis : axes)
            axis = graph_.make(whole[axis]);
        return axes;
    };
    const auto copy = [&](NodeId id, const Node& node) {
        if (const auto output = outputs.find(id); output != outputs.end())
            return graph_.input(Op::state, output->second);
        if (reduces(node.op)) {
            const Loop& loop = whole.loop(node.index);
            return graph_.reduce(node.op, node.args[0], node.args[1], {copy_axes(loop.axes), loop.size});
        }
        switch (node.op) {
        case Op::parameter: return graph_.constant(parameters[node.index]);
        case Op::state: return graph_.input(Op::state, model.integrated[node.index].column);
        case Op::held: return graph_.input(Op::state, model.held[node.index].column);
        case Op::data: return graph_.share_data(whole, node.index);
        default: return graph_.make(node);
        }
    };
    const std::vector<NodeId> roots = nodes_of(batches);
    std::vector<Batch> own =
        merged(with_nodes(batches, rewrite(roots, whole, reachable(whole, roots), copy)));
    for (Batch& batch : own)
        batch.axes = copy_axes(batch.axes);
    walk_ = Walk(graph_, own);
}

std::span<const double> RowEvaluator::operator()(double t, std::span<const double> row) {
    return walk_(graph_, {.time = t, .state = row});
}

} // namespace stepwell::model
