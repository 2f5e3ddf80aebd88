// A number's name, field and slider.
#pragma once

#include "draw/figure.hpp"

#include <QLineEdit>
#include <QSlider>
#include <QWidget>

#include <functional>
#include <optional>
#include <string>

namespace stepwell::viewer {

/// A slider that goes to where it is clicked, and leaves the wheel to whatever scrolls around it.
class Slider : public QSlider {
public:
    Slider(const QString& name, int positions);

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
};

/// A field that hands over its text when an edit is finished, and then gives the keys back to the window.
class Field : public QLineEdit {
public:
    Field(const QString& name, std::function<void(const std::string&)> accept);
    /// Unless the user is typing.
    void show_value(double value);
};

class Dial : public QWidget {
public:
    /// `accept` gets what was typed, or the slider's value as a round number. Without a `range` there is no
    /// slider.
    Dial(const QString& name, const QString& unit, std::optional<draw::Range> range, bool log,
         const std::function<void(const std::string&)>& accept);

    void show_value(double value);

private:
    [[nodiscard]] double value_at(int position) const;

    draw::Range range_;
    bool log_;
    Field* field_;
    Slider* slider_ = nullptr;
};

} // namespace stepwell::viewer
