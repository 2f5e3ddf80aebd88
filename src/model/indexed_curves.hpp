// What each kind of plot shows of an indexed state or output.
#pragma once

#include "model/model.hpp"

namespace stepwell::model {

/// Adds the curves of `Model::groups[group]`: all its elements to a profile or a field; a few of them to
/// values, a drift or a path; and to a path, where all of them are.
void add_indexed_curves(Plot& plot, const Model& model, std::size_t group);

/// The curve of a profile or a field.
Curve across_indices(Coordinate y, const Domain& domain);

/// The `k`th of `picks` numbers that are spread evenly below `count`, each in the middle of its share.
inline std::size_t spread_pick(std::size_t k, std::size_t picks, std::size_t count) {
    return static_cast<std::size_t>((2 * std::uint64_t{k} + 1) * count / (2 * picks));
}

} // namespace stepwell::model
