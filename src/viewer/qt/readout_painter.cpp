#include "viewer/qt/readout_painter.hpp"

#include "draw/qt/canvas.hpp"
#include "draw/qt/curve.hpp"
#include "draw/qt/paint_scene.hpp"

#include <QFontMetricsF>

#include <algorithm>
#include <cmath>

namespace stepwell::viewer {
namespace {

using draw::to_qt;

constexpr draw::Color heading_fill{244, 245, 247};
constexpr draw::Color trouble_ink{150, 30, 20};
constexpr draw::Color trouble_fill{255, 238, 235};

/// In ems: `scale` is the size of its letters.
double ems_of(const std::string& text, double scale) {
    return QFontMetricsF(draw::font_of(100)).horizontalAdvance(to_qt(text)) * scale / 100;
}

double method_ems(const Readout& readout) {
    return 2.8 + ems_of(readout.method, 1) + ems_of(readout.setting, 0.75);
}

/// Made smaller rather than cut short.
void paint_whole(QPainter& painter, QPointF at, Qt::Alignment anchor, const std::string& text, double size,
                 draw::Color ink, double room) {
    draw::set_text_style(painter, size, ink);
    while (draw::text_width(painter, to_qt(text)) > room && size > 5)
        painter.setFont(draw::font_of(--size));
    draw::draw_text(painter, at, anchor, to_qt(text), room);
}

/// A dot in the run's colour, the method, and its setting. `at` is the middle of the left edge.
void paint_method(QPainter& painter, const MethodRun& run, const Readout& readout, QPointF at, double room,
                  double em) {
    em = std::clamp(std::floor(room / method_ems(readout)), std::min(em, 6.0), em);
    painter.setPen(draw::pen_of(run.style, 0.13 * em));
    painter.drawLine(at, at + QPointF(1.3 * em, 0));
    painter.setPen(Qt::NoPen);
    painter.setBrush(to_qt(run.style.color));
    painter.drawEllipse(at + QPointF(1.3 * em, 0), 0.35 * em, 0.35 * em);
    paint_whole(painter, at + QPointF(2 * em, 0), Qt::AlignLeft, readout.method, em, draw::ink,
                room - 2 * em);
    const double used = 2.6 * em + draw::text_width(painter, to_qt(readout.method));
    paint_whole(painter, at + QPointF(used, 0.08 * em), Qt::AlignLeft, readout.setting, 0.75 * em,
                draw::faint_ink, room - used);
}

/// Breaks at spaces; the last line takes whatever is left.
QStringList wrapped(const QPainter& painter, const QString& text, double room, qsizetype most_lines) {
    QStringList lines{QString()};
    for (const QString& word : text.split(u' ', Qt::SkipEmptyParts)) {
        const QString longer = lines.back().isEmpty() ? word : lines.back() + u' ' + word;
        if (lines.back().isEmpty() || lines.size() >= most_lines || draw::text_width(painter, longer) <= room)
            lines.back() = longer;
        else
            lines.push_back(word);
    }
    return lines;
}

/// Returns the height used.
double paint_trouble(QPainter& painter, const QString& text, QRectF room, double em) {
    draw::set_text_style(painter, 0.9 * em, trouble_ink);
    const double line_height = 1.2 * em;
    const QStringList lines =
        wrapped(painter, text, room.width() - em, static_cast<qsizetype>(room.height() / line_height));
    room.setHeight(static_cast<double>(lines.size()) * line_height + 0.5 * em);
    painter.fillRect(room, to_qt(trouble_fill));
    for (qsizetype i = 0; i < lines.size(); ++i) {
        draw::draw_text(painter,
                        room.topLeft() +
                            QPointF(0.5 * em, 0.25 * em + (static_cast<double>(i) + 0.5) * line_height),
                        Qt::AlignLeft, lines[i], room.width() - em);
    }
    return room.height() + 0.3 * em;
}

} // namespace

double paint_readout(QPainter& painter, const MethodRun& run, const Readout& readout, const QRectF& pane,
                     double em) {
    const double room = pane.width() - 0.8 * em;
    const std::size_t count = readout.readings.size();
    const double label_size = std::max(0.7 * em, 9.0);
    double widest = 5.7 * em;
    for (const Reading& reading : readout.readings)
        widest = std::max(widest, ems_of(reading.label, label_size) + 0.5 * em);
    const std::size_t fitting =
        std::max<std::size_t>(1, static_cast<std::size_t>(std::max(room, 0.0) / widest));
    const std::size_t rows = (count + fitting - 1) / fitting;
    const std::size_t columns = (count + rows - 1) / rows;
    const QSizeF cell(room / static_cast<double>(columns), 2.3 * em);
    const double height = std::round(2.1 * em + static_cast<double>(rows) * cell.height());
    painter.fillRect(QRectF(pane.topLeft(), QSizeF(pane.width(), height)), to_qt(heading_fill));
    paint_method(painter, run, readout, pane.topLeft() + QPointF(0.6 * em, em), room, 1.15 * em);
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t row = i / columns;
        const QPointF at =
            pane.topLeft() + QPointF(0.6 * em + static_cast<double>(i % columns) * cell.width(),
                                     2.4 * em + static_cast<double>(row) * cell.height());
        const auto& [label, value] = readout.readings[i];
        const double width = cell.width() - 0.3 * em;
        paint_whole(painter, at, Qt::AlignLeft, label, label_size, draw::faint_ink, width);
        paint_whole(painter, at + QPointF(0, 1.1 * em), Qt::AlignLeft, value, em, draw::ink, width);
    }
    return pane.top() + height;
}

