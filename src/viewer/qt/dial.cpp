#include "viewer/qt/dial.hpp"

#include "draw/qt/axes.hpp"
#include "draw/ticks.hpp"
#include "report/format.hpp"
#include "viewer/qt/panel.hpp"

#include <QGridLayout>
#include <QMouseEvent>
#include <QStyle>

#include <algorithm>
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

Dial::Dial(const QString& name, const QString& unit, std::optional<draw::Range> range, bool log,
           const std::function<void(const std::string&)>& accept)
    : range_(range.value_or(draw::Range{})), log_(log), field_(new Field(name, accept)) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setVerticalSpacing(1);
    QLabel* label = plain_label(unit.isEmpty() ? name : name + " (" + unit + ")");
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    grid->addWidget(label, 0, 0);
    grid->addWidget(field_, 0, 1);
    grid->setColumnStretch(0, 1);
    if (range) {
        slider_ = new Slider(name, dial_positions);
        grid->addWidget(slider_, 1, 0, 1, 2);
        connect(slider_, &QSlider::valueChanged, this,
                [this, accept](int position) { accept(report::number(value_at(position), 12)); });
    }
}

// Rounded to about a two-hundredth of the range, or to two digits, so that one can land on 45 or 0.05.
double Dial::value_at(int position) const {
    if (position == 0 || position == dial_positions)
        return position == 0 ? range_.low : range_.high;
    const double fraction = static_cast<double>(position) / dial_positions;
    const double value = log_ ? range_.low * std::pow(range_.high / range_.low, fraction)
                              : std::lerp(range_.low, range_.high, fraction);
    const double grain = draw::round_up(log_ ? value / 60 : (range_.high - range_.low) / 300);
    return std::clamp(std::round(value / grain) * grain + 0.0, range_.low, range_.high);
}

void Dial::show_value(double value) {
    field_->show_value(value);
    if (slider_ != nullptr && !slider_->isSliderDown() && std::isfinite(value)) {
        const QSignalBlocker quiet(slider_);
        slider_->setValue(
            qRound(draw::Scale(range_, log_, 0, dial_positions)(std::clamp(value, range_.low, range_.high))));
    }
}

} // namespace stepwell::viewer
