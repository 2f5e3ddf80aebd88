// Loops in the graph. A node that reads indices stands for one value at each of their elements.
//
// A reduction is an array, and its arguments read no index but those of its own loop. So the value of
// sum(f(i, j) for j ...) is element i of the array to whose entry i each f(i, j) is added, and a filter is
// the same over a list of the pairs that pass. Nothing else looks into an array.
#pragma once

#include "model/graph/graph.hpp"

#include <functional>
#include <span>
#include <vector>

namespace stepwell::model {

/// Of a model's state, and of any one array.
inline constexpr std::size_t scalar_limit = 10'000'000;
/// Of one reduction.
inline constexpr std::size_t term_limit = 1'000'000'000;

/// The number of their elements, or SIZE_MAX if a double can't count them.
std::size_t count_of(const Graph& graph, std::span<const NodeId> axes);
/// The number of values.
std::size_t size_of(const Graph& graph, std::span<const Batch> batches);
std::vector<NodeId> nodes_of(std::span<const Batch> batches);
/// The batches with other nodes, listed as by `nodes_of`.
std::vector<Batch> with_nodes(std::span<const Batch> batches, std::span<const NodeId> nodes);
/// The same values, with neighbours that have no axes as one batch.
std::vector<Batch> merged(std::span<const Batch> batches);

/// `reachable`, but not into arrays.
std::vector<NodeId> within_loop(const Graph& graph, std::span<const NodeId> roots);
/// Those that the nodes read.
Axes axes_of(const Graph& graph, std::span<const NodeId> roots);
/// The element's number, times `stride`.
NodeId place_in(Graph& graph, const Axes& axes, std::size_t stride = 1);
/// The array of a node's values, `stride` entries apart.
NodeId tabulate(Graph& graph, NodeId node, const Axes& axes, std::size_t stride = 1);

/// Makes the nodes of `order` again, each as `change` gives it from its id and its node on the new arguments.
/// Gives what the roots become.
std::vector<NodeId> rewrite(std::span<const NodeId> roots, const Graph& graph, std::span<const NodeId> order,
                            const std::function<NodeId(NodeId, const Node&)>& change);
/// The roots with these values for the axes.
std::vector<NodeId> substitute(Graph& graph, std::span<const NodeId> roots, const Axes& axes,
                               std::span<const NodeId> values);
/// One element of a node, which reads no axis.
NodeId at_element(Graph& graph, NodeId node, const Axes& axes, std::size_t element);

/// constant + the sum of slopes[depth] * index.
struct Affine {
    double constant = 0;
    std::array<double, most_axes> slopes{};
};
/// Of a node whose traits say that it is.
Affine affine_of(const Graph& graph, NodeId id);

/// How a reduction of `Op::least` picks its terms.
class Least {
public:
    Least(Graph& graph, NodeId array);

    /// The array of the numbers, from 1, of the first terms that are least; infinite where there is none.
    NodeId winners();
    /// The array of `term` at the winners, given an entry's winner as a node of the loop; 0 where there is
    /// none.
    NodeId picked(NodeId term, NodeId winner);
    /// The array of the least of the other terms.
    NodeId runners_up(NodeId term, NodeId winner);
    /// In the loop: the entry of an array that the term goes to.
    NodeId own_entry(NodeId array, std::size_t stride = 1);

private:
    Graph& graph_;
    NodeId array_;
    NodeId place_;
    Loop loop_;
    NodeId number_ = 0;
};

} // namespace stepwell::model
