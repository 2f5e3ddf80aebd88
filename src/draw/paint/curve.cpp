#include "draw/paint/curve.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <unordered_set>

namespace stepwell::draw {
namespace {

std::vector<Point> one_stroke_a_column(const std::vector<Point>& piece) {
    std::vector<Point> fewer;
    for (auto first = piece.begin(); first != piece.end();) {
        const double column = std::floor(first->x);
        const auto end = std::find_if(first, piece.end(), [&](Point p) { return std::floor(p.x) != column; });
        const auto [top, bottom] =
            std::minmax_element(first, end, [](Point a, Point b) { return a.y < b.y; });
        for (const auto kept : {first, std::min(top, bottom), std::max(top, bottom), end - 1})
            if (fewer.empty() || std::abs(kept->x - fewer.back().x) + std::abs(kept->y - fewer.back().y) >= 1)
                fewer.push_back(*kept);
        first = end;
    }
    if (fewer.back() != piece.back())
        fewer.push_back(piece.back());
    return fewer;
}

/// Drops points that lie within a fifth of a pixel of the line that replaces them.
std::vector<Point> straightened(const std::vector<Point>& piece) {
    constexpr std::size_t longest_run = 12;
    const auto hugs = [&](std::size_t from, std::size_t to) {
        const Point chord = piece[to] - piece[from];
        const double length_squared = dot(chord, chord);
        return std::ranges::all_of(std::span(piece).subspan(from + 1, to - from - 1), [&](Point point) {
            const Point offset = point - piece[from];
            const double across = chord.x * offset.y - chord.y * offset.x;
            const double along = dot(chord, offset);
            return across * across < 0.04 * length_squared && along >= 0 && along <= length_squared;
        });
    };
    std::vector<Point> fewer{piece.front()};
    for (std::size_t from = 0; from + 1 < piece.size();) {
        std::size_t to = from + 1;
        while (to + 1 < piece.size() && to - from < longest_run && hugs(from, to + 1))
            ++to;
        fewer.push_back(piece[to]);
        from = to;
    }
    return fewer;
}

void draw_cut_disc(Canvas& canvas, const Rect& box, Circle disc, Color fill, const Pen& edge) {
    // The corners crowd towards the box, so that a planet's edge is still round from close by.
    constexpr int half_count = 80;
    const auto [centre, radius] = disc;
    const Point towards = box.centre() - centre;
    const double facing = std::atan2(towards.y, towards.x);
    const int sides = radius < 20 ? half_count / 8 : half_count;
    std::vector<Point> polygon;
    for (int i = -sides; i <= sides; ++i) {
        const double fraction = static_cast<double>(i) / sides;
        const double angle =
            facing + std::numbers::pi * (radius > box.width() ? fraction * fraction * fraction : fraction);
        polygon.push_back(centre + Point{std::cos(angle), std::sin(angle)} * radius);
    }
    canvas.fill_path(std::array{cut_to(polygon, box)}, fill);
    draw_curve(canvas, polygon, box, edge);
}

} // namespace

// Cohen and Sutherland's way: slide each end along the line, so that a far end costs the near one no
// precision.
std::optional<Segment> clipped(Segment line, const Rect& box) {
    if (box.contains(line.from) && box.contains(line.to))
        return line;
    std::array ends{line.from, line.to};
    if (!is_finite(ends[1] - ends[0]))
        return std::nullopt;
    const auto keep_side = [&ends](Point normal, double limit) {
        const std::array beyond{dot(normal, ends[0]) - limit, dot(normal, ends[1]) - limit};
        if ((beyond[0] > 0) != (beyond[1] > 0)) {
            const std::size_t near = std::abs(beyond[0]) < std::abs(beyond[1]) ? 0 : 1;
            const double fraction = beyond.at(near) / (beyond.at(near) - beyond.at(1 - near));
            ends.at(beyond[0] > 0 ? 0 : 1) = ends.at(near) + (ends.at(1 - near) - ends.at(near)) * fraction;
        }
        return beyond[0] <= 0 || beyond[1] <= 0;
    };
    const bool meets = keep_side({-1, 0}, -box.left) && keep_side({1, 0}, box.right) &&
                       keep_side({0, -1}, -box.top) && keep_side({0, 1}, box.bottom);
    const Rect generous = box.inset(-1);
    if (!meets || !generous.contains(ends[0]) || !generous.contains(ends[1]))
        return std::nullopt;
    return Segment{ends[0], ends[1]};
}

std::vector<std::vector<Point>> visible_pieces(std::span<const Point> points, const Rect& box) {
    std::vector<std::vector<Point>> pieces;
    bool joined = false;
    for (std::size_t i = 1; i < points.size(); ++i) {
        const bool ends_inside = box.contains(points[i]);
        if (joined && ends_inside) {
            pieces.back().push_back(points[i]);
            continue;
        }
        const std::optional<Segment> part = clipped({points[i - 1], points[i]}, box);
        if (part && joined)
            pieces.back().push_back(part->to);
        else if (part)
            pieces.push_back({part->from, part->to});
        joined = part && ends_inside;
    }
    for (std::vector<Point>& piece : pieces)
        piece = straightened(one_stroke_a_column(piece));
    return pieces;
}

// Sutherland and Hodgman's way.
std::vector<Point> cut_to(std::vector<Point> polygon, const Rect& box) {
    const auto keep_side = [&polygon](Point normal, double limit) {
        std::vector<Point> kept;
        for (std::size_t i = 0; i < polygon.size(); ++i) {
            const Segment side{polygon[i], polygon[(i + 1) % polygon.size()]};
            const double from_beyond = dot(normal, side.from) - limit;
            const double to_beyond = dot(normal, side.to) - limit;
            if (from_beyond <= 0)
                kept.push_back(side.from);
            if (from_beyond * to_beyond < 0)
                kept.push_back(side.at(from_beyond / (from_beyond - to_beyond)));
        }
        polygon = std::move(kept);
    };
    keep_side({-1, 0}, -box.left);
    keep_side({1, 0}, box.right);
    keep_side({0, -1}, -box.top);
    keep_side({0, 1}, box.bottom);
    std::erase_if(polygon, [&box](Point corner) { return !box.inset(-1).contains(corner); }); // overflowed
    return polygon;
}

void draw_curve(Canvas& canvas, std::span<const Point> points, const Rect& box, const Pen& pen) {
    for (const std::vector<Point>& piece : visible_pieces(points, box))
        canvas.stroke_path(piece, pen);
}

void draw_line(Canvas& canvas, Segment line, const Pen& pen) {
    canvas.stroke_segments({&line, 1}, pen);
}

void draw_circle(Canvas& canvas, Circle circle, Color fill, const Pen& edge) {
    canvas.draw_circles({&circle, 1}, fill, edge);
}

void draw_dots(Canvas& canvas, std::span<const Point> points, const Rect& box, double radius, Color color) {
    std::unordered_set<std::int64_t> covered;
    std::vector<Circle> dots;
    const double cell = std::max(1.0, radius / 2);
    for (const Point point : points) {
        if (box.contains(point) &&
            covered.insert(std::llround(point.x / cell) * 65536 + std::llround(point.y / cell)).second) {
            dots.push_back({point, radius});
        }
    }
    canvas.draw_circles(dots, color, {});
}

void draw_discs(Canvas& canvas, const Rect& box, std::span<const Circle> discs, Color fill, const Pen& edge) {
    std::vector<Circle> whole;
    for (const Circle& disc : discs)
        if (box.inset(disc.radius).contains(disc.centre))
            whole.push_back(disc);
        else if (box.inset(-disc.radius).contains(disc.centre) && disc.radius < 1e13)
            draw_cut_disc(canvas, box, disc, fill, edge);
    if (!whole.empty())
        canvas.draw_circles(whole, fill, edge);
}

void draw_diamond(Canvas& canvas, Point at, double radius, Color color) {
    const auto diamond = [at](double reach) {
        return std::array{std::vector{at + Point{reach, 0}, at + Point{0, reach}, at - Point{reach, 0},
                                      at - Point{0, reach}}};
    };
    canvas.fill_path(diamond(1.2 * radius), color);
    canvas.fill_path(diamond(0.75 * radius), paper);
}

void draw_arrow(Canvas& canvas, Segment line, const Rect& box, const Pen& pen, double head) {
    const std::optional<Segment> part = clipped(line, box);
    if (!part || part->length() < 1)
        return;
    const Point tip = part->to;
    const Point back = (part->from - tip) * std::min(1.0, head / part->length());
    const Point across{-back.y * 0.4, back.x * 0.4};
    draw_line(canvas, {part->from, tip + back * 0.8}, pen);
    canvas.fill_path(std::array{std::vector{tip, tip + back + across, tip + back - across}}, pen.color);
}

} // namespace stepwell::draw
