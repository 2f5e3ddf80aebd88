#include "draw/elements.hpp"

#include "draw/pooling.hpp"
#include "draw/trace.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::draw {
namespace {

constexpr std::size_t most_field_cells = 1024; // along a side

/// Of the shares into which `picks` divide an index.
std::vector<double> share_centres(const model::Domain::Index& index, std::size_t picks) {
    const double share = static_cast<double>(index.count) / static_cast<double>(picks);
    std::vector<double> centres(picks);
    for (std::size_t k = 0; k < picks; ++k)
        centres[k] = static_cast<double>(index.first) - 0.5 + (static_cast<double>(k) + 0.5) * share;
    return centres;
}

} // namespace

ElementReader::ElementReader(const model::Model& model, const model::Coordinate& coordinate,
                             const model::Domain& domain, std::span<const double> parameters)
    : count_(domain.count()), column_(coordinate.column.value_or(0)), stride_(coordinate.stride) {
    if (!coordinate.column)
        evaluate_.emplace(model, std::vector{model::Batch{{coordinate.node}, domain.axes}}, parameters);
}

std::vector<double> ElementReader::operator()(double t, std::span<const double> row) {
    if (evaluate_)
        row = (*evaluate_)(t, row);
    std::vector<double> values(count_);
    for (std::size_t k = 0; k < count_; ++k)
        values[k] = row[column_ + k * stride_];
    return values;
}

std::vector<Point> profile_of(const model::Curve& curve, std::span<const double> values,
                              std::size_t capacity) {
    Trace trace(capacity);
    const auto first = static_cast<double>(curve.domain.indices.front().first);
    for (std::size_t k = 0; k < values.size(); ++k)
        trace.add({first + static_cast<double>(k), curve.y.unit.shown(values[k])});
    return trace.points();
}

Field field_of(const model::Curve& curve, std::span<const double> values, std::size_t most_cells) {
    std::vector<model::Domain::Index> indices = curve.domain.indices;
    indices.resize(3, {.first = 0, .count = 1});
    const std::size_t across = indices[0].count;
    const std::size_t upward = indices[1].count;
    const std::size_t deep = indices[2].count;
    Field field{.value = {.name = curve.y.label, .unit = curve.y.unit.text},
                .x = share_centres(indices[0], std::min(across, most_cells)),
                .y = share_centres(indices[1], std::min(upward, most_cells))};
    const auto cell = [&](std::size_t i, std::size_t j) {
        return values[(i * upward + j) * deep + deep / 2];
    };
    const auto share = [](std::size_t k, std::size_t shares, std::size_t count) {
        const auto edge = [&](std::uint64_t n) { return static_cast<std::size_t>(n * count / shares); };
        return Block{edge(k), edge(k + 1)};
    };
    const double usual = field.x.size() * field.y.size() < across * upward ? finite_mean(values) : 0;
    field.cells.resize(field.x.size() * field.y.size());
    std::vector<Block> rows(field.y.size());
    for (std::size_t j = 0; j < rows.size(); ++j)
        rows[j] = share(j, rows.size(), upward);
    for (std::size_t i = 0; i < field.x.size(); ++i) {
        const Block column = share(i, field.x.size(), across);
        for (std::size_t j = 0; j < rows.size(); ++j)
            field.cells[j * field.x.size() + i] = curve.y.unit.shown(pooled(column, rows[j], usual, cell));
    }
    return field;
}

Figure field_figure(const model::Curve& curve, std::span<const double> values) {
    const std::vector<model::Domain::Index>& indices = curve.domain.indices;
    const auto [fewer, more] = std::minmax(indices[0].count, indices[1].count);
    Figure figure{.x = {.name = indices[0].name},
                  .y = {.name = indices[1].name},
                  .field = field_of(curve, values, most_field_cells),
                  .equal_aspect = more <= 10 * fewer}; // or it would be a sliver
    if (indices.size() > 2) {
        figure.field->value.name +=
            fmt::format(" at {} = {}", indices[2].name,
                        indices[2].first + static_cast<std::int64_t>(indices[2].count / 2));
    }
    return figure;
}

} // namespace stepwell::draw
