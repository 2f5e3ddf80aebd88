#include "model/graph/walk.hpp"

#include "model/graph/loops.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::model {
namespace {

/// `Op::element` reads on from there.
double read_input(const Node& node, const Inputs& inputs, std::size_t further = 0) {
    const auto entry = [at = node.index + further](std::span<const double> values, double otherwise = NAN) {
        return at < values.size() ? values[at] : otherwise;
    };
    switch (node.op) {
    case Op::time: return inputs.time;
    case Op::state: return entry(inputs.state);
    case Op::held: return entry(inputs.held);
    case Op::parameter: return entry(inputs.parameters);
    case Op::touching: return entry(inputs.touching, 0);
    case Op::mode: return entry(inputs.modes);
    default: return node.value;
    }
}

} // namespace

/// Some elements of a pass, side by side.
struct Walk::Chunk {
    const Graph& graph;
    std::span<const std::size_t> elements;
    double* out;
    std::array<const double*, 3> arguments;

    void count(const Axes& axes, NodeId axis) const {
        const auto own = std::ranges::find(axes, axis);
        const std::size_t stride = own == axes.end() ? SIZE_MAX : count_of(graph, {own + 1, axes.end()});
        const auto size = static_cast<std::size_t>(graph[axis].value);
        for (std::size_t i = 0; i < elements.size(); ++i)
            out[i] = static_cast<double>((elements[i] / stride) % size);
    }

    void gather(const Node& node, const Inputs& inputs, const std::vector<double>* values) const {
        for (std::size_t i = 0; i < elements.size(); ++i) {
            const std::size_t place = clamped_place(arguments[1][i], node.index);
            out[i] = values != nullptr ? (*values)[place] : read_input(graph[node.args[0]], inputs, place);
        }
    }

    void apply(const Node& node) const {
        const auto [a, b, c] = arguments;
        const auto each = [&](auto value) {
            for (std::size_t i = 0; i < elements.size(); ++i)
                out[i] = value(i);
        };
        switch (node.op) { // those of addresses are worth a loop of their own
        case Op::add: return each([&](std::size_t i) { return arguments[0][i] + arguments[1][i]; });
        case Op::multiply: return each([&](std::size_t i) { return arguments[0][i] * arguments[1][i]; });
        default: break;
        }
        for (std::size_t i = 0; i < elements.size(); ++i)
            out[i] = compute(graph, node, a[i], b[i], c[i]);
    }
};

Walk::Pass::Pass(const Graph& graph, const Batch& batch)
    : axes(batch.axes), order(within_loop(graph, batch.nodes)), arguments(order.size()) {
    const auto place = [&](NodeId id) {
        return static_cast<std::uint32_t>(std::ranges::lower_bound(order, id) - order.begin());
    };
    for (std::size_t i = 0; i < order.size(); ++i)
        if (!reduces(graph[order[i]].op))
            std::ranges::transform(graph[order[i]].arguments(), arguments[i].begin(), place);
    std::ranges::transform(batch.nodes, std::back_inserter(roots), place);
}

Walk::Walk(const Graph& graph, std::span<const Batch> batches) {
    for (const Batch& batch : batches)
        passes_.emplace_back(graph, batch);
    const auto loops = [&](NodeId id) { return graph.traits(id).loops; };
    for (const NodeId id : graph.has_loops() ? reachable(graph, nodes_of(batches), loops) : Axes())
        if (const Node& node = graph[id]; reduces(node.op))
            reductions_.emplace_back(
                id, Pass(graph, {{node.args[0], node.args[1]}, graph.loop(node.index).axes}));
}

void Walk::run(const Graph& graph, const Inputs& inputs, const Pass& pass, const Visit& visit,
               const std::vector<std::size_t>* elements) {
    constexpr std::size_t most_lanes = 128;
    const std::size_t count = elements != nullptr ? elements->size() : count_of(graph, pass.axes);
    const std::size_t lanes = std::min(count, most_lanes);
    rows_.resize(std::max(rows_.size(), lanes * pass.order.size()));
    values_.resize(pass.roots.size());
    const auto row = [&](std::size_t place) { return rows_.data() + (place * lanes); };
    std::array<std::size_t, most_lanes> numbers; // NOLINT(*-member-init): filled for each chunk
    for (std::size_t first = 0; first < count; first += lanes) {
        const std::span<std::size_t> these(numbers.data(), std::min(lanes, count - first));
        for (std::size_t i = 0; i < these.size(); ++i)
            these[i] = elements != nullptr ? (*elements)[first + i] : first + i;
        for (std::size_t k = 0; k < pass.order.size(); ++k) {
            const auto [a, b, c] = pass.arguments[k];
            compute_node(graph, inputs, pass, pass.order[k],
                         {graph, these, row(k), {row(a), row(b), row(c)}});
        }
        for (std::size_t i = 0; i < these.size(); ++i) {
            for (std::size_t k = 0; k < values_.size(); ++k)
                values_[k] = row(pass.roots[k])[i];
            if (!visit(these[i], values_))
                return;
        }
    }
}

void Walk::compute_node(const Graph& graph, const Inputs& inputs, const Pass& pass, NodeId id,
                        const Chunk& chunk) {
    const Node& node = graph[id];
    if (node.op == Op::index) {
        chunk.count(pass.axes, id);
    } else if (node.op == Op::element) {
        const Node& array = graph[node.args[0]];
        chunk.gather(node, inputs,
                     reduces(array.op)      ? &arrays_[node.args[0]]
                     : array.op == Op::data ? graph.data(array.index).get()
                                            : nullptr);
    } else if (node.op <= Op::mode) {
        std::fill_n(chunk.out, chunk.elements.size(), read_input(node, inputs));
    } else {
        chunk.apply(node);
    }
}

void Walk::fill_arrays(const Graph& graph, const Inputs& inputs) {
    for (const auto& [id, pass] : reductions_) {
        const bool sums = graph[id].op == Op::sum;
        std::vector<double>& array = arrays_[id];
        array.assign(graph.loop(graph[id].index).size, sums ? 0 : INFINITY);
        run(graph, inputs, pass, [&](std::size_t, std::span<const double> values) {
            double& entry = array[clamped_place(values[1], array.size())];
            entry = sums ? entry + values[0] : entry < values[0] || std::isnan(entry) ? entry : values[0];
            return true;
        });
    }
}

std::span<const double> Walk::operator()(const Graph& graph, const Inputs& inputs) {
    fill_arrays(graph, inputs);
    results_.clear();
    for (const Pass& pass : passes_) {
        run(graph, inputs, pass, [&](std::size_t, std::span<const double> values) {
            for (const double value : values)
                results_.push_back(value);
            return true;
        });
    }
    return results_;
}

void Walk::each(const Graph& graph, const Inputs& inputs, const Visit& visit,
                const std::vector<std::size_t>* elements) {
    fill_arrays(graph, inputs);
    run(graph, inputs, passes_.front(), visit, elements);
}

} // namespace stepwell::model
