// One scalar for each element of a domain: reading it from a row, and fitting it to a picture.
#pragma once

#include "draw/figure.hpp"
#include "model/model.hpp"

#include <optional>
#include <span>
#include <vector>

namespace stepwell::draw {

class ElementReader {
public:
    ElementReader(const model::Model& model, const model::Coordinate& coordinate, const model::Domain& domain,
                  std::span<const double> parameters);

    /// In SI units.
    std::vector<double> operator()(double t, std::span<const double> row);

private:
    std::size_t count_;
    std::size_t column_;
    std::size_t stride_;
    std::optional<model::RowEvaluator> evaluate_; ///< unless they are simply columns
};

/// The values against the one index, thinned to about `capacity` points with no extreme lost.
std::vector<Point> profile_of(const model::Curve& curve, std::span<const double> values,
                              std::size_t capacity);

/// The first index across and the second upward, pooled into at most `most_cells` a side. Of a third index,
/// the middle. With one index there is one row.
Field field_of(const model::Curve& curve, std::span<const double> values, std::size_t most_cells);

/// A figure of that field, with square cells.
Figure field_figure(const model::Curve& curve, std::span<const double> values);

} // namespace stepwell::draw
