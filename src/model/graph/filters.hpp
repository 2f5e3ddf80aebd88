// Conditions on indices and data alone, and the reductions that they thin out.
#pragma once

#include "model/graph/loops.hpp"

#include <vector>

namespace stepwell::model {

/// The part of a condition that needs only the comparisons that are `known`. It holds wherever the whole may.
NodeId may_hold(Graph& graph, NodeId condition, const std::function<bool(NodeId)>& known);

/// The first `most` elements at which a condition holds, in order. An equation between the last axis and the
/// others, as in link.to[k] == i, costs one pass over each. Throws InputError if there are too many to try.
std::vector<std::size_t> elements_where(Graph& graph, NodeId condition, const Axes& axes, std::size_t most);

struct Reduction {
    Op op = Op::sum;
    std::vector<NodeId> terms;
    Axes axes;         ///< those that it folds
    NodeId filter = 0; ///< a condition that reads only indices and data
};

/// One result for each of the terms. Throws InputError if it is beyond the limits.
std::vector<NodeId> reduce(Graph& graph, Reduction reduction);

/// The term where the condition holds, and elsewhere what leaves the reduction as it is.
NodeId masked(Graph& graph, Op op, NodeId condition, NodeId term);

} // namespace stepwell::model
