// Which bodies met.
#pragma once

#include <cstddef>
#include <optional>

namespace stepwell::engine {

struct Impact {
    struct Body {
        std::size_t state = 0; ///< index into Model::states
        std::size_t element = 0;
    };

    Body body;
    std::optional<Body> other; ///< none for an obstacle
};

} // namespace stepwell::engine
