#include "draw/qt/qt_canvas.hpp"

#include "draw/paint/lettering.hpp"
#include "draw/qt/circle_layer.hpp"
#include "embedded/fonts.hpp"

#include <QFontDatabase>
#include <QFontMetricsF>
#include <QImage>
#include <QPainterPath>

#include <stdexcept>

namespace stepwell::draw {
namespace {

QString embedded_family() {
    static const QString family = [] {
        const std::string_view bytes = embedded::fonts().front().bytes;
        const int id = QFontDatabase::addApplicationFontFromData(
            QByteArray::fromRawData(bytes.data(), static_cast<qsizetype>(bytes.size())));
        if (id < 0) // Qt would draw boxes and report success
            throw std::runtime_error("Qt could not load the embedded font");
        return QFontDatabase::applicationFontFamilies(id).front();
    }();
    return family;
}

QPointF to_qt(Point point) {
    return {point.x, point.y};
}

QRectF to_qt(const Rect& rect) {
    return {rect.left, rect.top, rect.width(), rect.height()};
}

QPolygonF to_qt(std::span<const Point> points) {
    QPolygonF polygon;
    for (const Point point : points)
        polygon.push_back(to_qt(point));
    return polygon;
}

} // namespace

QString to_qt(std::string_view text) {
    return QString::fromStdString(plain_line(text));
}

QFont font_of(int pixels) {
    QFont font(embedded_family());
    font.setPixelSize(pixels);
    font.setStyleStrategy(QFont::NoSubpixelAntialias);
    return font;
}

QtCanvas::QtCanvas(QPaintDevice& device) : painter_(&device) {
    painter_.setRenderHint(QPainter::Antialiasing);
}

Rect QtCanvas::area() const {
    return {0, 0, 1.0 * painter_.device()->width(), 1.0 * painter_.device()->height()};
}

void QtCanvas::take(Color fill, const Pen& pen) {
    painter_.setBrush(fill.alpha > 0 ? QBrush(to_qt(themed(fill, theme))) : QBrush());
    QPen stroke(to_qt(themed(pen.color, theme)), pen.width, pen.color.alpha > 0 ? Qt::SolidLine : Qt::NoPen,
                Qt::FlatCap, Qt::RoundJoin);
    if (const std::span<const double> dashes = dash_pattern(pen.dash); !dashes.empty())
        stroke.setDashPattern({dashes.begin(), dashes.end()});
    painter_.setPen(stroke);
}

void QtCanvas::fill_rect(const Rect& rect, Color color) {
    painter_.fillRect(to_qt(rect), to_qt(themed(color, theme)));
}

void QtCanvas::fill_path(std::span<const std::vector<Point>> outlines, Color color) {
    QPainterPath path;
    for (const std::vector<Point>& outline : outlines)
        path.addPolygon(to_qt(outline));
    take(color, {});
    painter_.drawPath(path);
}

void QtCanvas::stroke_path(std::span<const Point> points, const Pen& pen) {
    if (points.size() <= 4) {
        take(no_color, pen);
        painter_.drawPolyline(to_qt(points));
        return;
    }
    // Qt fills a wide polyline as one outline, in quadratic time. Separate segments take its fast path; each
    // is a little longer than it should be, to hide the seams.
    std::vector<Segment> segments;
    for (std::size_t i = 1; i < points.size(); ++i)
        if (const Segment segment{points[i - 1], points[i]}; segment.length() > 0)
            segments.push_back({segment.from, segment.at(1 + 0.3 * pen.width / segment.length())});
    stroke_segments(segments, pen);
}

void QtCanvas::stroke_segments(std::span<const Segment> segments, const Pen& pen) {
    QList<QLineF> lines;
    for (const Segment& segment : segments)
        lines.emplace_back(to_qt(segment.from), to_qt(segment.to));
    take(no_color, pen);
    painter_.drawLines(lines);
}

void QtCanvas::draw_circles(std::span<const Circle> circles, Color fill, const Pen& edge) {
    constexpr std::size_t crowd = 64;
    if (circles.size() > crowd && edge.dash == Dash::solid) {
        const double scale = painter_.device()->devicePixelRatio();
        QImage layer =
            circle_layer(circles, themed(fill, theme), {themed(edge.color, theme), edge.width}, scale);
        layer.setDevicePixelRatio(scale);
        painter_.drawImage(QPointF(layer.offset()) / scale, layer);
        return;
    }
    take(fill, edge);
    for (const auto& [centre, radius] : circles)
        painter_.drawEllipse(to_qt(centre), radius, radius);
}

void QtCanvas::draw_image(const Rect& rect, const Image& image) {
    painter_.drawImage(to_qt(rect).toRect(), QImage(reinterpret_cast<const uchar*>(image.pixels.data()),
                                                    image.width, image.height, QImage::Format_RGBA8888));
}

void QtCanvas::draw_text(Point start, std::string_view text, int size, Color color, bool upward) {
    take(no_color, {color});
    painter_.setFont(font_of(size));
    painter_.translate(to_qt(start));
    painter_.rotate(upward ? -90 : 0);
    painter_.drawText(QPointF(), to_qt(text));
    painter_.resetTransform();
}

double QtCanvas::text_width(std::string_view text, int size) const {
    return QFontMetricsF(font_of(size)).horizontalAdvance(to_qt(text));
}

void QtCanvas::clip(const std::optional<Rect>& rect) {
    painter_.setClipRect(to_qt(rect.value_or(Rect{})).toRect(), rect ? Qt::ReplaceClip : Qt::NoClip);
}

} // namespace stepwell::draw
