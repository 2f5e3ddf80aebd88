// A private X server, and a user at it: every click and key goes through the server, by xdotool.
#pragma once

#include "viewer/qt/window.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <stdexcept>

namespace stepwell::test {

/// Runs Qt's events until `done`, for at most a time that no healthy run comes near.
bool eventually(const std::function<bool()>& done);
void xdotool(const QStringList& arguments);

class Desktop : public testing::Test {
public:
    /// Starts Xvfb, which ends with this process, and a QApplication on it.
    static void SetUpTestSuite();

    void open(const std::shared_ptr<const model::Model>& model, const viewer::Opening& opening = {.at = 0.0});

    template <class Widget = QWidget>
    Widget& widget(const QString& name) const {
        auto* found = window->findChild<Widget*>(name);
        if (found == nullptr)
            throw std::runtime_error("no widget is named " + name.toStdString());
        return *found;
    }

    /// Each of these returns once the window has drawn its answer.
    void press(const QString& keys) const;
    void type(const QString& text) const;
    void click(const QWidget& target, QPoint at, const QString& button = "1") const;
    void click(const QString& name) const;
    void drag(const QWidget& target, QPoint from, QPoint to) const;
    /// Replaces a field's text, and presses Return.
    void enter(const QString& name, const QString& text) const;
    void wait_until_idle() const;

    /// As last drawn, a line for each run.
    [[nodiscard]] QStringList readouts() const;
    /// The text after "`label`: " in one run's readout.
    [[nodiscard]] std::string reading(int run, const QString& label) const;
    [[nodiscard]] QImage panes() const;

    std::unique_ptr<viewer::Window> window;
};

} // namespace stepwell::test
