// All of a model's arithmetic as one graph of scalar operations.
#pragma once

#include "model/graph/lookup_table.hpp"
#include "model/graph/operations.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace stepwell::model {

using NodeId = std::uint32_t;

struct Node {
    Op op = Op::constant;
    std::uint32_t index = 0;      ///< which input or table
    std::array<NodeId, 3> args{}; ///< the first `arity(op)`; the rest are 0
    double value = 0;             ///< of a constant

    /// The `index` of a comparison at which nothing jumps or bends, and of a `select` whose first branch only
    /// mends the rounding of its second.
    static constexpr std::uint32_t no_switch = 1;

    [[nodiscard]] std::span<const NodeId> arguments() const { return {args.data(), arity(op)}; }
};

/// Nodes of `Op::index`, the outermost first.
using Axes = std::vector<NodeId>;
inline constexpr std::size_t most_axes = 8;

/// These nodes for each element of the axes in turn, the last axis fastest. With no axes, once.
struct Batch {
    std::vector<NodeId> nodes;
    Axes axes{};

    bool operator==(const Batch&) const = default;
};

/// What a reduction runs over, and the entries of its result.
struct Loop {
    Axes axes;
    std::size_t size = 1;

    auto operator<=>(const Loop&) const = default;
};

/// What is known of a node from the time that it is made.
struct Traits {
    /// Its bounds: infinite unless it is made of numbers, indices and data by plain arithmetic.
    double low = -std::numeric_limits<double>::infinity();
    double high = std::numeric_limits<double>::infinity();
    bool whole = false;
    bool affine = false;         ///< a constant plus multiples of indices
    bool known = true;           ///< reads only numbers, indices and data
    bool moves = false;          ///< reads the time or the state
    bool changes = false;        ///< that, or anything else that changes in a run
    bool loops = false;          ///< reads an index or an array
    bool never_negative = false; ///< by its form
    bool partial = false;        ///< may be NaN where its inputs are finite
    std::uint8_t depths = 0;     ///< a bit for the depth of each index that it reads outside an array
};

