#include "draw/qt/circle_layer.hpp"

#include <algorithm>

namespace stepwell::draw {
namespace {

/// Each of the four bytes times `share` / 256.
QRgb share_of(QRgb pixel, unsigned share) {
    return (((pixel & 0xff00ff) * share >> 8) & 0xff00ff) | (((pixel >> 8 & 0xff00ff) * share) & 0xff00ff00);
}

/// How much of a pixel, out of 256, is inside an edge that lies `depth` beyond its centre.
unsigned coverage(double depth) {
    return static_cast<unsigned>(256 * std::clamp(depth + 0.5, 0.0, 1.0));
}

} // namespace

QImage circle_layer(std::span<const Circle> circles, Color fill, const Pen& edge, double scale) {
    const double half_edge = edge.color.alpha > 0 ? scale * edge.width / 2 : 0;
    const auto pixels_of = [&](const Circle& circle) {
        const double reach = scale * circle.radius + half_edge + 0.5;
        return QRectF(scale * circle.centre.x - reach, scale * circle.centre.y - reach, 2 * reach, 2 * reach)
            .toAlignedRect();
    };
    QRect whole;
    for (const Circle& circle : circles)
        whole |= pixels_of(circle);
    QImage layer(whole.size(), QImage::Format_ARGB32_Premultiplied);
    layer.setOffset(whole.topLeft());
    layer.fill(Qt::transparent);
    const QRgb inside = qPremultiply(qRgba(fill.red, fill.green, fill.blue, fill.alpha));
    const QRgb rim = qPremultiply(qRgba(edge.color.red, edge.color.green, edge.color.blue, edge.color.alpha));
    for (const Circle& circle : layer.isNull() ? circles.first(0) : circles) {
        const QRect pixels = pixels_of(circle);
        for (int y = pixels.top(); y <= pixels.bottom(); ++y) {
            auto* pixel =
                reinterpret_cast<QRgb*>(layer.scanLine(y - whole.top())) + (pixels.left() - whole.left());
            for (int x = pixels.left(); x <= pixels.right(); ++x, ++pixel) {
                const Point offset = Point{x + 0.5, y + 0.5} - circle.centre * scale;
                const double depth = scale * circle.radius - std::sqrt(dot(offset, offset));
                const unsigned filled = coverage(depth - half_edge);
                const QRgb color =
                    share_of(inside, filled) + share_of(rim, coverage(depth + half_edge) - filled);
                *pixel = color + share_of(*pixel, 256 - qAlpha(color));
            }
        }
    }
    return layer;
}

} // namespace stepwell::draw
