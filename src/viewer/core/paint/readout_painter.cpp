#include "viewer/core/paint/readout_painter.hpp"

#include "draw/paint/curve.hpp"
#include "draw/paint/lettering.hpp"
#include "draw/paint/paint_scene.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace stepwell::viewer {
namespace {

using draw::Canvas;
using draw::Lettering;
using draw::Point;
using draw::Rect;
namespace anchor = draw::anchor;

constexpr draw::Color heading_fill{244, 245, 247};
constexpr draw::Color trouble_ink{150, 30, 20};
constexpr draw::Color trouble_fill{255, 238, 235};

/// In ems: `scale` is the size of its letters.
double ems_of(const Canvas& canvas, std::string_view text, double scale) {
    return canvas.text_width(draw::plain_line(text), 100) * scale / 100;
}

double method_ems(const Canvas& canvas, const Readout& readout) {
    return 2.8 + ems_of(canvas, readout.method, 1) + ems_of(canvas, readout.setting, 0.75);
}

/// Made smaller rather than cut short. Returns its width.
double paint_whole(Lettering lettering, Point at, Point side, std::string_view text, double room) {
    while (lettering.width(text) > room && lettering.size > 5)
        --lettering.size;
    lettering.draw(at, side, text, room);
    return lettering.width(text);
}

/// A dot in the run's colour, the method, and its setting. `at` is the middle of the left edge.
void paint_method(Canvas& canvas, const MethodRun& run, const Readout& readout, Point at, double room,
                  double em) {
    em = std::clamp(std::floor(room / method_ems(canvas, readout)), std::min(em, 6.0), em);
    draw::draw_line(canvas, {at, at + Point{1.3 * em, 0}}, draw::pen_of(run.style, 0.13 * em));
    draw::draw_circle(canvas, {at + Point{1.3 * em, 0}, 0.35 * em}, run.style.color);
    const double used = 2.6 * em + paint_whole({canvas, em}, at + Point{2 * em, 0}, anchor::left,
                                               readout.method, room - 2 * em);
    paint_whole({canvas, 0.75 * em, draw::faint_ink}, at + Point{used, 0.08 * em}, anchor::left,
                readout.setting, room - used);
}

/// Breaks at spaces; the last line takes whatever is left.
std::vector<std::string> wrapped(const Lettering& lettering, std::string_view text, double room,
                                 double most_lines) {
    std::vector<std::string> lines(1);
    std::istringstream words(draw::plain_line(text));
    for (std::string word; words >> word;) {
        const std::string longer = lines.back().empty() ? word : lines.back() + ' ' + word;
        if (lines.back().empty() || static_cast<double>(lines.size() + 1) > most_lines ||
            lettering.width(longer) <= room)
            lines.back() = longer;
        else
            lines.push_back(word);
    }
    return lines;
}

/// Returns the height used.
double paint_trouble(Canvas& canvas, std::string_view text, Rect room, double em) {
    const Lettering lettering{canvas, 0.9 * em, trouble_ink};
    const double line_height = 1.2 * em;
    const std::vector<std::string> lines =
        wrapped(lettering, text, room.width() - em, room.height() / line_height);
    room.bottom = room.top + static_cast<double>(lines.size()) * line_height + 0.5 * em;
    canvas.fill_rect(room, trouble_fill);
    for (std::size_t i = 0; i < lines.size(); ++i) {
        lettering.draw(room.top_left() +
                           Point{0.5 * em, 0.25 * em + (static_cast<double>(i) + 0.5) * line_height},
                       anchor::left, lines[i], room.width() - em);
    }
    return room.height() + 0.3 * em;
}

} // namespace

double paint_readout(Canvas& canvas, const MethodRun& run, const Readout& readout, const Rect& pane,
                     double em) {
    const double room = pane.width() - 0.8 * em;
    const double label_size = std::max(0.7 * em, 9.0);
    std::span<const Reading> readings = readout.readings;
    const auto rows_needed = [&] {
        double widest = 5.7 * em;
        for (const Reading& reading : readings)
            widest = std::max(widest, ems_of(canvas, reading.label, label_size) + 0.5 * em);
        return std::ceil(static_cast<double>(readings.size()) / std::max(1.0, std::floor(room / widest)));
    };
    // In a small pane the scene comes first: the time gives way to it, and then the last readings.
    const double most_rows = std::max(1.0, (0.45 * pane.height() - 2.1 * em) / (2.3 * em));
    if (rows_needed() > most_rows)
        readings = readings.subspan(1);
    while (rows_needed() > most_rows)
        readings = readings.first(readings.size() - 1);
    const std::size_t count = readings.size();
    const auto rows = static_cast<std::size_t>(rows_needed());
    const std::size_t columns = (count + rows - 1) / rows;
    const Point cell{room / static_cast<double>(columns), 2.3 * em};
    const double height = std::round(2.1 * em + static_cast<double>(rows) * cell.y);
    canvas.fill_rect({pane.left, pane.top, pane.right, pane.top + height}, heading_fill);
    paint_method(canvas, run, readout, pane.top_left() + Point{0.6 * em, em}, room, 1.15 * em);
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t row = i / columns;
        const Point at = pane.top_left() + Point{0.6 * em + static_cast<double>(i % columns) * cell.x,
                                                 2.4 * em + static_cast<double>(row) * cell.y};
        const auto& [label, value] = readings[i];
        const double width = cell.x - 0.3 * em;
        paint_whole({canvas, label_size, draw::faint_ink}, at, anchor::left, label, width);
        paint_whole({canvas, em}, at + Point{0, 1.1 * em}, anchor::left, value, width);
    }
    return pane.top + height;
}