double paint_readout_table(QPainter& painter, std::span<const MethodRun> runs,
                           std::span<const Readout> readouts, const QRectF& pane, double em) {
    const std::vector<Reading>& heads = readouts.front().readings;
    const auto rows = static_cast<double>(runs.size() + 1);
    double name_ems = 0;
    for (const Readout& readout : readouts)
        name_ems = std::max(name_ems, 0.6 + method_ems(readout));
    std::vector<double> edges{name_ems}; // of the columns, in ems
    for (const Reading& head : heads)
        edges.push_back(edges.back() + std::max(7.0, 1 + ems_of(head.label, 0.75)));
    const double ems_across = edges.back();
    em = std::min({em, pane.width() / ems_across, pane.height() / (2.6 * rows)});
    const double unit = pane.width() / ems_across;
    const double height = std::round((1.3 * rows + 0.4) * em);
    painter.fillRect(QRectF(pane.topLeft(), QSizeF(pane.width(), height)), to_qt(heading_fill));
    const auto cell = [&](std::size_t row, std::size_t column) {
        return pane.topLeft() +
               QPointF((edges[column + 1] - 0.6) * unit, (0.85 + 1.3 * static_cast<double>(row)) * em);
    };
    for (std::size_t column = 0; column < heads.size(); ++column) {
        paint_whole(painter, cell(0, column), Qt::AlignRight, heads[column].label, std::max(0.75 * em, 8.0),
                    draw::faint_ink, (edges[column + 1] - edges[column] - 0.2) * unit);
    }
    for (std::size_t row = 0; row < runs.size(); ++row) {
        paint_method(painter, runs[row], readouts[row], {pane.left() + 0.6 * em, cell(row + 1, 0).y()},
                     (name_ems + 1) * unit, em);
        draw::set_text_style(painter, em, draw::ink);
        for (std::size_t column = 0; column < heads.size(); ++column) {
            draw::draw_text(painter, cell(row + 1, column), Qt::AlignRight,
                            to_qt(readouts[row].readings[column].value));
        }
    }
    return pane.top() + height;
}

void paint_notes(QPainter& painter, std::span<const MethodRun> runs, std::span<const Readout> readouts,
                 const QRectF& stage, double em) {
    const auto ringed = std::ranges::find_if(readouts, &Readout::has_ring);
    const QString ring = to_qt((ringed != readouts.end() ? *ringed : readouts.front()).ring);
    QPointF at(stage.right() - 0.5 * em, stage.top() + 0.8 * em);
    draw::set_text_style(painter, std::max(0.8 * em, 10.0), draw::faint_ink);
    draw::draw_text(painter, at, Qt::AlignRight, ring, stage.width() - em);
    if (ringed != readouts.end()) {
        draw::draw_ring(painter, stage, at - QPointF(draw::text_width(painter, ring) + 0.7 * em, 0),
                        0.35 * em, 0.8 * em);
    }
    for (std::size_t i = 0; i < readouts.size() && at.y() < stage.bottom() - 2 * em; ++i) {
        const QString text =
            to_qt(runs.size() > 1 ? runs[i].label + ": " + readouts[i].status : readouts[i].status);
        if (readouts[i].in_trouble) {
            const QRectF room(QPointF(stage.left() + 0.5 * em, at.y() + 0.8 * em),
                              stage.bottomRight() - QPointF(0.5 * em, 0.5 * em));
            at.ry() += paint_trouble(painter, text, room, em);
        } else if (!readouts[i].status.empty()) {
            at.ry() += 1.2 * em;
            draw::set_text_style(painter, std::max(0.8 * em, 10.0), draw::ink);
            draw::draw_text(painter, at, Qt::AlignRight, text, stage.width() - 2 * em);
            const double width = std::min(draw::text_width(painter, text), stage.width() - 2 * em);
            draw::draw_diamond(painter, at - QPointF(width + 0.7 * em, 0), 0.3 * em, runs[i].style.color);
        }
    }
}

} // namespace stepwell::viewer
