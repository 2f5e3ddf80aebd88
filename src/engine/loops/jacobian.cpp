#include "engine/loops/jacobian.hpp"

#include "model/graph/walk.hpp"

#include <stepwell/control/sparse/pattern.hpp>

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

namespace stepwell::engine {
namespace {

using model::Batch;
using model::NodeId;
using model::Op;

/// The loads of a body that move: of the time, the state, or a reduction.
std::vector<NodeId> moving_loads(const model::Graph& graph, std::span<const NodeId> body) {
    std::vector<NodeId> loads =
        model::reachable(graph, body, [&](NodeId id) { return graph[id].op > Op::mode; });
    std::erase_if(loads, [&](NodeId id) { return graph[id].op > Op::mode || !graph.traits(id).moves; });
    return loads;
}

std::vector<NodeId> moving_reductions(const model::Graph& graph, std::span<const Batch> rates) {
    std::vector<NodeId> arrays = model::reachable(graph, model::nodes_of(rates));
    std::erase_if(arrays,
                  [&](NodeId id) { return !model::reduces(graph[id].op) || !graph.traits(id).moves; });
    return arrays;
}

/// Counts the terms, and picks the reductions for the border.
struct Census {
    std::set<NodeId> bordered;
    double terms = 0;

    Census(const model::Graph& graph, std::span<const Batch> rates, Border border) {
        const std::vector<NodeId> arrays = moving_reductions(graph, rates);
        std::vector<std::pair<NodeId, double>> bodies; // with their rounds: of the arrays, then of the rates
        bodies.reserve(arrays.size() + rates.size());
        for (const NodeId array : arrays)
            bodies.emplace_back(graph[array].args[0],
                                model::count_of(graph, graph.loop(graph[array].index).axes));
        for (const Batch& batch : rates)
            for (const NodeId node : batch.nodes)
                bodies.emplace_back(node, model::count_of(graph, batch.axes));
        const auto inputs_of = [&](const NodeId& body) {
            std::vector<NodeId> inputs =
                graph.traits(body).loops ? moving_loads(graph, {&body, 1}) : std::vector{body};
            for (NodeId& id : inputs)
                id = graph[id].op == Op::element ? graph[id].args[0] : id;
            return inputs;
        };
        std::map<NodeId, double> reads;
        for (const auto& [body, rounds] : bodies)
            for (const NodeId input : inputs_of(body))
                reads[input] += rounds;
        const std::size_t scalars = model::size_of(graph, rates);
        const bool may_border = border != Border::none && scalars > detail::always_dense;
        std::map<NodeId, double> row_lengths;
        for (std::size_t i = 0; i < bodies.size(); ++i) {
            double own = 0;
            for (const NodeId input : inputs_of(bodies[i].first))
                own += bodies[i].second * row_lengths.try_emplace(input, 1).first->second;
            terms += own;
            if (i >= arrays.size())
                continue;
            const auto size = static_cast<double>(graph.loop(graph[arrays[i]].index).size);
            const double length = std::min(static_cast<double>(scalars + 1), own / size);
            const double readers = reads[arrays[i]] / size;
            if (may_border && length * readers > 8 * (length + readers))
                bordered.insert(arrays[i]);
            else
                row_lengths[arrays[i]] = length;
        }
    }
};

class Chain {
public:
    Chain(model::Graph& graph, std::span<const Batch> rates, Border border) : graph_(graph) {
        JacobianShape& shape = result_.shape;
        shape.time = model::size_of(graph, rates);
        const Census census(graph, rates, border);
        for (const NodeId array : moving_reductions(graph, rates)) {
            model::Node node = graph[array];
            if (node.op == Op::least) {
                model::Least least(graph, array);
                node = graph[least.picked(node.args[0], least.own_entry(least.winners()))];
            }
            const model::Loop loop = graph.loop(node.index);
            list_products({{node.args[0]}, loop.axes}, node.args[1], 0);
            if (census.bordered.contains(array)) {
                const std::size_t first = border_firsts_[array] = shape.time + 1 + shape.border();
                const Starts starts = settle(loop.size, first, true);
                shape.border_starts.insert(shape.border_starts.end(), starts.begin() + 1, starts.end());
            } else {
                arrays_[array] = settle(loop.size, 0, false);
            }
        }
        std::size_t first = 0;
        for (const Batch& batch : model::merged(rates)) {
            list_products(batch, model::place_in(graph, batch.axes, batch.nodes.size()), first);
            first += model::size_of(graph, {&batch, 1});
        }
        settle(first, 0, true);
        const auto count = static_cast<std::uint32_t>(shape.entries.size());
        for (Assembly::Term& term : result_.assembly.terms) {
            term.to = term.to < inner_mark ? term.to : term.to - inner_mark + count;
            term.factor += count;
        }
        result_.assembly.size = count + inner_.size();
        result_.assembly.one = count;
    }

    LoopJacobian take() { return std::move(result_); }

private:
    /// Row r's entries are the values from starts[r] to starts[r + 1].
    using Starts = std::vector<std::uint32_t>;
    struct Product {
        std::uint32_t row = 0;
        Assembly::Term term; ///< to a column
    };
    /// Added to a place in `inner_`, until the number of the entries is known.
    static constexpr std::uint32_t inner_mark = 1U << 31U;

