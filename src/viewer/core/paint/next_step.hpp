// The diagram of a method's next step, on a canvas.
#pragma once

#include "draw/canvas.hpp"
#include "viewer/core/step_diagram.hpp"

#include <optional>

namespace stepwell::viewer {

/// Without a diagram, it says that the run has no next step.
void paint_next_step(draw::Canvas& canvas, const std::optional<StepDiagram>& diagram, const draw::Rect& area);

} // namespace stepwell::viewer
