// A number's name, field and slider.
#pragma once

#include "viewer/core/controls.hpp"

#include <QLineEdit>
#include <QSlider>
#include <QWidget>

#include <functional>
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
    Dial(Player& player, Control control);

    /// The same control, after the choices have changed.
    void follow(const Control& present);

private:
    Control control_;
    Field* field_;
    Slider* slider_ = nullptr;
};

} // namespace stepwell::viewer