double paint_readout_table(Canvas& canvas, std::span<const MethodRun> runs, std::span<const Readout> readouts,
                           const Rect& pane, double em) {
    const std::vector<Reading>& heads = readouts.front().readings;
    const auto rows = static_cast<double>(runs.size() + 1);
    double name_ems = 0;
    for (const Readout& readout : readouts)
        name_ems = std::max(name_ems, 0.6 + method_ems(canvas, readout));
    std::vector<double> edges{name_ems}; // of the columns, in ems
    for (const Reading& head : heads)
        edges.push_back(edges.back() + std::max(7.0, 1 + ems_of(canvas, head.label, 0.75)));
    const double ems_across = edges.back();
    em = std::min({em, pane.width() / ems_across, pane.height() / (2.6 * rows)});
    const double unit = pane.width() / ems_across;
    const double height = std::round((1.3 * rows + 0.4) * em);
    canvas.fill_rect({pane.left, pane.top, pane.right, pane.top + height}, heading_fill);
    const auto cell = [&](std::size_t row, std::size_t column) {
        return pane.top_left() +
               Point{(edges[column + 1] - 0.6) * unit, (0.85 + 1.3 * static_cast<double>(row)) * em};
    };
    for (std::size_t column = 0; column < heads.size(); ++column) {
        paint_whole({canvas, std::max(0.75 * em, 8.0), draw::faint_ink}, cell(0, column), anchor::right,
                    heads[column].label, (edges[column + 1] - edges[column] - 0.2) * unit);
    }
    for (std::size_t row = 0; row < runs.size(); ++row) {
        paint_method(canvas, runs[row], readouts[row], {pane.left + 0.6 * em, cell(row + 1, 0).y},
                     (name_ems + 1) * unit, em);
        for (std::size_t column = 0; column < heads.size(); ++column) {
            Lettering{canvas, em}.draw(cell(row + 1, column), anchor::right,
                                       readouts[row].readings[column].value);
        }
    }
    return pane.top + height;
}

void paint_notes(Canvas& canvas, std::span<const MethodRun> runs, std::span<const Readout> readouts,
                 const Rect& stage, double em) {
    const auto ringed = std::ranges::find_if(readouts, &Readout::has_ring);
    const std::string& ring = (ringed != readouts.end() ? *ringed : readouts.front()).ring;
    Point at{stage.right - 0.5 * em, stage.top + 0.8 * em};
    const Lettering plain{canvas, std::max(0.8 * em, 10.0)};
    Lettering{canvas, plain.size, draw::faint_ink}.draw(at, anchor::right, ring, stage.width() - em);
    if (ringed != readouts.end())
        draw::draw_ring(canvas, stage, {at - Point{plain.width(ring) + 0.7 * em, 0}, 0.35 * em}, 0.8 * em);
    for (std::size_t i = 0; i < readouts.size() && at.y < stage.bottom - 2 * em; ++i) {
        const std::string text =
            runs.size() > 1 ? runs[i].label + ": " + readouts[i].status : readouts[i].status;
        if (readouts[i].in_trouble) {
            Rect room = stage.inset(0.5 * em);
            room.top = at.y + 0.8 * em;
            at.y += paint_trouble(canvas, text, room, em);
        } else if (!readouts[i].status.empty()) {
            at.y += 1.2 * em;
            plain.draw(at, anchor::right, text, stage.width() - 2 * em);
            const double width = std::min(plain.width(text), stage.width() - 2 * em);
            draw::draw_diamond(canvas, at - Point{width + 0.7 * em, 0}, 0.3 * em, runs[i].style.color);
        }
    }
}

} // namespace stepwell::viewer
