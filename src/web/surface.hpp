// The canvas of the page: each call goes to a `Surface` of web/src/worker/surface.ts.
#pragma once

#include "draw/canvas.hpp"
#include "web/js.hpp"

namespace stepwell::web {

/// As CSS writes it.
std::string css_color(draw::Color color, draw::Theme theme);

class Surface final : public draw::Canvas {
public:
    explicit Surface(val target);

    [[nodiscard]] draw::Rect area() const;

    void fill_rect(const draw::Rect& rect, draw::Color color) override;
    void fill_path(std::span<const std::vector<draw::Point>> outlines, draw::Color color) override;
    void stroke_path(std::span<const draw::Point> points, const draw::Pen& pen) override;
    void stroke_segments(std::span<const draw::Segment> segments, const draw::Pen& pen) override;
    void draw_circles(std::span<const draw::Circle> circles, draw::Color fill,
                      const draw::Pen& edge) override;
    void draw_image(const draw::Rect& rect, const draw::Image& image) override;
    void draw_text(draw::Point start, std::string_view text, int size, draw::Color color,
                   bool upward) override;
    [[nodiscard]] double text_width(std::string_view text, int size) const override;
    void clip(const std::optional<draw::Rect>& rect) override;

private:
    void set_fill(draw::Color color);
    void set_pen(const draw::Pen& pen);

    val target_;
};

} // namespace stepwell::web
