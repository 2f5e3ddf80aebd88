// A canvas that writes SVG.
#pragma once

#include "draw/canvas.hpp"

#include <string>

namespace stepwell::draw {

class SvgCanvas final : public Canvas {
public:
    SvgCanvas(int width, int height);

    /// The whole file.
    [[nodiscard]] std::string document() const;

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
    [[nodiscard]] std::string paint(std::string_view attribute, Color color) const;
    [[nodiscard]] std::string stroke(const Pen& pen) const;

    std::string text_; ///< it ends inside the group of the present clip
    int clips_ = 0;
};

} // namespace stepwell::draw