    /// A condition on the indices, where it is false the slope is 0: past a boundary, or under a mask.
    NodeId may_be_nonzero(NodeId slope) {
        const std::vector<NodeId> order = model::reachable(graph_, {&slope, 1}, [&](NodeId id) {
            return graph_.traits(id).depths != 0 && graph_[id].op > Op::mode;
        });
        return model::rewrite({&slope, 1}, graph_, order,
                              [&](NodeId id, const model::Node& node) {
                                  const auto [a, b, c] = node.args;
                                  switch (graph_.traits(id).depths == 0 ? Op::constant : node.op) {
                                  case Op::negate:
                                  case Op::divide: return a;
                                  case Op::multiply: return graph_.apply(Op::logical_and, a, b);
                                  case Op::add:
                                  case Op::subtract: return graph_.apply(Op::logical_or, a, b);
                                  case Op::select:
                                      return graph_.traits(graph_[id].args[0]).known
                                                 ? graph_.select(graph_[id].args[0], b, c)
                                                 : graph_.apply(Op::logical_or, b, c);
                                  default: return graph_.constant(graph_.is_constant(id, 0) ? 0 : 1);
                                  }
                              })
            .front();
    }

    /// Where the slope's value is among those of the program.
    NodeId place_of(NodeId slope) {
        const model::Axes axes = model::axes_of(graph_, {&slope, 1});
        const auto [entry, added] = slope_firsts_.try_emplace(slope, slope_count_);
        if (added) {
            result_.slopes.push_back({{slope}, axes});
            slope_count_ += model::count_of(graph_, axes);
        }
        const NodeId place = model::place_in(graph_, axes);
        return graph_.add(place, graph_.constant(static_cast<double>(entry->second)));
    }

    /// The first, of the time, a state or an array of the border.
    [[nodiscard]] std::size_t column_of(NodeId input) const {
        if (model::reduces(graph_[input].op))
            return border_firsts_.at(input);
        return graph_[input].op == Op::time ? result_.shape.time : graph_[input].index;
    }

    /// Node i of the body belongs to row `first + place + i`.
    void list_products(const Batch& body, NodeId place, std::size_t first) {
        const std::vector<NodeId> loads = moving_loads(graph_, body.nodes);
        for (const model::Partial& partial : model::differentiate(graph_, body.nodes, loads)) {
            const model::Node load = graph_[loads[partial.column]];
            const bool reads_array = load.op == Op::element;
            const auto array = reads_array ? arrays_.find(load.args[0]) : arrays_.end();
            const Starts* inner = array != arrays_.end() ? &array->second : nullptr;
            const std::size_t column =
                inner != nullptr ? 0 : column_of(reads_array ? load.args[0] : loads[partial.column]);
            const Batch places{{may_be_nonzero(partial.node), place,
                                reads_array ? load.args[1] : graph_.constant(0), place_of(partial.node)},
                               body.axes};
            model::Walk(graph_, {&places, 1}).each(graph_, {}, [&](std::size_t, std::span<const double> at) {
                if (at[0] == 0)
                    return true;
                const auto row =
                    static_cast<std::uint32_t>(first + partial.row + static_cast<std::size_t>(at[1]));
                const auto slope = static_cast<std::uint32_t>(at[3]);
                const std::size_t entry = reads_array ? model::clamped_place(at[2], load.index) : 0;
                if (inner == nullptr)
                    products_.push_back({row, {static_cast<std::uint32_t>(column + entry), slope, 0}});
                else
                    for (std::uint32_t k = (*inner)[entry]; k < (*inner)[entry + 1]; ++k)
                        products_.push_back({row, {inner_[k].column, slope, k}});
                return true;
            });
        }
    }

    /// Gives the listed products of each row and column one value: an entry of the result, or an inner one.
    Starts settle(std::size_t rows, std::size_t first_row, bool are_entries) {
        std::vector<Assembly::Term>& terms = result_.assembly.terms;
        Starts starts(rows + 1); // of each row's terms at first
        starts[0] = static_cast<std::uint32_t>(terms.size());
        for (const Product& product : products_)
            ++starts[product.row];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        terms.resize(starts.back());
        for (const Product& product : products_)
            terms[--starts[product.row]] = product.term;
        products_ = {};
        std::vector<JacobianShape::Entry>& values = are_entries ? result_.shape.entries : inner_;
        values.reserve(values.size() + (starts.back() - starts.front()));
        for (std::size_t row = 0; row < rows; ++row) {
            const std::span own(terms.data() + starts[row], terms.data() + starts[row + 1]);
            std::ranges::sort(own, {}, [](const Assembly::Term& term) {
                return std::tie(term.to, term.slope, term.factor);
            });
            starts[row] = static_cast<std::uint32_t>(values.size());
            for (Assembly::Term& term : own) {
                if (values.size() == starts[row] || values.back().column != term.to)
                    values.push_back({static_cast<std::uint32_t>(first_row + row), term.to});
                term.to = static_cast<std::uint32_t>(values.size() - 1) + (are_entries ? 0 : inner_mark);
            }
        }
        starts.back() = static_cast<std::uint32_t>(values.size());
        return starts;
    }

    model::Graph& graph_;
    LoopJacobian result_;
    std::map<NodeId, Starts> arrays_;             ///< in `inner_`
    std::map<NodeId, std::size_t> border_firsts_; ///< the column of each other array
    std::map<NodeId, std::size_t> slope_firsts_;
    std::size_t slope_count_ = 0;
    std::vector<JacobianShape::Entry> inner_{
        JacobianShape::Entry{}}; ///< of the reductions' Jacobians; the first is the 1
    std::deque<Product> products_;
};

} // namespace

LoopJacobian differentiate_loops(model::Graph& graph, std::span<const Batch> rates, Border border) {
    return Chain(graph, rates, border).take();
}

double count_jacobian_terms(const model::Graph& graph, std::span<const Batch> rates, Border border) {
    return Census(graph, rates, border).terms;
}

} // namespace stepwell::engine
