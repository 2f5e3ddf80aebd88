#include "export/rods.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::exporter {
namespace {

using model::NodeId;
using model::Op;

/// One coordinate of a particle, less that of another or of a fixed point.
struct Offset {
    std::size_t scalar = 0;
    std::optional<std::size_t> other{};
    std::optional<NodeId> fixed{};
};

std::optional<Offset> offset_of(const model::Model& model, NodeId id) {
    const model::Graph& graph = model.graph;
    const auto is_position = [&](NodeId node) {
        return graph[node].op == Op::state && graph[node].index < model.positions;
    };
    if (is_position(id))
        return Offset{graph[id].index};
    if (graph[id].op != Op::subtract)
        return std::nullopt;
    auto [a, b, unused] = graph[id].args;
    if (!is_position(a) || (is_position(b) && graph[b].index < graph[a].index))
        std::swap(a, b);
    if (is_position(a) && is_position(b))
        return Offset{graph[a].index, graph[b].index};
    return is_position(a) && !graph.traits(b).changes ? std::optional(Offset{graph[a].index, {}, b})
                                                      : std::nullopt;
}

/// Lists what is squared in a sum of up to three squares. False if it is no such sum.
bool list_squared(const model::Graph& graph, NodeId id, std::vector<NodeId>& parts, int depth = 0) {
    const auto [a, b, unused] = graph[id].args;
    if (graph[id].op == Op::add && depth < 2)
        return list_squared(graph, a, parts, depth + 1) && list_squared(graph, b, parts, depth + 1);
    parts.push_back(a);
    return graph[id].op == Op::multiply && a == b;
}

/// Adds a rod, if these are the coordinates of the vector between its ends.
bool add_rod(const model::Model& model, std::size_t width, std::span<const NodeId> parts,
             std::optional<NodeId> length, Linkage& linkage) {
    std::vector<Offset> offsets;
    for (const NodeId part : parts)
        if (const std::optional<Offset> offset = offset_of(model, part))
            offsets.push_back(*offset);
    if (parts.size() != width || offsets.size() != width)
        return false;
    std::ranges::sort(offsets, {}, &Offset::scalar);
    const std::size_t a = offsets[0].scalar / width;
    const std::optional<std::size_t> other = offsets[0].other;
    std::vector<std::optional<NodeId>> anchor;
    for (std::size_t axis = 0; axis < width; ++axis) {
        const auto expected = other ? std::optional((*other / width * width) + axis) : std::nullopt;
        if (offsets[axis].scalar != (a * width) + axis || offsets[axis].other != expected)
            return false;
        anchor.push_back(offsets[axis].fixed);
    }
    linkage.rods.push_back({a, other ? *other / width : linkage.particles + linkage.anchors.size(), length});
    if (!other)
        linkage.anchors.push_back(anchor);
    return length || !other;
}

bool add_distance(const model::Model& model, std::size_t width, NodeId zero, Linkage& linkage) {
    const model::Graph& graph = model.graph;
    auto [distance, length, unused] = graph[zero].args;
    if (graph.traits(length).changes)
        std::swap(distance, length);
    std::vector<NodeId> parts;
    return graph[zero].op == Op::subtract && !graph.traits(length).changes &&
           graph[distance].op == Op::sqrt && list_squared(graph, graph[distance].args[0], parts) &&
           add_rod(model, width, parts, length, linkage);
}

} // namespace

Linkage find_rods(const model::Model& model, std::size_t width) {
    Linkage linkage{.particles = model.positions / width};
    for (const model::Constraint& constraint : model.constraints) {
        const model::Strip& rows = constraint.rows;
        for (std::size_t row = rows.first; row < rows.first + rows.size(); row += rows.components) {
            const auto zero = std::span(model.constraint_rows).subspan(row, rows.components);
            if (zero.size() == 1 ? add_distance(model, width, zero[0], linkage)
                                 : add_rod(model, width, zero, std::nullopt, linkage))
                continue;
            throw model::InputError(fmt::format(
                "{} can't be exported: in C++ a constraint is a rod, norm(a - b) - length, where a is a "
                "position and b is another or a fixed point; or a pin, a - b, where b is a fixed point",
                model.constraint_name(row)));
        }
    }
    return linkage;
}

} // namespace stepwell::exporter