/// Nodes only ever refer to earlier ones, and equal nodes are one node. Building folds constants, and drops
/// operations that change no value (x * 1, x + 0, - -x); it never reorders arithmetic, nor turns x * 0 into
/// 0. Copy a model's graph to add to it: the ids stay valid.
class Graph {
public:
    [[nodiscard]] std::size_t size() const { return nodes_.size(); }
    const Node& operator[](NodeId id) const { return nodes_[id]; }
    [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
    [[nodiscard]] bool is_constant(NodeId id) const { return nodes_[id].op == Op::constant; }
    [[nodiscard]] bool is_constant(NodeId id, double value) const {
        return is_constant(id) && nodes_[id].value == value;
    }

    [[nodiscard]] const Traits& traits(NodeId id) const { return traits_[id]; }
    [[nodiscard]] bool has_loops() const { return has_loops_; }

    NodeId constant(double value);
    /// `Op::time`, `state`, `held`, `parameter`, `touching` or `mode`.
    NodeId input(Op op, std::size_t index = 0);
    /// Any node; for rewriting, pass a copy of one with other arguments.
    NodeId make(Node node);
    NodeId apply(Op op, NodeId a, NodeId b = 0, NodeId c = 0) { return make({.op = op, .args = {a, b, c}}); }

    NodeId add(NodeId a, NodeId b) { return apply(Op::add, a, b); }
    NodeId subtract(NodeId a, NodeId b) { return apply(Op::subtract, a, b); }
    NodeId multiply(NodeId a, NodeId b) { return apply(Op::multiply, a, b); }
    NodeId divide(NodeId a, NodeId b) { return apply(Op::divide, a, b); }
    NodeId negate(NodeId a) { return apply(Op::negate, a); }
    NodeId less(NodeId a, NodeId b) { return apply(Op::less, a, b); }
    NodeId select(NodeId condition, NodeId a, NodeId b) { return apply(Op::select, condition, a, b); }

    // Made of the primitives above. Each gives NaN for a NaN.
    NodeId power(NodeId base, NodeId exponent); ///< products and roots for small constant exponents
    NodeId sign(NodeId a);
    NodeId minimum(NodeId a, NodeId b);
    NodeId maximum(NodeId a, NodeId b);
    /// Whether the condition's answer rests on comparing a NaN. `a == a` asks about just that.
    NodeId undecided(NodeId condition);
    /// `value`, but NaN where the condition is undecided.
    NodeId if_decided(NodeId condition, NodeId value);
    /// A number that is negative just where the condition holds, and passes zero smoothly if it can. It is
    /// NaN where the condition `matters` and is undecided.
    NodeId level_of(NodeId condition, NodeId matters);
    NodeId dot(std::span<const NodeId> a, std::span<const NodeId> b);
    NodeId look_up(std::size_t table, NodeId x);

    NodeId axis(std::size_t depth, std::size_t count);
    NodeId element(NodeId array, std::size_t size, NodeId place);
    NodeId reduce(Op op, NodeId term, NodeId place, const Loop& loop);
    NodeId add_data(std::vector<double> values);
    NodeId share_data(const Graph& owner, std::size_t index);
    [[nodiscard]] const std::shared_ptr<const std::vector<double>>& data(std::size_t index) const {
        return data_[index].values;
    }
    [[nodiscard]] std::size_t data_count() const { return data_.size(); }
    [[nodiscard]] const Loop& loop(std::size_t index) const { return loops_[index]; }

    std::size_t add_table(LookupTable table);
    std::size_t add_table(std::shared_ptr<const LookupTable> table);
    [[nodiscard]] const std::shared_ptr<const LookupTable>& shared_table(std::size_t index) const {
        return tables_[index];
    }
    [[nodiscard]] std::size_t table_count() const { return tables_.size(); }
    [[nodiscard]] const LookupTable& table(std::size_t index) const { return *tables_[index]; }

private:
    [[nodiscard]] std::size_t slot_of(const Node& node) const;
    [[nodiscard]] NodeId unsigned_twin(NodeId id) const;
    std::optional<NodeId> simplify(const Node& node);
    std::optional<NodeId> simplify_sum(const Node& node);
    std::optional<NodeId> simplify_product(const Node& node);
    std::optional<NodeId> simplify_element(const Node& node);
    [[nodiscard]] Traits traits_of(const Node& node) const;
    NodeId margin_of(NodeId condition);
    NodeId intern(const Node& node);
    void grow_slots();

    struct Data {
        std::shared_ptr<const std::vector<double>> values;
        Traits traits;
    };

    std::vector<Node> nodes_;
    std::vector<Traits> traits_;
    std::vector<Data> data_;
    std::vector<Loop> loops_;
    std::map<Loop, std::uint32_t> loop_numbers_;
    bool has_loops_ = false;
    std::vector<NodeId> slots_; ///< open-addressed hash set of the nodes
    std::vector<std::shared_ptr<const LookupTable>> tables_;
};

/// The roots and every node that they read, in ascending (so computable) order.
std::vector<NodeId> reachable(const Graph& graph, std::span<const NodeId> roots);
/// The same, but for what is read only by nodes that it may not enter.
std::vector<NodeId> reachable(const Graph& graph, std::span<const NodeId> roots,
                              const std::function<bool(NodeId)>& enters);

/// The entry that `Op::element` reads.
inline std::size_t clamped_place(double place, std::size_t size) {
    return place >= static_cast<double>(size) ? size - 1 : place > 0 ? static_cast<std::size_t>(place) : 0;
}

/// `Graph::power` as a C++ function.
extern const std::string_view power_in_cpp;

/// An operation that `reads_table`. Not inline, as every instruction set calls it.
double table_operation(const LookupTable& table, Op op, double a, double b);
/// One operation on numbers: what folding and `evaluate` compute. Not for inputs.
double compute(const Graph& graph, const Node& node, double a, double b, double c);

/// An input that its span doesn't cover is NaN, or false for `touching`.
struct Inputs {
    double time = 0;
    std::span<const double> state{};
    std::span<const double> held{};
    std::span<const double> parameters{};
    std::span<const double> touching{};
    std::span<const double> modes{};
};

/// The plain, slow way to the roots' values. The engine's bytecode is the quick one.
std::vector<double> evaluate(const Graph& graph, std::span<const NodeId> roots, const Inputs& inputs);
std::vector<double> evaluate(const Graph& graph, const Batch& batch, const Inputs& inputs);

/// d outputs[row] / d inputs[column].
struct Partial {
    std::size_t row = 0;
    std::size_t column = 0;
    NodeId node = 0;
};

/// Adds the partial derivatives that aren't identically zero to the graph, and lists them by row, then
/// column. `inputs` are input nodes (state, time ...) or elements. Conditions, `floor` and table segments
/// count as constant, and a root of zero has slope 0, so that the length of a zero vector gives a finite
/// Jacobian. The comparisons that this adds are not switches: lock a model's switches first.
std::vector<Partial> differentiate(Graph& graph, std::span<const NodeId> outputs,
                                   std::span<const NodeId> inputs);
/// The outputs' rates of change, if the inputs have these.
std::vector<NodeId> derivatives_along(Graph& graph, std::span<const NodeId> outputs,
                                      std::span<const NodeId> inputs, std::span<const NodeId> rates);

} // namespace stepwell::model
