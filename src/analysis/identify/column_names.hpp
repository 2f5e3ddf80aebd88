// What programs call their columns.
#pragma once

#include "model/model.hpp"

namespace stepwell::analysis {

struct Meaning {
    enum class Kind : std::uint8_t { nothing, time, step, scalar };

    Kind kind = Kind::nothing;
    std::size_t scalar = 0; ///< index into `Model::integrated`

    bool operator==(const Meaning&) const = default;
};

/// Of each name: the model's own, or a usual one such as "time", "vx" or "x_dot". No two mean the same.
std::vector<Meaning> meanings_of(const model::Model& model, std::span<const std::string> names);

/// Of "t,x,_,x'". Throws `model::InputError` for a name that means nothing.
std::vector<Meaning> parse_columns(const model::Model& model, std::string_view list);

/// The time, then the states and velocities in the order in which Stepwell writes them.
std::vector<std::string> usual_columns(const model::Model& model);

} // namespace stepwell::analysis
