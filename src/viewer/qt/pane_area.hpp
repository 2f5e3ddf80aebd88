// The panes in the window, with zooming, panning and turning.
#pragma once

#include "viewer/qt/panel.hpp"

#include <vector>

namespace stepwell::viewer {

/// Its accessible description is the readouts as last drawn, a line for each run.
class PaneArea : public Panel {
public:
    explicit PaneArea(Player& player);
    void refresh(const Changes& changes) override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    std::vector<draw::Rect> stages_;
    QPointF dragged_from_;
};

} // namespace stepwell::viewer
