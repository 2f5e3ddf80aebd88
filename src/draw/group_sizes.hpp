// How large a group's columns are in a row, in SI units.
#pragma once

#include "model/model.hpp"

#include <span>

namespace stepwell::draw {

/// The Euclidean distance between two rows; of an indexed group, at its worst element. NaN if `reference` is
/// empty.
double distance_in(const model::Group& group, std::span<const double> row, std::span<const double> reference);

/// The largest magnitude of any column; 0 if `row` is empty.
double largest_in(const model::Group& group, std::span<const double> row);

/// Over the elements: of their values, or of their lengths if they are vectors.
struct Spread {
    double least = 0;
    double mean = 0;
    double greatest = 0;
};
Spread spread_in(const model::Group& group, std::span<const double> row);

} // namespace stepwell::draw
