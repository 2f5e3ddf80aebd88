#include "web/surface.hpp"

#include <fmt/format.h>

namespace stepwell::web {
namespace {

/// Shapes that are made of `Number`s, as a typed array over the same memory.
template <class Number, class Shape>
auto numbers_of(std::span<const Shape> shapes) {
    // NOLINTNEXTLINE(*-reinterpret-cast): only JavaScript reads them
    const auto* first = reinterpret_cast<const Number*>(shapes.data());
    return emscripten::typed_memory_view(shapes.size_bytes() / sizeof(Number), first);
}

} // namespace

std::string css_color(draw::Color color, draw::Theme theme) {
    const auto [red, green, blue, alpha] = draw::themed(color, theme);
    return fmt::format("#{:02x}{:02x}{:02x}{:02x}", red, green, blue, alpha);
}

Surface::Surface(val target) : target_(std::move(target)) {
    theme = target_["dark"].isTrue() ? draw::Theme::dark : draw::Theme::light;
}

draw::Rect Surface::area() const {
    return {0, 0, number_in(target_, "width"), number_in(target_, "height")};
}

void Surface::set_fill(draw::Color color) {
    target_.call<void>("setFill", css_color(color, theme));
}

void Surface::set_pen(const draw::Pen& pen) {
    target_.call<void>("setPen", css_color(pen.color, theme), pen.width,
                       numbers_of<double>(draw::dash_pattern(pen.dash)));
}

void Surface::fill_rect(const draw::Rect& rect, draw::Color color) {
    set_fill(color);
    target_.call<void>("fillRect", rect.left, rect.top, rect.width(), rect.height());
}

void Surface::fill_path(std::span<const std::vector<draw::Point>> outlines, draw::Color color) {
    set_fill(color);
    target_.call<void>("fillPath", array_of(outlines, [](const auto& points) {
                           return val(numbers_of<double>(std::span(points)));
                       }));
}

void Surface::stroke_path(std::span<const draw::Point> points, const draw::Pen& pen) {
    set_pen(pen);
    target_.call<void>("strokeLines", numbers_of<double>(points), points.size());
}

void Surface::stroke_segments(std::span<const draw::Segment> segments, const draw::Pen& pen) {
    set_pen(pen);
    target_.call<void>("strokeLines", numbers_of<double>(segments), 2);
}

void Surface::draw_circles(std::span<const draw::Circle> circles, draw::Color fill, const draw::Pen& edge) {
    set_fill(fill);
    set_pen(edge);
    target_.call<void>("drawCircles", numbers_of<double>(circles), fill.alpha > 0, edge.color.alpha > 0);
}

void Surface::draw_image(const draw::Rect& rect, const draw::Image& image) {
    target_.call<void>("drawImage", numbers_of<std::uint8_t>(std::span(image.pixels)), image.width, rect.left,
                       rect.top, rect.width(), rect.height());
}

void Surface::draw_text(draw::Point start, std::string_view text, int size, draw::Color color, bool upward) {
    set_fill(color);
    target_.call<void>("drawText", std::string(text), start.x, start.y, size, upward);
}

double Surface::text_width(std::string_view text, int size) const {
    return target_.call<double>("textWidth", std::string(text), size);
}

void Surface::clip(const std::optional<draw::Rect>& rect) {
    target_.call<void>("unclip");
    if (rect)
        target_.call<void>("clip", rect->left, rect->top, rect->width(), rect->height());
}

} // namespace stepwell::web
