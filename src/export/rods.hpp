// A model's constraints as the library's rods between particles.
#pragma once

#include "model/model.hpp"

#include <optional>
#include <vector>

namespace stepwell::exporter {

/// The particles are the elements of the second-order states, in order, and then the anchors.
struct Linkage {
    struct Rod {
        std::size_t a = 0;
        std::size_t b = 0;
        std::optional<model::NodeId> length{}; ///< a pin has none, and its `b` is an anchor
    };

    std::size_t particles = 0; ///< without the anchors
    std::vector<Rod> rods{};
    /// The coordinates of each fixed point; a missing one is 0.
    std::vector<std::vector<std::optional<model::NodeId>>> anchors{};
};

/// Every second-order state has this `width`. Throws InputError for a constraint that is no rod or pin.
Linkage find_rods(const model::Model& model, std::size_t width);

} // namespace stepwell::exporter
