// The built-in functions: the operations that have a name, and an entry for each that is made of several.
#include "model/expression/lowering.hpp"
#include "model/graph/rotations.hpp"
#include "model/random.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace stepwell::model {

/// One call of a built-in function, with its arguments lowered.
class Builtins {
public:
    struct Entry {
        std::string_view name;
        std::size_t arguments; ///< 0: two or more
        Value (Builtins::*make)();
        /// Its definition, by the width of its first argument. One of two or more takes two.
        std::array<std::string_view, Shape::orientation> cpp{};
        Op op = Op::constant;
    };

    static const std::vector<Entry>& entries() {
        static const std::vector<Entry> all = [] {
            std::vector<Entry> list = composed();
            for (const Operation& each : all_operations)
                if (each.units != Operation::Units::unnamed)
                    list.push_back({each.name, each.arity, &Builtins::single, {}, each.op});
            return list;
        }();
        return all;
    }

    static std::vector<Entry> composed() {
        // clang-format off
        return {
            {"if", 3, &Builtins::choice},
            {"rotation", 2, &Builtins::rotation,
             {"", "", "Quaternion rotation(Vec3 axis, Real angle) {\n"
              "    const Real length = std::sqrt(axis.x * axis.x + axis.y * axis.y + axis.z * axis.z);\n"
              "    const Vec3 u = std::sin(angle / 2) / length * axis;\n"
              "    return {std::cos(angle / 2), u.x, u.y, u.z};\n}"}},
            {"rotate", 2, &Builtins::rotate,
             {"", "", "", "Vec3 rotate(Quaternion q, Vec3 v) {\n"
              "    const Vec3 u = 2 * Vec3{q.y * v.z - q.z * v.y, q.z * v.x - q.x * v.z, q.x * v.y - q.y * v.x};\n"
              "    return v + q.w * u + Vec3{q.y * u.z - q.z * u.y, q.z * u.x - q.x * u.z, q.x * u.y - q.y * u.x};\n}"}},
            {"unrotate", 2, &Builtins::rotate,
             {"", "", "", "Vec3 unrotate(Quaternion q, Vec3 v) {\n"
              "    const Vec3 u = 2 * Vec3{q.y * v.z - q.z * v.y, q.z * v.x - q.x * v.z, q.x * v.y - q.y * v.x};\n"
              "    return v - q.w * u + Vec3{q.y * u.z - q.z * u.y, q.z * u.x - q.x * u.z, q.x * u.y - q.y * u.x};\n}"}},
            {"uniform", 2, &Builtins::random},
            {"normal", 2, &Builtins::random},
            {"sign", 1, &Builtins::sign, {"Real sign(Real a) { return a > 0 ? 1 : a < 0 ? -1 : a - a; }"}},
            {"mod", 2, &Builtins::modulo,
             {"Real mod(Real a, Real b) {\n"
              "    const Real rest = a - b * std::floor(a / b);\n"
              "    return rest / b < 0 || rest / b >= 1 ? 0 : rest; // by rounding, at a multiple of b\n}"}},
            {"min", 0, &Builtins::extreme,
             {"Real least(Real a, Real b) { return a < b || std::isnan(a) ? a : b; }"}},
            {"max", 0, &Builtins::extreme,
             {"Real greatest(Real a, Real b) { return a > b || std::isnan(a) ? a : b; }"}},
            {"clamp", 3, &Builtins::clamp,
             {"Real clamp(Real a, Real low, Real high) {\n"
              "    a = a > low || std::isnan(a) ? a : low;\n"
              "    return a < high || std::isnan(a) ? a : high;\n}"}},
            {"dot", 2, &Builtins::dot,
             {"Real dot(Real a, Real b) { return a * b; }",
              "Real dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }",
              "Real dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }"}},
            {"norm", 1, &Builtins::norm,
             {"Real norm(Real a) { return std::abs(a); }",
              "Real norm(Vec2 a) { return std::sqrt(a.x * a.x + a.y * a.y); }",
              "Real norm(Vec3 a) { return std::sqrt(a.x * a.x + a.y * a.y + a.z * a.z); }"}},
            {"cross", 2, &Builtins::cross,
             {"", "Real cross(Vec2 a, Vec2 b) { return a.x * b.y - a.y * b.x; }",
              "Vec3 cross(Vec3 a, Vec3 b) {\n"
              "    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};\n}"}},
        };
        // clang-format on
    }

    Builtins(Lowering& lowering, Syntax& call, const Entry& entry)
        : lowering_(lowering), graph_(lowering.graph_), call_(call), entry_(entry) {
        expect_arguments(call, entry.arguments > 0 ? entry.arguments
                                                   : std::max<std::size_t>(2, call.children.size()));
        for (Syntax& child : call.children) {
            const bool branch = entry.name == "if" && !values_.empty() && values_[0].shape.condition;
            if (branch)
                lowering.around.conditions.emplace_back(node(0), values_.size() == 1);
            values_.push_back(entry.name == "if" || entry.make == &Builtins::rotate
                                  ? lowering.visit(child)
                                  : lowering.number_operand(child));
            if (branch)
                lowering.around.conditions.pop_back();
        }
    }

private:
    [[nodiscard]] std::string what() const {
        return fmt::format("{} argument of {}", values_.size() == 1 ? "the" : "this", entry_.name);
    }
    [[nodiscard]] NodeId node(std::size_t i) const { return values_[i].nodes[0]; }

