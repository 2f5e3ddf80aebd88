#include "viewer/qt/pane_area.hpp"

#include "draw/qt/qt_canvas.hpp"
#include "viewer/core/controls.hpp"
#include "viewer/core/paint/panes.hpp"
#include "viewer/core/readout.hpp"

#include <QMouseEvent>

#include <cmath>

namespace stepwell::viewer {

PaneArea::PaneArea(Player& player) : Panel(player) {
    setObjectName("panes");
    setAccessibleName("Panes");
    setAttribute(Qt::WA_OpaquePaintEvent);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(200, 150);
}

void PaneArea::refresh(const Changes& changes) {
    if (changes.picture)
        update();
}

void PaneArea::paintEvent(QPaintEvent* /*event*/) {
    const Session& session = player_.session();
    draw::QtCanvas canvas(*this);
    stages_ = paint_panes(canvas, session, player_.look, canvas.area());
    QStringList lines;
    for (const MethodRun& run : session.world().runs())
        lines.push_back(draw::to_qt(text_of(readout_of(session, run, player_.look.error_group))));
    setAccessibleDescription(lines.join(u'\n'));
}

void PaneArea::wheelEvent(QWheelEvent* event) {
    zoom_view(player_, stages_, draw::from_qt(event->position()),
              std::pow(1.25, event->angleDelta().y() / 120.0));
    update();
}

void PaneArea::mousePressEvent(QMouseEvent* event) {
    dragged_from_ = event->position();
}

void PaneArea::mouseMoveEvent(QMouseEvent* event) {
    const bool pans = event->buttons() != Qt::LeftButton || event->modifiers().testFlag(Qt::ShiftModifier);
    drag_view(player_, stages_, {draw::from_qt(dragged_from_), draw::from_qt(event->position())}, pans);
    dragged_from_ = event->position();
    update();
}

void PaneArea::mouseDoubleClickEvent(QMouseEvent* event) {
    dragged_from_ = event->position();
    player_.look.viewpoint = {};
    update();
}

} // namespace stepwell::viewer
