// While paused: how the next step is made.
#pragma once

#include "viewer/core/step_diagram.hpp"
#include "viewer/qt/panel.hpp"

#include <QCheckBox>
#include <QComboBox>

#include <optional>

namespace stepwell::viewer {

/// Its accessible description lists the slopes and the landings.
class StepPanel : public Panel {
public:
    explicit StepPanel(Player& player);
    void refresh(const Changes& changes) override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void offer_choices(const Changes& changes);
    void redraw();

    QComboBox* run_;
    QComboBox* scalar_;
    QCheckBox* magnify_;
    std::optional<StepDiagram> diagram_;
    bool stale_ = true;
};

} // namespace stepwell::viewer
