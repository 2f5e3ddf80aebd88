#include "viewer/qt/step_panel.hpp"

#include "draw/plot_choice.hpp"
#include "draw/qt/canvas.hpp"
#include "draw/qt/curve.hpp"
#include "draw/qt/paint_figure.hpp"

#include <QGridLayout>

#include <algorithm>

namespace stepwell::viewer {
namespace {

/// Each stage is a point and an arrow along its slope. A label moves down until it is clear of the others.
void paint_stages(QPainter& painter, const StepDiagram& diagram, const draw::Axes& axes, double em) {
    const draw::Color color = diagram.figure.series.back().style.color;
    std::vector<QRectF> labels;
    painter.setRenderHint(QPainter::Antialiasing);
    for (std::size_t i = 0; i < diagram.stages.size(); ++i) {
        const auto& [at, slope] = diagram.stages[i];
        QLineF arrow(axes(at), axes({at.x + diagram.length, at.y + slope * diagram.length}));
        if (!draw::is_inside(arrow.p1(), axes.box))
            continue;
        arrow.setLength(std::min(0.2 * arrow.length(), 4.5 * em));
        draw::draw_arrow(painter, arrow, axes.box, draw::pen_of({color}, 0.13 * em), 0.6 * em);
        painter.setPen(draw::pen_of({color}, 0.12 * em));
        painter.setBrush(Qt::NoBrush);
        painter.drawEllipse(arrow.p1(), 0.3 * em, 0.3 * em);

        const bool highest = std::ranges::none_of(
            diagram.stages, [&](const StageSlope& other) { return other.at.x == at.x && other.at.y > at.y; });
        QRectF label(0, 0, 2 * em, em);
        label.moveCenter(arrow.p1() + QPointF(0, highest ? -1.2 * em : 1.2 * em));
        while (std::ranges::any_of(labels, [&](const QRectF& other) { return other.intersects(label); }))
            label.translate(0, 1.2 * em);
        labels.push_back(label);
        draw::set_text_style(painter, em, draw::ink);
        draw::draw_text(painter, label.center(), Qt::AlignCenter, QString("k%1").arg(i + 1));
    }
}

QString diagram_in_words(const StepDiagram& diagram) {
    QStringList parts;
    for (std::size_t i = 0; i < diagram.stages.size(); ++i)
        parts.push_back(QString("k%1: %2").arg(i + 1).arg(diagram.stages[i].slope));
    for (const draw::Series& series : diagram.figure.series)
        if (!series.points.empty())
            parts.push_back(draw::to_qt(series.name) + ": " + QString::number(series.points.back().y));
    return parts.join("; ");
}

} // namespace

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
        for (const model::Scalar& scalar : model.integrated)
            scalar_->addItem(draw::to_qt(scalar.name));
        scalar_->setCurrentIndex(model.groups[draw::leading_group(model)].width > 1 ? 1
                                                                                    : 0); // a vector's height
    }
}

void StepPanel::redraw() {
    const MethodRun& run =
        player_.session().world().runs().at(static_cast<std::size_t>(run_->currentIndex()));
    diagram_ = diagram_of_next_step(player_.setup().model(), run,
                                    static_cast<std::size_t>(scalar_->currentIndex()), magnify_->isChecked());
    setAccessibleDescription(diagram_ ? diagram_in_words(*diagram_) : QString());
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
    QPainter painter(this);
    const QRectF area(QPointF(0, run_->geometry().bottom() + 6), QPointF(width(), magnify_->y() - 4));
    const double em = std::clamp(std::min(area.width() / 28, area.height() / 24), 10.0, 26.0);
    if (diagram_) {
        paint_stages(painter, *diagram_, draw::paint_figure(painter, diagram_->figure, area, em), em);
        return;
    }
    painter.fillRect(area, draw::to_qt(draw::paper));
    draw::set_text_style(painter, em, draw::faint_ink);
    draw::draw_text(painter, area.center(), Qt::AlignCenter, "This run has no next step.");
}

} // namespace stepwell::viewer
