#include "draw/paint/lettering.hpp"

#include "model/text.hpp"

#include <algorithm>

namespace stepwell::draw {
namespace {

// DejaVu Sans's, in sizes of the font.
constexpr double ascent = 0.928;
constexpr double descent = 0.236;

int whole_size(double size) {
    return std::max(1, static_cast<int>(std::lround(size)));
}

struct FittedLine {
    std::string text;
    double width = 0;
};

FittedLine fitted(const Canvas& canvas, std::string_view text, int size, double room) {
    const auto measured = [&](std::string line) {
        const double width = canvas.text_width(line, size);
        return FittedLine{std::move(line), width};
    };
    FittedLine whole = measured(plain_line(text));
    if (whole.width <= room)
        return whole;
    FittedLine longest;
    for (std::size_t low = 0, high = model::count_characters(whole.text); low < high;) {
        const std::size_t count = (low + high) / 2;
        FittedLine line = measured(whole.text.substr(0, model::skip_characters(whole.text, count)) + "…");
        if (line.width <= room) {
            longest = std::move(line);
            low = count + 1;
        } else {
            high = count;
        }
    }
    return longest;
}

} // namespace

std::string plain_line(std::string_view text) {
    std::string line;
    while (!text.empty()) {
        const auto [code, bytes] = model::character_at(text, 0);
        const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0) || (code & 0xfffe) == 0xfffe;
        model::append_utf8(line, control ? U' ' : code);
        text.remove_prefix(bytes);
    }
    return line;
}

double Lettering::width(std::string_view text) const {
    return canvas.text_width(plain_line(text), whole_size(size));
}

void Lettering::draw(Point at, Point side, std::string_view text, double room) const {
    const int pixels = whole_size(size);
    if (const FittedLine line = fitted(canvas, text, pixels, room); !line.text.empty()) {
        canvas.draw_text(at + Point{-side.x * line.width, (ascent - side.y * (ascent + descent)) * pixels},
                         line.text, pixels, color, false);
    }
}

void Lettering::draw_upward(Point at, std::string_view text, double room) const {
    const int pixels = whole_size(size);
    if (const FittedLine line = fitted(canvas, text, pixels, room); !line.text.empty())
        canvas.draw_text(at + Point{(ascent - descent) / 2 * pixels, line.width / 2}, line.text, pixels,
                         color, true);
}

} // namespace stepwell::draw
