// The live plots under the panes.
#pragma once

#include "draw/canvas.hpp"
#include "viewer/qt/panel.hpp"

#include <vector>

namespace stepwell::viewer {

class PlotStrip : public Panel {
public:
    explicit PlotStrip(Player& player);
    void refresh(const Changes& changes) override;

    /// The plots that are shown, side by side in `area`.
    void paint_plots(draw::Canvas& canvas, const draw::Rect& area) const;

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    class Slot;
    void offer_plots();

    std::vector<Slot*> slots_;
    QStringList names_;
    std::size_t turn_ = 0; ///< one plot is redrawn a frame
    std::size_t stale_ = 0;
};

} // namespace stepwell::viewer
