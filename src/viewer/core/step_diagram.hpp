// How a method's next step is made, for one integrated scalar over time.
#pragma once

#include "draw/figure.hpp"
#include "viewer/core/method_run.hpp"

#include <optional>
#include <string>
#include <vector>

namespace stepwell::viewer {

/// One evaluation, in the figure's units.
struct StageSlope {
    draw::Point at;
    double slope = 0;
};

struct StepDiagram {
    /// Its series are the true curve from the step's start (empty if it couldn't be found), the line of the
    /// first slope alone, and the point where the method lands. The stages are to be drawn on top.
    draw::Figure figure;
    std::vector<StageSlope> stages;
    double length = 0; ///< of the step; negative if the run goes backward
};

/// `scalar` indexes `Model::integrated`. If the step is so short that everything would lie on one line, and
/// `magnify` allows it, the first slope's line is subtracted from all values. Nothing if the run has ended.
std::optional<StepDiagram> diagram_of_next_step(const model::Model& model, const MethodRun& shown,
                                                std::size_t scalar, bool magnify);
/// Those to offer: all, or of many a few hundred that are spread evenly.
std::vector<std::size_t> scalars_to_show(const model::Model& model);
/// The place in that list of the one to offer first: of a vector, its height.
std::size_t first_scalar_to_show(const model::Model& model);
/// The slopes and the landings, for a screen reader.
std::string text_of(const StepDiagram& diagram);

} // namespace stepwell::viewer