    /// The dimension of arguments that must be scalars of one dimension.
    Inferred alike() {
        Value joined{.zero = true};
        for (std::size_t i = 0; i < values_.size(); ++i) {
            Lowering::expect_shape(values_[i], {}, call_.children[i], what());
            lowering_.join(joined, values_[i], call_.children[i], what());
        }
        return joined.dimension;
    }

    void warn_of_bare_angle(const Value& angle) {
        if (angle.bare && std::abs(*angle.bare) > 2 * std::numbers::pi) {
            lowering_.warn(
                call_.begin,
                fmt::format("{0} takes radians, and {1} has no unit: for degrees write {1}[deg] or "
                            "\"{1} deg\" (and {1}[rad] if radians are meant)",
                            entry_.name, *angle.bare));
        }
    }

    Value single() {
        using enum Operation::Units;
        const Operation::Units units = operation(entry_.op).units;
        if (entry_.op == Op::abs && values_[0].shape.width > 1)
            throw Mistake(call_.begin, "abs takes a scalar: for a vector's length write norm(...)");
        if (units == angle)
            warn_of_bare_angle(values_[0]);
        const Inferred given = alike();
        for (std::size_t i = 0; i < values_.size() && (units == none || units == angle); ++i)
            lowering_.expect_dimension(values_[i], {}, call_.children[i], what());
        return {.nodes = {graph_.apply(entry_.op, node(0), node(values_.size() - 1))},
                .dimension = units == kept   ? given
                             : units == root ? power(given, {1, 2})
                                             : Inferred{}};
    }

    Value sign() {
        alike();
        return {.nodes = {graph_.sign(node(0))}};
    }

    Value modulo() {
        const NodeId b = node(1);
        const NodeId rest =
            graph_.subtract(node(0), graph_.multiply(b, graph_.apply(Op::floor, graph_.divide(node(0), b))));
        // At a multiple of b, rounding can leave the rest just below zero, or at b itself.
        const NodeId share = graph_.divide(rest, b);
        const NodeId zero = graph_.constant(0);
        const auto mending = [&](Op op, std::array<NodeId, 3> args) {
            return graph_.make({.op = op, .index = Node::no_switch, .args = args});
        };
        const NodeId outside = graph_.apply(Op::logical_or, mending(Op::less, {share, zero}),
                                            mending(Op::less_equal, {graph_.constant(1), share}));
        return {.nodes = {lowering_.exact_in_float(mending(Op::select, {outside, zero, rest}))},
                .dimension = alike()};
    }

    Value extreme() {
        NodeId result = node(0);
        for (std::size_t i = 1; i < values_.size(); ++i)
            result = entry_.name == "min" ? graph_.minimum(result, node(i)) : graph_.maximum(result, node(i));
        return {.nodes = {result}, .dimension = alike()};
    }

    Value clamp() {
        if (graph_.is_constant(node(1)) && graph_.is_constant(node(2)) &&
            graph_[node(1)].value > graph_[node(2)].value) {
            throw Mistake(call_.begin, "the bounds are the wrong way round: write clamp(x, low, high)");
        }
        return {.nodes = {graph_.minimum(graph_.maximum(node(0), node(1)), node(2))}, .dimension = alike()};
    }

    /// Scalars are vectors of one, so that a force can be written once for any number of dimensions.
    Value dot() {
        Lowering::expect_shape(values_[1], values_[0].shape, call_.children[1], what());
        lowering_.count(2 * (values_[0].shape.width - 1), call_);
        return {.nodes = {graph_.dot(values_[0].components(), values_[1].components())},
                .dimension = values_[0].dimension * values_[1].dimension};
    }

    Value norm() {
        const std::span<const NodeId> v = values_[0].components();
        lowering_.count((2 * v.size()) - 1, call_);
        return {
            .nodes = {v.size() == 1 ? graph_.apply(Op::abs, v[0]) : graph_.apply(Op::sqrt, graph_.dot(v, v))},
            .dimension = values_[0].dimension};
    }

    Value cross() {
        const Value& a = values_[0];
        const Value& b = values_[1];
        if (a.shape.width == 1)
            throw Mistake(call_.begin, "cross takes two vectors");
        Lowering::expect_shape(b, a.shape, call_.children[1], what());
        const auto minor = [&](std::size_t i, std::size_t j) {
            lowering_.count(3, call_);
            const NodeId forward = graph_.multiply(a.nodes[i], b.nodes[j]);
            return graph_.subtract(forward, graph_.multiply(a.nodes[j], b.nodes[i]));
        };
        if (a.shape.width == 2)
            return {.nodes = {minor(0, 1)}, .dimension = a.dimension * b.dimension};
        return {{minor(1, 2), minor(2, 0), minor(0, 1)}, a.shape, a.dimension * b.dimension};
    }

