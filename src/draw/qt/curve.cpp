#include "draw/qt/curve.hpp"

#include "draw/qt/canvas.hpp"

#include <QPaintEngine>

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_set>

namespace stepwell::draw {
namespace {

bool is_finite(QPointF point) {
    return std::isfinite(point.x()) && std::isfinite(point.y());
}

QPolygonF one_stroke_a_column(const QPolygonF& piece) {
    QPolygonF fewer;
    for (auto first = piece.begin(); first != piece.end();) {
        const double column = std::floor(first->x());
        const auto end =
            std::find_if(first, piece.end(), [&](QPointF p) { return std::floor(p.x()) != column; });
        const auto [top, bottom] =
            std::minmax_element(first, end, [](QPointF a, QPointF b) { return a.y() < b.y(); });
        for (const auto kept : {first, std::min(top, bottom), std::max(top, bottom), end - 1})
            if (fewer.empty() || (*kept - fewer.back()).manhattanLength() >= 1)
                fewer.push_back(*kept);
        first = end;
    }
    if (fewer.back() != piece.back())
        fewer.push_back(piece.back());
    return fewer;
}

/// Drops points that lie within a fifth of a pixel of the line that replaces them.
QPolygonF straightened(const QPolygonF& piece) {
    constexpr qsizetype longest_run = 12;
    const auto hugs = [&](qsizetype from, qsizetype to) {
        const QPointF chord = piece[to] - piece[from];
        const double length_squared = QPointF::dotProduct(chord, chord);
        return std::all_of(piece.begin() + from + 1, piece.begin() + to, [&](QPointF point) {
            const QPointF offset = point - piece[from];
            const double across = chord.x() * offset.y() - chord.y() * offset.x();
            const double along = QPointF::dotProduct(chord, offset);
            return across * across < 0.04 * length_squared && along >= 0 && along <= length_squared;
        });
    };
    QPolygonF fewer{piece.front()};
    for (qsizetype from = 0; from + 1 < piece.size();) {
        qsizetype to = from + 1;
        while (to + 1 < piece.size() && to - from < longest_run && hugs(from, to + 1))
            ++to;
        fewer.push_back(piece[to]);
        from = to;
    }
    return fewer;
}

} // namespace

QPen pen_of(Style style, double width, int alpha) {
    QPen pen(to_qt(style.color, alpha), width, Qt::SolidLine, Qt::FlatCap, Qt::RoundJoin);
    switch (style.dash) {
    case Dash::solid: break;
    case Dash::dashed: pen.setDashPattern({4, 2}); break;
    case Dash::dotted: pen.setDashPattern({1, 1.5}); break;
    case Dash::dash_dot: pen.setDashPattern({5, 1.5, 1, 1.5}); break;
    }
    return pen;
}

// Cohen and Sutherland's way: slide each end along the line, so that a far end costs the near one no
// precision.
std::optional<QLineF> clipped(QLineF line, const QRectF& box) {
    std::array ends{line.p1(), line.p2()};
    if (!is_finite(ends[1] - ends[0]))
        return std::nullopt;
    const auto keep_side = [&ends](QPointF normal, double limit) {
        const std::array beyond{QPointF::dotProduct(normal, ends[0]) - limit,
                                QPointF::dotProduct(normal, ends[1]) - limit};
        if ((beyond[0] > 0) != (beyond[1] > 0)) {
            const std::size_t near = std::abs(beyond[0]) < std::abs(beyond[1]) ? 0 : 1;
            const double fraction = beyond.at(near) / (beyond.at(near) - beyond.at(1 - near));
            ends.at(beyond[0] > 0 ? 0 : 1) = ends.at(near) + (ends.at(1 - near) - ends.at(near)) * fraction;
        }
        return beyond[0] <= 0 || beyond[1] <= 0;
    };
    const bool meets = keep_side({-1, 0}, -box.left()) && keep_side({1, 0}, box.right()) &&
                       keep_side({0, -1}, -box.top()) && keep_side({0, 1}, box.bottom());
    const QRectF generous = box.adjusted(-1, -1, 1, 1);
    if (!meets || !is_inside(ends[0], generous) || !is_inside(ends[1], generous))
        return std::nullopt;
    return QLineF(ends[0], ends[1]);
}

std::vector<QPolygonF> visible_pieces(std::span<const QPointF> points, const QRectF& box) {
    std::vector<QPolygonF> pieces;
    bool joined = false;
    for (std::size_t i = 1; i < points.size(); ++i) {
        const bool ends_inside = is_inside(points[i], box);
        if (joined && ends_inside) {
            pieces.back().push_back(points[i]);
            continue;
        }
        const std::optional<QLineF> part = clipped({points[i - 1], points[i]}, box);
        if (part && joined)
            pieces.back().push_back(part->p2());
        else if (part)
            pieces.push_back({part->p1(), part->p2()});
        joined = part && ends_inside;
    }
    for (QPolygonF& piece : pieces)
        piece = straightened(one_stroke_a_column(piece));
    return pieces;
}

void draw_curve(QPainter& painter, std::span<const QPointF> points, const QRectF& box, const QPen& pen) {
    painter.setPen(pen);
    painter.setBrush(Qt::NoBrush);
    const bool is_vector = painter.paintEngine()->type() == QPaintEngine::SVG;
    for (const QPolygonF& piece : visible_pieces(points, box)) {
        if (is_vector || piece.size() <= 4) {
            painter.drawPolyline(piece);
            continue;
        }
        // Qt fills a wide polyline as one outline, in quadratic time. Separate segments take its fast path;
        // each is a little longer than it should be, to hide the seams.
        QList<QLineF> segments;
        segments.reserve(piece.size());
        for (qsizetype i = 1; i < piece.size(); ++i) {
            QLineF segment(piece[i - 1], piece[i]);
            segment.setLength(segment.length() + 0.3 * pen.widthF());
            segments.push_back(segment);
        }
        painter.drawLines(segments);
    }
}

void draw_dots(QPainter& painter, std::span<const QPointF> points, const QRectF& box, double radius) {
    painter.setPen(Qt::NoPen);
    std::unordered_set<std::int64_t> covered;
    const double cell = std::max(1.0, radius / 2);
    for (const QPointF point : points) {
        if (is_inside(point, box) &&
            covered.insert(std::llround(point.x() / cell) * 65536 + std::llround(point.y() / cell)).second) {
            painter.drawEllipse(point, radius, radius);
        }
    }
}

void draw_diamond(QPainter& painter, QPointF at, double radius, Color color) {
    painter.setPen(QPen(to_qt(color), radius / 3));
    painter.setBrush(to_qt(paper));
    painter.drawConvexPolygon(QPolygonF{at + QPointF(radius, 0), at + QPointF(0, radius),
                                        at - QPointF(radius, 0), at - QPointF(0, radius)});
}

void draw_arrow(QPainter& painter, QLineF line, const QRectF& box, const QPen& pen, double head) {
    const std::optional<QLineF> part = clipped(line, box);
    if (!part || part->length() < 1)
        return;
    const QPointF tip = part->p2();
    const QPointF back = (part->p1() - tip) * std::min(1.0, head / part->length());
    const QPointF across(-back.y() * 0.4, back.x() * 0.4);
    painter.setPen(pen);
    painter.drawLine(part->p1(), tip + back * 0.8);
    painter.setPen(Qt::NoPen);
    painter.setBrush(pen.color());
    painter.drawConvexPolygon(QPolygonF{tip, tip + back + across, tip + back - across});
}

} // namespace stepwell::draw
