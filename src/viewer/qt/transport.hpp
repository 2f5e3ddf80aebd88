// Play, pause, step, the timeline and the playback multiplier.
#pragma once

#include "viewer/qt/dial.hpp"
#include "viewer/qt/panel.hpp"

#include <QHBoxLayout>
#include <QToolButton>

namespace stepwell::viewer {

class Transport : public Panel {
public:
    explicit Transport(Player& player);
    void refresh(const Changes& changes) override;

private:
    QToolButton* add_button(const QString& name, const QString& tip, const std::function<void()>& action);

    QHBoxLayout* row_;
    QToolButton* play_ = nullptr;
    Slider* timeline_;
    QLabel* time_;
    Field* playback_;
    QLabel* reached_;
};

} // namespace stepwell::viewer
