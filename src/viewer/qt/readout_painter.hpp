// The words on a pane. `em` is the height of ordinary text, in pixels.
#pragma once

#include "viewer/core/readout.hpp"

#include <QPainter>

#include <span>

namespace stepwell::viewer {

/// One run's heading, across the top of the pane. Returns its lower edge.
double paint_readout(QPainter& painter, const MethodRun& run, const Readout& readout, const QRectF& pane,
                     double em);
/// The same for several runs, a row each.
double paint_readout_table(QPainter& painter, std::span<const MethodRun> runs,
                           std::span<const Readout> readouts, const QRectF& pane, double em);
/// On top of the scene: what the ring is, the last events, and any trouble.
void paint_notes(QPainter& painter, std::span<const MethodRun> runs, std::span<const Readout> readouts,
                 const QRectF& stage, double em);

} // namespace stepwell::viewer
