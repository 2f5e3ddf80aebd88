#include "viewer/qt/pane_area.hpp"

#include "draw/qt/canvas.hpp"
#include "viewer/core/readout.hpp"
#include "viewer/qt/panes.hpp"

#include <QMouseEvent>

#include <algorithm>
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
    QPainter painter(this);
    stages_ = paint_panes(painter, session, player_.look, rect());
    QStringList lines;
    for (const MethodRun& run : session.world().runs())
        lines.push_back(draw::to_qt(text_of(readout_of(session, run, player_.look.error_group))));
    setAccessibleDescription(lines.join(u'\n'));
}

QRectF PaneArea::stage_at(QPointF point) const {
    const auto found =
        std::ranges::find_if(stages_, [point](const QRectF& stage) { return stage.contains(point); });
    if (found != stages_.end())
        return *found;
    return stages_.empty() || stages_.front().isEmpty() ? rect() : stages_.front();
}

void PaneArea::wheelEvent(QWheelEvent* event) {
    const QRectF stage = stage_at(event->position());
    const QPointF offset = stage.contains(event->position()) ? event->position() - stage.center() : QPointF();
    player_.look.viewpoint.zoom_by(std::pow(1.25, event->angleDelta().y() / 120.0),
                                   {offset.x() / stage.width(), offset.y() / stage.height()});
    update();
}

void PaneArea::mousePressEvent(QMouseEvent* event) {
    dragged_from_ = event->position();
}

void PaneArea::mouseMoveEvent(QMouseEvent* event) {
    const QPointF shift = event->position() - std::exchange(dragged_from_, event->position());
    draw::Viewpoint& viewpoint = player_.look.viewpoint;
    const bool turns = player_.session().scene().parts().dimensions == 3 &&
                       event->buttons() == Qt::LeftButton && !event->modifiers().testFlag(Qt::ShiftModifier);
    if (turns) {
        viewpoint.turn_by(0.01 * shift.x(), 0.01 * shift.y());
    } else {
        const QRectF stage = stage_at(event->position());
        viewpoint.pan = {viewpoint.pan.x + shift.x() / stage.width(),
                         viewpoint.pan.y + shift.y() / stage.height()};
    }
    update();
}

void PaneArea::mouseDoubleClickEvent(QMouseEvent* event) {
    dragged_from_ = event->position();
    player_.look.viewpoint = {};
    update();
}

} // namespace stepwell::viewer
