#include "draw/svg_canvas.hpp"

#include "draw/png_url.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <array>

namespace stepwell::draw {
namespace {

/// Of DejaVu Sans, from the space to the tilde, in hundredths of its size.
constexpr std::array<std::uint8_t, 95> letter_widths{
    32, 40, 46, 84, 64, 95, 78, 27, 39,  39, 50, 84, 32, 36, 32, 34, 64, 64, 64, 64, 64, 64, 64, 64,
    64, 64, 34, 34, 84, 84, 84, 53, 100, 68, 69, 70, 77, 63, 58, 77, 75, 29, 29, 66, 56, 86, 75, 79,
    60, 79, 69, 63, 61, 73, 68, 99, 69,  61, 69, 39, 34, 39, 84, 50, 50, 61, 63, 55, 63, 62, 35, 63,
    63, 28, 28, 58, 28, 97, 63, 61, 63,  63, 41, 52, 39, 63, 59, 82, 59, 59, 52, 64, 34, 64, 84};
constexpr double other_letter_width = 62; // for each column that it takes on a terminal

std::string path_data(std::span<const Point> points) {
    std::string data;
    for (const Point point : points)
        data += fmt::format("{}{:.2f} {:.2f}", data.empty() ? 'M' : 'L', point.x, point.y);
    return data;
}

std::string place_of(const Rect& rect) {
    return fmt::format(R"( x="{:g}" y="{:g}" width="{:g}" height="{:g}")", rect.left, rect.top,
                       std::max(rect.width(), 0.0), std::max(rect.height(), 0.0));
}

std::string xml_text(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        switch (letter) {
        case '<': escaped += "&lt;"; break;
        case '>': escaped += "&gt;"; break;
        case '&': escaped += "&amp;"; break;
        default: escaped += letter;
        }
    }
    return escaped;
}

} // namespace

SvgCanvas::SvgCanvas(int width, int height)
    : text_(fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg width="{0}" height="{1}" viewBox="0 0 {0} {1}" xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"
 fill="none" fill-rule="evenodd" stroke-linejoin="round" font-family="DejaVu Sans, Verdana, sans-serif">
<title>Stepwell</title>
<g>
)",
                        width, height)) {}

std::string SvgCanvas::document() const {
    return text_ + "</g>\n</svg>\n";
}

std::string SvgCanvas::paint(std::string_view attribute, Color color) const {
    if (color.alpha == 0)
        return "";
    const auto [r, g, b, alpha] = themed(color, theme);
    return fmt::format(R"( {}="#{:02x}{:02x}{:02x}")", attribute, r, g, b) +
           (alpha < 255 ? fmt::format(R"( {}-opacity="{:.3f}")", attribute, alpha / 255.0) : "");
}

std::string SvgCanvas::stroke(const Pen& pen) const {
    std::string dashes;
    for (const double length : dash_pattern(pen.dash))
        dashes += fmt::format("{}{:.2f}", dashes.empty() ? "" : " ", length * pen.width);
    return paint("stroke", pen.color) + fmt::format(R"( stroke-width="{:.2f}")", pen.width) +
           (dashes.empty() ? "" : fmt::format(R"( stroke-dasharray="{}")", dashes));
}

void SvgCanvas::fill_rect(const Rect& rect, Color color) {
    text_ += fmt::format("<rect{}{}/>\n", place_of(rect), paint("fill", color));
}

void SvgCanvas::fill_path(std::span<const std::vector<Point>> outlines, Color color) {
    std::string data;
    for (const std::vector<Point>& outline : outlines)
        data += path_data(outline);
    text_ += fmt::format("<path{} d=\"{}\"/>\n", paint("fill", color), data);
}

void SvgCanvas::stroke_path(std::span<const Point> points, const Pen& pen) {
    text_ += fmt::format("<path{} d=\"{}\"/>\n", stroke(pen), path_data(points));
}

void SvgCanvas::stroke_segments(std::span<const Segment> segments, const Pen& pen) {
    std::string data;
    for (const Segment& segment : segments)
        data += path_data(std::array{segment.from, segment.to});
    text_ += fmt::format("<path{} d=\"{}\"/>\n", stroke(pen), data);
}

void SvgCanvas::draw_circles(std::span<const Circle> circles, Color fill, const Pen& edge) {
    text_ += fmt::format("<g{}{}>", paint("fill", fill), stroke(edge));
    for (const auto& [centre, radius] : circles)
        text_ += fmt::format(R"(<circle cx="{:.2f}" cy="{:.2f}" r="{:.2f}"/>)", centre.x, centre.y, radius);
    text_ += "</g>\n";
}

void SvgCanvas::draw_image(const Rect& rect, const Image& image) {
    text_ += fmt::format("<image{} preserveAspectRatio=\"none\" image-rendering=\"optimizeSpeed\" "
                         "style=\"image-rendering:pixelated\" xlink:href=\"{}\"/>\n",
                         place_of(rect), png_url(image));
}

void SvgCanvas::draw_text(Point start, std::string_view text, int size, Color color, bool upward) {
    text_ +=
        fmt::format("<text transform=\"translate({:.2f} {:.2f}){}\" font-size=\"{}\"{}>{}</text>\n", start.x,
                    start.y, upward ? " rotate(-90)" : "", size, paint("fill", color), xml_text(text));
}

double SvgCanvas::text_width(std::string_view text, int size) const {
    double width = other_letter_width * static_cast<double>(model::display_width(text));
    for (const char letter : text)
        if (letter >= ' ' && letter <= '~')
            width += letter_widths.at(letter - ' ') - other_letter_width;
    return width * size / 100;
}

void SvgCanvas::clip(const std::optional<Rect>& rect) {
    text_ += "</g>\n";
    text_ +=
        rect
            ? fmt::format("<clipPath id=\"clip{0}\"><rect{1}/></clipPath>\n<g clip-path=\"url(#clip{0})\">\n",
                          ++clips_, place_of(*rect))
            : "<g>\n";
}

} // namespace stepwell::draw
