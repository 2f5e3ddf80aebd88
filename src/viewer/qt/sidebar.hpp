// What to run: parameters, step, duration, precision and methods.
#pragma once

#include "viewer/qt/dial.hpp"
#include "viewer/qt/panel.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QListWidget>
#include <QScrollArea>
#include <QVBoxLayout>

#include <vector>

namespace stepwell::viewer {

class Sidebar : public Panel {
public:
    explicit Sidebar(Player& player);
    void refresh(const Changes& changes) override;

private:
    void build();
    void add_run_settings(QVBoxLayout& column);
    void add_methods(QVBoxLayout& column);
    void show_choices();
    void show_notes();

    QScrollArea* scroll_;
    std::vector<Dial*> dials_; ///< as `controls_of` lists them
    QCheckBox* single_precision_ = nullptr;
    QListWidget* methods_ = nullptr;
    QLabel* notes_ = nullptr;
};

} // namespace stepwell::viewer
