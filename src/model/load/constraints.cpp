// [[constraint]]. Each element is written out, as its gradient has a pattern of its own.
#include "model/load/loader.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::model {
namespace {

constexpr std::size_t most_constraint_rows = 100'000;
constexpr std::size_t most_constraint_nodes = 4'000'000;

/// One element of a constraint, with its sums as plain additions.
class WrittenOut {
public:
    WrittenOut(Graph& graph, std::size_t offset) : graph_(graph), offset_(offset) {}

    NodeId operator()(NodeId node, const Axes& axes, std::size_t element) {
        const NodeId root = at_element(graph_, node, axes, element);
        const std::vector<NodeId> order = within_loop(graph_, {&root, 1});
        work_ += order.size();
        if (work_ > most_constraint_nodes)
            throw Mistake(offset_,
                          "this constraint has more than 4,000,000 operations once it is written out");
        return rewrite({&root, 1}, graph_, order,
                       [&](NodeId id, const Node& made) {
                           return made.op == Op::element                    ? entry(graph_[id])
                                  : arity(made.op) == 0 || reduces(made.op) ? id
                                                                            : graph_.make(made);
                       })
            .front();
    }

private:
    NodeId entry(Node element) {
        const Node array = graph_[element.args[0]];
        if (array.op != Op::sum)
            throw Mistake(offset_,
                          "a constraint can't take the min or max over a range, which has no gradient");
        const Axes axes = graph_.loop(array.index).axes;
        auto [terms, added] = terms_.try_emplace(element.args[0]);
        if (added && count_of(graph_, axes) <= most_constraint_nodes) {
            std::size_t term = 0;
            for (const double place : evaluate(graph_, Batch{{array.args[1]}, axes}, {}))
                terms->second.emplace(place, term++);
        } else if (added) {
            throw Mistake(offset_, "a sum in a constraint can have at most 4,000,000 terms");
        }
        NodeId sum = graph_.constant(0);
        const auto [first, end] =
            terms->second.equal_range(evaluate(graph_, {&element.args[1], 1}, {}).front());
        for (auto term = first; term != end; ++term)
            sum = graph_.add(sum, (*this)(array.args[0], axes, term->second));
        return sum;
    }

    Graph& graph_;
    std::size_t offset_;
    std::size_t work_ = 0;
    std::map<NodeId, std::multimap<double, std::size_t>>
        terms_; ///< of each sum, by the entry that they go to
};

/// The first state that it reads.
const State& expect_positions(const Model& model, const Expression& zero, const std::string& name) {
    const State* first = nullptr;
    for (const NodeId id : reachable(model.graph, zero.nodes)) {
        if (model.graph[id].op != Op::state)
            continue;
        const std::string& read = model.integrated[model.graph[id].index].strip.name;
        const auto state = std::ranges::find(model.states, read, &State::name);
        if (state == model.states.end() ||
            (state->kind != State::Kind::second_order && !state->is_orientation())) {
            throw Mistake(
                zero.syntax.begin,
                fmt::format("{} reads {}, but a constraint may read only the time, orientations, and "
                            "the positions of states with an acceleration",
                            name, read));
        }
        first = first == nullptr || first->is_orientation() ? &*state : first;
    }
    if (first == nullptr)
        throw Mistake(zero.syntax.begin, name + " reads no position, so nothing can keep it zero");
    return *first;
}

/// Its multipliers are an output, which reads held scalars. Each is an energy over what is kept zero.
void add_multipliers(Loader& loader, Constraint& constraint, Checked zero, const State& body) {
    Model& model = loader.model;
    Graph& graph = model.graph;
    const Strip& rows = constraint.rows;
    constraint.multipliers = model.held.size();
    const std::vector zeros(rows.components, graph.constant(0));
    model.held.add({rows, zeros, zeros});

    Name& name = loader.lowering.names.at(rows.name);
    const Inferred length = body.is_orientation() ? Inferred{parse_unit("m").dimension}
                                                  : loader.lowering.names.at(body.name).value.dimension;
    const Inferred energy = Inferred{parse_unit("kg/s^2").dimension} * length * length;
    name.value = {.shape = zero.value.shape,
                  .dimension = model.has_units ? energy / zero.value.dimension : Inferred{}};
    const NodeId place = place_in(graph, rows.domain.axes, rows.components);
    for (std::size_t i = 0; i < rows.components; ++i) {
        zero.expression.nodes[i] = name.value.nodes[i] = graph.element(
            graph.input(Op::held, *constraint.multipliers + i), rows.size() - rows.components + 1, place);
    }
    name.read = nullptr;
    name.domain = rows.domain;
    name.symbol.index = model.definitions.size();
    model.definitions.push_back({rows.name, std::move(zero.expression), {}, true, rows.domain});
}

} // namespace

void declare_multipliers(Loader& loader) {
    for (const Fields& fields : loader.file.sections("constraint")) {
        if (const Item* item = fields.find("name")) {
            const std::string text = typed_name(text_of(*item));
            Name& name = loader.declare(text, item->offset, {Symbol::Kind::definition});
            name.reads = reads::states;
            name.read = [text, offset = item->offset]() -> Value {
                throw Mistake(offset,
                              fmt::format("the multiplier {} follows from the equations and constraints, "
                                          "so they can't read it: only outputs, events and pictures can",
                                          text));
            };
        }
    }
}

void load_constraints(Loader& loader) {
    Model& model = loader.model;
    std::vector<std::pair<Checked, const State*>> read;
    for (const Fields& fields : loader.file.sections("constraint")) {
        const std::string name = fields.find("name") != nullptr
                                     ? typed_name(fields.text("name"))
                                     : fmt::format("constraint {}", read.size() + 1);
        const Scope scope(loader, fields.find("for"));
        Checked zero = loader.check(fields["zero"], {name, reads::anything & ~reads::touching});
        const Syntax& syntax = zero.expression.syntax;
        Lowering::expect_shape(zero.value, {std::min<std::size_t>(zero.value.shape.width, 3)}, syntax, name);
        const State& body = expect_positions(model, zero.expression, name);
        const Strip rows{name, scope.domain, zero.value.shape.width, model.constraint_rows.size()};
        if (rows.first + rows.size() > most_constraint_rows)
            throw Mistake(fields.item().offset, "the model has more than 100,000 scalar constraints");
        WrittenOut written_out(model.graph, syntax.begin);
        for (std::size_t element = 0; element < rows.domain.count(); ++element)
            for (const NodeId node : zero.expression.nodes)
                model.constraint_rows.push_back(written_out(node, rows.domain.axes, element));
        model.constraints.push_back({rows});
        read.emplace_back(std::move(zero), &body);
    }
    for (std::size_t i = 0; i < read.size(); ++i)
        if (loader.lowering.names.contains(model.constraints[i].rows.name))
            add_multipliers(loader, model.constraints[i], std::move(read[i].first), *read[i].second);
}

} // namespace stepwell::model
