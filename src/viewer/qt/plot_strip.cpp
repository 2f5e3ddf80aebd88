#include "viewer/qt/plot_strip.hpp"

#include "draw/qt/canvas.hpp"
#include "draw/qt/paint_figure.hpp"
#include "draw/run_recorder.hpp"

#include <QComboBox>
#include <QHBoxLayout>

#include <algorithm>

namespace stepwell::viewer {
namespace {

constexpr std::size_t plot_slots = 3;

/// The panes are the legend. A short run has its whole time axis from the start, so that it stands still.
draw::Figure live_figure(const Session& session, std::size_t index) {
    const World& world = session.world();
    const model::Plot& plot = session.plots().plots()[index];
    draw::Figure figure = session.plots().figure(index);
    figure.title.clear();
    for (draw::Series& series : figure.series) {
        const bool names_a_curve =
            plot.curves.size() > 1 && &series < figure.series.data() + plot.curves.size();
        series.name = names_a_curve ? plot.curves[series.quantity].label : "";
    }
    if (!draw::is_over_time(plot))
        return figure;
    const model::Unit& unit = session.setup().model().shown_time;
    const double start = world.time_of(0);
    const double end = world.time_of(session.span_in_ticks());
    if (!figure.x.range && !figure.x.log && world.age_of(end) <= 120 * session.setup().model().run.playback)
        figure.x.range = {unit.shown(std::min(start, end)), unit.shown(std::max(start, end))};
    if (world.ticks() < session.furthest_tick())
        figure.guides.push_back({.at = draw::Guide::At::x, .value = unit.shown(world.time())});
    return figure;
}

/// The error, an output or else the values, and a portrait; then the others, for slots that are left.
std::vector<std::size_t> preferred_order(std::span<const model::Plot> plots, const model::Model& model) {
    using Kind = model::Plot::Kind;
    std::vector<std::size_t> order;
    const auto take_first = [&](const auto& suits) {
        for (std::size_t i = 0; i < plots.size(); ++i) {
            if (suits(plots[i]) && std::ranges::count(order, i) == 0) {
                order.push_back(i);
                return true;
            }
        }
        return false;
    };
    const auto shows_conserved = [&model](const model::Plot& plot) {
        return draw::is_over_time(plot) && std::ranges::any_of(model.groups, [&](const model::Group& group) {
                   return group.conserved && model.columns[group.first].node == plot.curves.front().y.node;
               });
    };
    take_first([](const model::Plot& plot) { return plot.kind == Kind::error; });
    if (!take_first(shows_conserved)) {
        take_first(
            [](const model::Plot& plot) { return plot.kind == Kind::values || plot.kind == Kind::drift; });
    }
    take_first([](const model::Plot& plot) { return plot.kind == Kind::phase; });
    while (take_first([](const model::Plot& /*plot*/) { return true; })) {
    }
    return order;
}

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

    void paint(QPainter& painter, const QRectF& area) const {
        const auto index = static_cast<std::size_t>(choice->currentIndex());
        if (index < player_.session().plots().plots().size()) {
            const double em = std::clamp(std::min(area.width() / 28, area.height() / 15), 10.0, 24.0);
            draw::paint_figure(painter, live_figure(player_.session(), index), area, em);
        }
    }

    QComboBox* choice;

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.fillRect(rect(), draw::to_qt(draw::paper));
        paint(painter, rect().adjusted(0, choice->height() + 2, 0, 0));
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
    const std::vector<std::size_t> order = preferred_order(plots, player_.setup().model());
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

void PlotStrip::paint_plots(QPainter& painter, const QRectF& area) const {
    const auto shown = std::ranges::count_if(slots_, &QWidget::isVisible);
    const double width = area.width() / static_cast<double>(shown);
    for (int i = 0; i < shown; ++i) {
        slots_[static_cast<std::size_t>(i)]->paint(
            painter, {area.left() + i * width, area.top(), width, area.height()});
    }
}

} // namespace stepwell::viewer