    /// uniform(low, high) and normal(mean, sd). Each component is drawn by itself.
    Value random() {
        const bool uniform = entry_.name == "uniform";
        Lowering::expect_shape(values_[1], values_[0].shape, call_.children[1], what());
        lowering_.join(values_[0], values_[1], call_.children[1], what());
        Value result{.shape = values_[0].shape, .dimension = values_[0].dimension};
        for (std::size_t i = 0; i < result.shape.width; ++i) {
            const NodeId a = values_[0].nodes[i];
            const NodeId b = values_[1].nodes[i];
            const NodeId spread = uniform ? graph_.subtract(b, a) : b;
            if (graph_.is_constant(spread) && graph_[spread].value < 0) {
                throw Mistake(call_.children[1].begin,
                              uniform ? "uniform(low, high) needs high to be at least low"
                                      : "normal(mean, sd) needs sd to be at least 0");
            }
            const NodeId sample = lowering_.draw(call_, uniform ? unit_sample : normal_sample);
            result.nodes[i] = graph_.add(a, graph_.multiply(spread, sample));
        }
        return result;
    }

    Value rotation() {
        Lowering::expect_shape(values_[0], {3}, call_.children[0], "the axis of rotation");
        Lowering::expect_shape(values_[1], {}, call_.children[1], "the angle of rotation");
        lowering_.expect_dimension(values_[1], {}, call_.children[1], "the angle of rotation");
        warn_of_bare_angle(values_[1]);
        lowering_.count(12, call_);
        return {rotation_about(graph_, values_[0].components(), node(1)), {Shape::orientation}};
    }

    Value rotate() {
        Lowering::expect_shape(values_[0], {Shape::orientation}, call_.children[0], what());
        Lowering::expect_shape(values_[1], {3}, call_.children[1], what());
        lowering_.count(30, call_);
        const auto [x, y, z] =
            rotated(graph_, values_[0].components(), values_[1].components(), entry_.name == "unrotate");
        return {{x, y, z}, {3}, values_[1].dimension};
    }

    Value choice() {
        Lowering::expect_shape(values_[0], {.condition = true}, call_.children[0],
                               "the first argument of if");
        Lowering::expect_shape(values_[2], values_[1].shape, call_.children[2], "this branch");
        lowering_.join(values_[1], values_[2], call_.children[2], "this branch");
        Value result{.shape = values_[1].shape, .dimension = values_[1].dimension};
        for (std::size_t i = 0; i < result.shape.width; ++i) {
            const NodeId chosen = graph_.select(node(0), values_[1].nodes[i], values_[2].nodes[i]);
            result.nodes[i] = result.shape.condition ? chosen : graph_.if_decided(node(0), chosen);
        }
        return result;
    }

    Lowering& lowering_;
    Graph& graph_;
    Syntax& call_;
    const Entry& entry_;
    std::vector<Value> values_;
};

std::vector<std::string_view> builtin_functions() {
    std::vector<std::string_view> names{"touching", "sum", "mean"};
    for (const Builtins::Entry& entry : Builtins::entries())
        names.push_back(entry.name);
    return names;
}

bool is_builtin_function(std::string_view name) {
    static const std::vector<std::string_view> names = builtin_functions();
    return std::ranges::find(names, name) != names.end();
}

std::string_view builtin_in_cpp(std::string_view name, std::size_t width) {
    return std::ranges::find(Builtins::entries(), name, &Builtins::Entry::name)->cpp.at(width - 1);
}

Value Lowering::call_builtin(Syntax& syntax) {
    syntax.symbol = {Symbol::Kind::builtin};
    if (syntax.text == "touching") {
        expect_arguments(syntax, 1);
        Syntax& argument = syntax.children[0];
        const Name* contact = argument.kind == Syntax::Kind::name || argument.kind == Syntax::Kind::element
                                  ? find(argument)
                                  : nullptr;
        if (contact == nullptr || contact->symbol.kind != Symbol::Kind::contact)
            throw Mistake(argument.begin, "touching takes the name of a [[contact]]");
        expect_readable(syntax, reads::touching);
        argument.symbol = contact->symbol;
        if (argument.kind == Syntax::Kind::element)
            return element(argument, *contact, contact->value);
        return {.nodes = {graph_.input(Op::touching, contact->symbol.index)}, .shape = {.condition = true}};
    }
    if (syntax.text == "sum" || syntax.text == "mean")
        throw Mistake(syntax.begin,
                      fmt::format("{0} needs a range, as in {0}(u[i] for i in 1..N)", syntax.text));
    const auto entry = std::ranges::find(Builtins::entries(), syntax.text, &Builtins::Entry::name);
    if (entry == Builtins::entries().end())
        refuse_unknown(syntax);
    Builtins call(*this, syntax, *entry);
    const std::size_t first = graph_.size();
    Value result = (call.*entry->make)();
    note_switches(first, syntax);
    return result;
}

} // namespace stepwell::model
