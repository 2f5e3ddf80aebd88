// The canvas of a Qt widget or image.
#pragma once

#include "draw/canvas.hpp"

#include <QColor>
#include <QFont>
#include <QPainter>
#include <QString>

namespace stepwell::draw {

inline QColor to_qt(Color color) {
    return {color.red, color.green, color.blue, color.alpha};
}
/// As `plain_line` gives it.
QString to_qt(std::string_view text);
inline Point from_qt(QPointF point) {
    return {point.x(), point.y()};
}

/// The embedded DejaVu Sans. Needs a QGuiApplication.
QFont font_of(int pixels);

class QtCanvas final : public Canvas {
public:
    explicit QtCanvas(QPaintDevice& device);

    /// The whole device.
    [[nodiscard]] Rect area() const;

    void fill_rect(const Rect& rect, Color color) override;
    void fill_path(std::span<const std::vector<Point>> outlines, Color color) override;
    void stroke_path(std::span<const Point> points, const Pen& pen) override;
    void stroke_segments(std::span<const Segment> segments, const Pen& pen) override;
    void draw_circles(std::span<const Circle> circles, Color fill, const Pen& edge) override;
    void draw_image(const Rect& rect, const Image& image) override;
    void draw_text(Point start, std::string_view text, int size, Color color, bool upward) override;
    [[nodiscard]] double text_width(std::string_view text, int size) const override;
    void clip(const std::optional<Rect>& rect) override;

private:
    void take(Color fill, const Pen& pen);

    QPainter painter_;
};

} // namespace stepwell::draw
