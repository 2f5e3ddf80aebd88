#include "draw/qt/legend.hpp"

#include "draw/qt/canvas.hpp"
#include "draw/qt/curve.hpp"

namespace stepwell::draw {
namespace {

void paint_swatch(QPainter& painter, const Series& series, QPointF left, double em) {
    const QPointF right = left + QPointF(1.7 * em, 0);
    if (series.shape != Shape::points && series.shape != Shape::bars) {
        painter.setPen(pen_of(series, em));
        painter.drawLine(left, right);
    }
    if (series.shape != Shape::line && series.shape != Shape::region) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(to_qt(series.style.color));
        painter.drawEllipse((left + right) / 2, 0.25 * em, 0.25 * em);
    }
}

} // namespace

QPen pen_of(const Series& series, double em) {
    return pen_of(series.style, std::max(1.0, em * (series.reference ? 0.3 : 0.125)));
}

double paint_legend(QPainter& painter, std::span<const LegendEntry> entries, const QRectF& area, double em,
                    Color text) {
    const double row_height = 1.35 * em;
    QPointF at(area.left(), area.top() + row_height / 2);
    painter.setFont(font_of(0.9 * em));
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const double swatch = entries[i].series != nullptr ? 2.1 * em : 0;
        const double width = std::min(swatch + text_width(painter, entries[i].text), area.width());
        const bool last_row = at.y() + 1.5 * row_height > area.bottom();
        const double reserved = last_row && i + 1 < entries.size() ? 5 * em : 0;
        if (at.x() > area.left() && at.x() + width + reserved > area.right()) {
            if (last_row) {
                painter.setPen(to_qt(text));
                draw_text(painter, at, Qt::AlignLeft, QString("+%1 more").arg(entries.size() - i));
                break;
            }
            at = {area.left(), at.y() + row_height};
        }
        if (entries[i].series != nullptr)
            paint_swatch(painter, *entries[i].series, at, em);
        painter.setPen(to_qt(text));
        draw_text(painter, at + QPointF(swatch, 0), Qt::AlignLeft, entries[i].text, area.width() - swatch);
        at.rx() += width + 1.2 * em;
    }
    return entries.empty() ? 0 : at.y() + row_height / 2 - area.top();
}

} // namespace stepwell::draw
