// The plain evaluator of a graph, in double.
#pragma once

#include "model/graph/graph.hpp"

#include <functional>
#include <map>
#include <span>
#include <vector>

namespace stepwell::model {

/// Computes batches, at a cost that follows their nodes alone. Each call takes the graph that it was made
/// from.
class Walk {
public:
    /// Takes an element's number and values. False ends the walk.
    using Visit = std::function<bool(std::size_t element, std::span<const double> values)>;

    Walk() = default;
    Walk(const Graph& graph, std::span<const Batch> batches);

    /// All the values, valid until the next call.
    std::span<const double> operator()(const Graph& graph, const Inputs& inputs);
    /// The first batch, an element at a time: all, or those listed.
    void each(const Graph& graph, const Inputs& inputs, const Visit& visit,
              const std::vector<std::size_t>* elements = nullptr);

private:
    struct Pass {
        Pass(const Graph& graph, const Batch& batch);

        Axes axes;
        std::vector<NodeId> order;
        std::vector<std::array<std::uint32_t, 3>> arguments; ///< places in `order`
        std::vector<std::uint32_t> roots;
    };
    struct Chunk;

    void compute_node(const Graph& graph, const Inputs& inputs, const Pass& pass, NodeId id,
                      const Chunk& chunk);
    void fill_arrays(const Graph& graph, const Inputs& inputs);
    void run(const Graph& graph, const Inputs& inputs, const Pass& pass, const Visit& visit,
             const std::vector<std::size_t>* elements = nullptr);

    std::vector<std::pair<NodeId, Pass>> reductions_;
    std::vector<Pass> passes_;
    std::map<NodeId, std::vector<double>> arrays_;
    std::vector<double> rows_;
    std::vector<double> values_;
    std::vector<double> results_;
};

} // namespace stepwell::model
