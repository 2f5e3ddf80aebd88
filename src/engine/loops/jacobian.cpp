#include "engine/loops/jacobian.hpp"

#include "model/graph/walk.hpp"

#include <algorithm>
#include <map>
#include <numeric>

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

class Chain {
public:
    Chain(model::Graph& graph, std::span<const Batch> rates)
        : graph_(graph), time_(model::size_of(graph, rates)) {
        for (const NodeId array : moving_reductions(graph, rates)) {
            model::Node node = graph[array];
            if (node.op == Op::least) {
                model::Least least(graph, array);
                node = graph[least.picked(node.args[0], least.own_entry(least.winners()))];
            }
            const model::Loop loop = graph.loop(node.index);
            list_products({{node.args[0]}, loop.axes}, node.args[1], 0);
            arrays_[array] = settle(loop.size);
        }
        std::size_t first = 0;
        for (const Batch& batch : model::merged(rates)) {
            list_products(batch, model::place_in(graph, batch.axes, batch.nodes.size()), first);
            first += model::size_of(graph, {&batch, 1});
        }
        list_entries(settle(first));
    }

    LoopJacobian take() { return std::move(result_); }

private:
    /// Row r's entries are the values from starts[r] to starts[r + 1].
    using Starts = std::vector<std::uint32_t>;
    struct Product {
        std::uint32_t row = 0;
        std::uint32_t column = 0;
        std::uint32_t slope = 0;
        std::uint32_t factor = 0;

        auto operator<=>(const Product&) const = default;
    };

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

    /// Node i of the body belongs to row `first + place + i`.
    void list_products(const Batch& body, NodeId place, std::size_t first) {
        const std::vector<NodeId> loads = moving_loads(graph_, body.nodes);
        for (const model::Partial& partial : model::differentiate(graph_, body.nodes, loads)) {
            const model::Node load = graph_[loads[partial.column]];
            const bool reads_array = load.op == Op::element;
            const model::Node input = reads_array ? graph_[load.args[0]] : load;
            const Starts* inner = model::reduces(input.op) ? &arrays_.at(load.args[0]) : nullptr;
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
                if (inner == nullptr) {
                    products_.push_back(
                        {row, static_cast<std::uint32_t>(input.op == Op::time ? time_ : input.index + entry),
                         slope, 0});
                } else {
                    for (std::uint32_t k = (*inner)[entry]; k < (*inner)[entry + 1]; ++k)
                        products_.push_back({row, columns_[k], slope, k});
                }
                return true;
            });
        }
    }

    /// Gives the listed products of each row and column one value.
    Starts settle(std::size_t rows) {
        std::ranges::sort(products_);
        Starts starts(rows + 1);
        starts[0] = static_cast<std::uint32_t>(columns_.size());
        const Product* last = nullptr;
        for (const Product& product : products_) {
            if (last == nullptr || last->row != product.row || last->column != product.column) {
                columns_.push_back(product.column);
                ++starts[product.row + 1];
            }
            result_.assembly.terms.push_back(
                {static_cast<std::uint32_t>(columns_.size() - 1), product.slope, product.factor});
            last = &product;
        }
        products_ = {};
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        return starts;
    }

    /// The rates' own, which were settled last, and move to the front of the values.
    void list_entries(const Starts& starts) {
        const std::uint32_t count = starts.back() - starts.front();
        result_.entries.reserve(count);
        for (std::size_t row = 0; row + 1 < starts.size(); ++row)
            for (std::uint32_t k = starts[row]; k < starts[row + 1]; ++k)
                result_.entries.push_back({row, columns_[k]});
        for (Assembly::Term& term : result_.assembly.terms) {
            term.to = term.to >= starts.front() ? term.to - starts.front() : term.to + count;
            term.factor += count;
        }
        result_.assembly.size = columns_.size();
        result_.assembly.one = count;
    }

    model::Graph& graph_;
    std::size_t time_; ///< its column
    LoopJacobian result_;
    std::map<NodeId, Starts> arrays_;
    std::map<NodeId, std::size_t> slope_firsts_;
    std::size_t slope_count_ = 0;
    std::vector<std::uint32_t> columns_{0}; ///< of each value; the first is the 1
    std::vector<Product> products_;
};

} // namespace

LoopJacobian differentiate_loops(model::Graph& graph, std::span<const Batch> rates) {
    return Chain(graph, rates).take();
}

double count_jacobian_terms(const model::Graph& graph, std::span<const Batch> rates) {
    const auto columns = static_cast<double>(model::size_of(graph, rates) + 1);
    std::map<NodeId, double> row_lengths;
    const auto terms_of = [&](std::span<const NodeId> body, const model::Axes& axes) {
        double each = 0;
        for (const NodeId load : moving_loads(graph, body)) {
            const auto inner =
                graph[load].op == Op::element ? row_lengths.find(graph[load].args[0]) : row_lengths.end();
            each += inner == row_lengths.end() ? 1 : inner->second;
        }
        return each * static_cast<double>(model::count_of(graph, axes));
    };
    double all = 0;
    for (const NodeId array : moving_reductions(graph, rates)) {
        const model::Loop& loop = graph.loop(graph[array].index);
        const double terms = terms_of({graph[array].args.data(), 1}, loop.axes);
        row_lengths[array] = std::min(columns, terms / static_cast<double>(loop.size));
        all += terms;
    }
    for (const Batch& batch : rates)
        for (const NodeId& node : batch.nodes)
            all += graph.traits(node).loops ? terms_of({&node, 1}, batch.axes)
                                            : static_cast<double>(model::count_of(graph, batch.axes));
    return all;
}

} // namespace stepwell::engine
