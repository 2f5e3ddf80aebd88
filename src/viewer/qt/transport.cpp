#include "viewer/qt/transport.hpp"

#include "draw/qt/qt_canvas.hpp"
#include "viewer/core/controls.hpp"
#include "viewer/core/readout.hpp"

namespace stepwell::viewer {
namespace {

constexpr int timeline_positions = 10000;

} // namespace

Transport::Transport(Player& player)
    : Panel(player), row_(new QHBoxLayout(this)), timeline_(new Slider("timeline", timeline_positions)),
      time_(plain_label()),
      playback_(new Field("playback", [&player](const std::string& typed) { set_playback(player, typed); })),
      reached_(plain_label()) {
    row_->setContentsMargins(6, 4, 6, 4);
    row_->setSpacing(4);
    add_button("Restart", "Back to the start (R)", [this] { player_.session().restart(); });
    play_ = add_button("Pause", "Play or pause (Space)", [this] { player_.play_or_pause(); });
    play_->setFixedWidth(play_->sizeHint().width());
    add_button("Step", "One tick on (Right; Left goes back)", [this] { player_.step(1); });
    row_->addWidget(timeline_, 1);
    connect(timeline_, &QSlider::valueChanged, this,
            [this](int position) { scrub(player_.session(), 1.0 * position / timeline_positions); });
    // A fixed width, or each new time would lay the whole window out again.
    time_->setFixedSize(fontMetrics().horizontalAdvance("0000000.00 year"), fontMetrics().height());
    time_->setAlignment(Qt::AlignCenter);
    row_->addWidget(time_);
    reached_->setObjectName("reached");
    reached_->setStyleSheet("background: #fff4d6; color: #222; padding: 2px");
    reached_->setToolTip("The machine can't keep up. No step is skipped: time just passes more slowly.");
    row_->addWidget(reached_);
    add_button("−", "Slower (−)", [this] { player_.shift_playback(false); });
    playback_->setFixedWidth(fontMetrics().horizontalAdvance("1000000") + 12);
    playback_->setToolTip("Playback: simulated seconds a second");
    row_->addWidget(plain_label("×"));
    row_->addWidget(playback_);
    add_button("+", "Faster (+)", [this] { player_.shift_playback(true); });
}

QToolButton* Transport::add_button(const QString& name, const QString& tip,
                                   const std::function<void()>& action) {
    auto* button = new QToolButton;
    button->setObjectName(name);
    button->setText(name);
    button->setToolTip(tip);
    connect(button, &QToolButton::clicked, this, action);
    row_->addWidget(button);
    return button;
}

void Transport::refresh(const Changes& /*changes*/) {
    const Session& session = player_.session();
    play_->setText(player_.moving() ? "Pause" : "Play");
    if (!timeline_->isSliderDown()) {
        const QSignalBlocker quiet(timeline_);
        timeline_->setValue(qRound(timeline_positions * timeline_fraction(session)));
    }
    time_->setText(draw::to_qt(time_text(session, session.world().time())));
    playback_->show_value(session.setup().job.playback);
    reached_->setText(draw::to_qt(pace_text(player_)));
    reached_->setHidden(reached_->text().isEmpty());
}

} // namespace stepwell::viewer
