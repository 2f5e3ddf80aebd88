// What all painting shares: the font, text that stays text, and pictures as bytes.
#pragma once

#include "draw/figure.hpp"
#include "draw/render.hpp"

#include <QColor>
#include <QFont>
#include <QPainter>
#include <QSize>
#include <QString>

#include <functional>
#include <string>
#include <string_view>

namespace stepwell::draw {

inline constexpr Color ink{34, 34, 34};
inline constexpr Color faint_ink{105, 105, 105};
inline constexpr Color grid_ink{230, 230, 230};
inline constexpr Color paper{255, 255, 255};

inline QColor to_qt(Color color, int alpha = 255) {
    return {color.red, color.green, color.blue, alpha};
}

/// One line of text: control characters, which XML forbids, become spaces.
QString to_qt(std::string_view text);

/// The embedded DejaVu Sans. Needs a QGuiApplication.
QFont font_of(double pixels);
/// Sets the painter's font and the colour of its text.
void set_text_style(QPainter& painter, double pixels, Color color);
double text_width(const QPainter& painter, const QString& text);
/// Draws one line with the side given by `anchor` at `at`, shortened with an ellipsis beyond `room` pixels.
void draw_text(QPainter& painter, QPointF at, Qt::Alignment anchor, const QString& text, double room = 1e6);

/// The file's bytes for whatever `paint` draws on a canvas of this size.
std::string paint_file(QSize size, Format format, const std::function<void(QPainter&)>& paint);

} // namespace stepwell::draw
