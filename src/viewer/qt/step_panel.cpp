#include "viewer/qt/step_panel.hpp"

#include "draw/qt/qt_canvas.hpp"
#include "viewer/core/paint/next_step.hpp"

#include <QGridLayout>

namespace stepwell::viewer {

StepPanel::StepPanel(Player& player)
    : Panel(player), run_(new QComboBox), scalar_(new QComboBox),
      magnify_(new QCheckBox("Magnify a short step")) {
    setObjectName("next step");
    setMinimumSize(240, 150);
    run_->setAccessibleName("Method");
    scalar_->setAccessibleName("Variable");
    magnify_->setChecked(true);
    magnify_->setToolTip("Where all would lie on one line, draw the heights above the first slope's line");
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(8, 6, 8, 6);
    grid->addWidget(plain_label("Next step of"), 0, 0);
    grid->addWidget(run_, 0, 1);
    grid->addWidget(scalar_, 0, 2);
    grid->addWidget(magnify_, 2, 0, 1, 3);
    grid->setRowStretch(1, 1);
    grid->setColumnStretch(1, 1);
    for (QComboBox* list : {run_, scalar_}) {
        list->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        list->setMinimumContentsLength(3);
        connect(list, &QComboBox::activated, this, [this] { stale_ = true; });
    }
    connect(magnify_, &QCheckBox::clicked, this, [this] { stale_ = true; });
}

void StepPanel::offer_choices(const Changes& changes) {
    const model::Model& model = player_.setup().model();
    const QString chosen = changes.model ? QString() : run_->currentText();
    run_->clear();
    for (const MethodRun& run : player_.session().world().runs())
        run_->addItem(draw::to_qt(run.label));
    const int found = run_->findText(chosen);
    run_->setCurrentIndex(found >= 0 ? found : run_->count() - 1);
    if (changes.model) {
        scalar_->clear();
        for (const std::size_t scalar : scalars_to_show(model))
            scalar_->addItem(draw::to_qt(model.integrated[scalar].name()), qulonglong{scalar});
        scalar_->setCurrentIndex(static_cast<int>(first_scalar_to_show(model)));
    }
}

void StepPanel::redraw() {
    const MethodRun& run =
        player_.session().world().runs().at(static_cast<std::size_t>(run_->currentIndex()));
    diagram_ = diagram_of_next_step(player_.setup().model(), run, scalar_->currentData().toULongLong(),
                                    magnify_->isChecked());
    setAccessibleDescription(diagram_ ? draw::to_qt(text_of(*diagram_)) : QString());
    stale_ = false;
    update();
}

void StepPanel::refresh(const Changes& changes) {
    if (changes.choices)
        offer_choices(changes);
    stale_ = stale_ || changes.picture;
    if (stale_ && isVisible() && !player_.session().seeking())
        redraw();
}

void StepPanel::paintEvent(QPaintEvent* /*event*/) {
    draw::QtCanvas canvas(*this);
    paint_next_step(canvas, diagram_,
                    canvas.area().inset(0, run_->geometry().bottom() + 6, 0, height() - magnify_->y() + 4));
}

} // namespace stepwell::viewer
