#include "viewer/qt/plot_strip.hpp"

#include "draw/qt/qt_canvas.hpp"
#include "viewer/core/paint/live_plots.hpp"

#include <QComboBox>
#include <QHBoxLayout>

#include <algorithm>

namespace stepwell::viewer {
namespace {

constexpr std::size_t plot_slots = 3;

} // namespace

/// One plot, under the list that picks it.
class PlotStrip::Slot : public QWidget {
public:
    explicit Slot(Player& player) : choice(new QComboBox(this)), player_(player) {
        setAttribute(Qt::WA_OpaquePaintEvent);
        choice->setAccessibleName("Plot");
        choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        choice->move(6, 4);
        connect(choice, &QComboBox::activated, this, [this] { update(); });
    }

    void paint(draw::Canvas& canvas, const draw::Rect& area) const {
        paint_live_plot(canvas, player_.session(), static_cast<std::size_t>(choice->currentIndex()), area);
    }

    QComboBox* choice;

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        draw::QtCanvas canvas(*this);
        canvas.fill_rect(canvas.area(), draw::paper);
        paint(canvas, canvas.area().inset(0, choice->height() + 2, 0, 0));
    }

private:
    Player& player_;
};

PlotStrip::PlotStrip(Player& player) : Panel(player) {
    setObjectName("plots");
    setMinimumSize(200, 120);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 0, 0);
    row->setSpacing(0);
    for (std::size_t i = 0; i < plot_slots; ++i) {
        slots_.push_back(new Slot(player));
        row->addWidget(slots_.back(), 1);
    }
}

void PlotStrip::offer_plots() {
    const std::span<const model::Plot> plots = player_.session().plots().plots();
    QStringList names;
    for (const model::Plot& plot : plots)
        names.push_back(draw::to_qt(plot.name));
    if (std::exchange(names_, names) == names)
        return;
    const std::vector<std::size_t> order = preferred_plots(player_.session());
    for (std::size_t i = 0; i < slots_.size(); ++i) {
        QComboBox& choice = *slots_[i]->choice;
        choice.clear();
        choice.addItems(names);
        choice.setCurrentIndex(i < order.size() ? static_cast<int>(order[i]) : -1);
        choice.adjustSize();
    }
    resizeEvent(nullptr);
}

void PlotStrip::resizeEvent(QResizeEvent* /*event*/) {
    constexpr int narrowest = 220;
    const int fitting = std::max(1, std::min(width() / narrowest, static_cast<int>(names_.size())));
    for (std::size_t i = 0; i < slots_.size(); ++i)
        slots_[i]->setVisible(static_cast<int>(i) < fitting);
}

void PlotStrip::refresh(const Changes& changes) {
    if (changes.choices)
        offer_plots();
    stale_ = changes.picture ? slots_.size() : stale_;
    if (stale_ > 0) {
        --stale_;
        slots_[++turn_ % slots_.size()]->update();
    }
}

void PlotStrip::paint_plots(draw::Canvas& canvas, const draw::Rect& area) const {
    const auto shown = std::ranges::count_if(slots_, &QWidget::isVisible);
    const double width = area.width() / static_cast<double>(shown);
    for (int i = 0; i < shown; ++i) {
        slots_[static_cast<std::size_t>(i)]->paint(
            canvas, {area.left + i * width, area.top, area.left + (i + 1) * width, area.bottom});
    }
}

} // namespace stepwell::viewer
