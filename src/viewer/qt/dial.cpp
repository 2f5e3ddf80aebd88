#include "viewer/qt/dial.hpp"

#include "draw/qt/qt_canvas.hpp"
#include "report/format.hpp"
#include "viewer/qt/panel.hpp"

#include <QGridLayout>
#include <QMouseEvent>
#include <QStyle>

#include <cmath>

namespace stepwell::viewer {
namespace {

constexpr int dial_positions = 1000;

} // namespace

Slider::Slider(const QString& name, int positions) : QSlider(Qt::Horizontal) {
    setObjectName(name + " slider");
    setAccessibleName(name);
    setRange(0, positions);
    setSingleStep(positions / 50);
    setPageStep(positions / 10);
}

void Slider::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton) {
        const int handle = style()->pixelMetric(QStyle::PM_SliderLength, nullptr, this);
        const int grip = QStyle::sliderPositionFromValue(0, maximum(), value(), width() - handle);
        if (const int offset = event->pos().x() - handle / 2; std::abs(offset - grip) >= handle / 2)
            setValue(QStyle::sliderValueFromPosition(0, maximum(), offset, width() - handle));
    }
    QSlider::mousePressEvent(event);
}

void Slider::wheelEvent(QWheelEvent* event) {
    event->ignore();
}

Field::Field(const QString& name, std::function<void(const std::string&)> accept) {
    setObjectName(name + " field");
    setAccessibleName(name);
    setAlignment(Qt::AlignRight);
    setFixedWidth(fontMetrics().horizontalAdvance("3.98600e+14") + 8);
    connect(this, &QLineEdit::editingFinished, this, [this, accept = std::move(accept)] {
        if (isModified()) {
            setModified(false);
            accept(text().trimmed().toStdString());
        }
    });
    connect(this, &QLineEdit::returnPressed, this, [this] { window()->setFocus(); }, Qt::QueuedConnection);
}

void Field::show_value(double value) {
    const QString shown = QString::fromStdString(report::number(value));
    if (!isModified() && shown != text())
        setText(shown);
}

Dial::Dial(Player& player, Control control) : control_(std::move(control)) {
    const auto accept = [this, &player](const std::string& typed) { set_control(player, control_, typed); };
    const QString name = draw::to_qt(control_.name);
    field_ = new Field(name, accept);
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setVerticalSpacing(1);
    QLabel* label =
        plain_label(control_.unit.empty() ? name : name + " (" + draw::to_qt(control_.unit) + ")");
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    grid->addWidget(label, 0, 0);
    grid->addWidget(field_, 0, 1);
    grid->setColumnStretch(0, 1);
    if (control_.range) {
        slider_ = new Slider(name, dial_positions);
        grid->addWidget(slider_, 1, 0, 1, 2);
        connect(slider_, &QSlider::valueChanged, this,
                [this, accept](int position) { accept(control_.text_at(1.0 * position / dial_positions)); });
    }
}

void Dial::follow(const Control& present) {
    setEnabled(present.enabled);
    field_->show_value(present.value);
    if (slider_ != nullptr && !slider_->isSliderDown() && std::isfinite(present.value)) {
        const QSignalBlocker quiet(slider_);
        slider_->setValue(qRound(dial_positions * control_.fraction_at(present.value)));
    }
}

} // namespace stepwell::viewer
