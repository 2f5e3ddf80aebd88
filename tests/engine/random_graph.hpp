// Random graphs of every operation, and awkward numbers to give them.
#pragma once

#include "model/graph/graph.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

namespace stepwell::engine {

/// One in `rarity` is a zero, an infinity, NaN, a subnormal or the like. Either sign is as likely.
inline double awkward_number(std::mt19937& random, unsigned rarity) {
    constexpr std::array special{0.0,
                                 0.0,
                                 1.0,
                                 2.0,
                                 1e-310,
                                 1e-40,
                                 720.0,
                                 1e30,
                                 1e300,
                                 std::numeric_limits<double>::infinity(),
                                 std::numeric_limits<double>::quiet_NaN()};
    const double size = random() % rarity == 0 ? special[random() % special.size()]
                                               : static_cast<double>(random() % 30'000) / 9973;
    return random() % 2 == 0 ? size : -size;
}

/// Adds operations on `nodes` to them until there are `size`. Most are arithmetic, often on recent results.
inline void grow_graph(model::Graph& graph, std::vector<model::NodeId>& nodes, std::size_t size,
                       std::mt19937& random) {
    using model::Op;
    const std::size_t table = graph.add_table(
        {.name = "ramp", .x = {-1, 1, 2}, .y = {0, 6, 0}, .outside = model::LookupTable::Outside::hold});
    const auto pick = [&] { return random() % 3 == 0 ? nodes.back() : nodes[random() % nodes.size()]; };
    const auto from_to = [&](Op first, Op last) {
        const auto count = static_cast<unsigned>(last) - static_cast<unsigned>(first) + 1;
        return static_cast<Op>(static_cast<unsigned>(first) + (random() % count));
    };
    while (nodes.size() < size) {
        const auto kind = random() % 16;
        const std::array args{pick(), pick(), pick()};
        if (kind == 0)
            nodes.push_back(graph.constant(awkward_number(random, 8)));
        else if (kind == 1)
            nodes.push_back(graph.look_up(table, args[0]));
        else if (kind == 2)
            nodes.push_back(graph.make({.op = from_to(Op::cbrt, Op::pow), .args = args}));
        else
            nodes.push_back(
                graph.make({.op = from_to(Op::negate, kind < 9 ? Op::select : Op::divide), .args = args}));
    }
}

} // namespace stepwell::engine
