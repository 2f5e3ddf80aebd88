// The words on a pane. `em` is the height of ordinary text, in pixels.
#pragma once

#include "draw/canvas.hpp"
#include "viewer/core/readout.hpp"

#include <span>

namespace stepwell::viewer {

/// One run's heading, across the top of the pane. Returns its lower edge.
double paint_readout(draw::Canvas& canvas, const MethodRun& run, const Readout& readout,
                     const draw::Rect& pane, double em);
/// The same for several runs, a row each.
double paint_readout_table(draw::Canvas& canvas, std::span<const MethodRun> runs,
                           std::span<const Readout> readouts, const draw::Rect& pane, double em);
/// On top of the scene: what the ring is, the last events, and any trouble.
void paint_notes(draw::Canvas& canvas, std::span<const MethodRun> runs, std::span<const Readout> readouts,
                 const draw::Rect& stage, double em);

} // namespace stepwell::viewer
