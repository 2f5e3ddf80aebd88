#include "viewer/qt/sidebar.hpp"

#include "draw/palette.hpp"
#include "draw/qt/qt_canvas.hpp"
#include "model/method/own_method.hpp"
#include "model/method/xpbd.hpp"

#include <QPushButton>

#include <algorithm>

namespace stepwell::viewer {
namespace {

constexpr std::size_t most_error_choices = 500;

QLabel* wrapping_label(const QString& text, const QString& name) {
    QLabel* label = plain_label(text);
    label->setObjectName(name);
    label->setWordWrap(true);
    label->setMinimumWidth(1); // a long word is cut rather than widening the bar
    return label;
}

QIcon dot_icon(draw::Color color) {
    QPixmap dot(24, 24);
    dot.fill(Qt::transparent);
    QPainter painter(&dot);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(draw::to_qt(color));
    painter.drawEllipse(4, 4, 16, 16);
    painter.end();
    return dot;
}

} // namespace

Sidebar::Sidebar(Player& player) : Panel(player), scroll_(new QScrollArea) {
    setObjectName("controls");
    scroll_->setWidgetResizable(true);
    scroll_->setFrameShape(QFrame::NoFrame);
    scroll_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* whole = new QVBoxLayout(this);
    whole->setContentsMargins(0, 0, 0, 0);
    whole->addWidget(scroll_);
    setMinimumWidth(220);
}

void Sidebar::build() {
    const model::Model& model = player_.setup().model();
    auto* sheet = new QWidget;
    auto* column = new QVBoxLayout(sheet);
    QLabel* title = wrapping_label(draw::to_qt(model.title), "title");
    title->setFont(draw::font_of(qRound(1.3 * font().pixelSize())));
    column->addWidget(title);
    if (!model.about.empty())
        column->addWidget(wrapping_label(draw::to_qt(model.about).simplified(), "about"));
    notes_ = wrapping_label({}, "notes");
    notes_->setStyleSheet("background: #fff4d6; color: #222; padding: 4px");
    notes_->hide();
    column->addWidget(notes_);
    dials_.clear();
    for (Control& control : controls_of(player_.setup()))
        column->addWidget(dials_.emplace_back(new Dial(player_, std::move(control))));
    add_run_settings(*column);
    add_methods(*column);
    scroll_->setWidget(sheet);
}

void Sidebar::add_run_settings(QVBoxLayout& column) {
    const Setup& setup = player_.setup();
    single_precision_ = new QCheckBox("float, as in a game");
    single_precision_->setObjectName("float");
    connect(single_precision_, &QCheckBox::clicked, this,
            [this](bool on) { set_single_precision(player_, on); });

    auto* error_of = new QComboBox;
    error_of->setObjectName("error in");
    error_of->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    const std::span<const model::Group> groups = setup.model().groups;
    for (const model::Group& group : groups.first(std::min(groups.size(), most_error_choices)))
        error_of->addItem("read out " + draw::to_qt(group.name));
    error_of->setCurrentIndex(static_cast<int>(player_.look.error_group));
    connect(error_of, &QComboBox::activated, this,
            [this](int index) { player_.look.error_group = static_cast<std::size_t>(index); });
    column.addWidget(single_precision_);
    column.addWidget(error_of);
}

void Sidebar::add_methods(QVBoxLayout& column) {
    methods_ = new QListWidget;
    methods_->setObjectName("methods");
    methods_->setAccessibleName("Methods");
    methods_->setMinimumHeight(9 * fontMetrics().height());
    methods_->setSelectionMode(QAbstractItemView::NoSelection);
    for (const MethodInfo* method : model::methods_for(player_.setup().model())) {
        auto* item = new QListWidgetItem(dot_icon(draw::method_style(method->name).color),
                                         draw::to_qt(method->name), methods_);
        item->setFlags(Qt::ItemIsEnabled); // the whole row toggles it, not only the box
        item->setToolTip("<p>" + draw::to_qt(method->about).toHtmlEscaped() + "</p>");
    }
    connect(methods_, &QListWidget::itemClicked, this,
            [this](const QListWidgetItem* item) { toggle_method(player_, item->text().toStdString()); });
    column.addWidget(methods_, 1);

    auto* reset = new QPushButton("Back to the file's values");
    reset->setObjectName("reset");
    connect(reset, &QPushButton::clicked, this, [this] { reset_choices(player_); });
    column.addWidget(reset);
}

void Sidebar::show_choices() {
    const Setup& setup = player_.setup();
    const model::Model& model = setup.model();
    const std::vector<Control> controls = controls_of(setup);
    for (std::size_t i = 0; i < dials_.size(); ++i)
        dials_[i]->follow(controls[i]);
    single_precision_->setChecked(setup.job.settings.precision == engine::Precision::float32);
    for (int row = 0; row < methods_->count(); ++row) {
        const bool shown = std::ranges::count(setup.job.methods,
                                              model::find_method(methods_->item(row)->text().toStdString(),
                                                                 model.methods)) > 0;
        methods_->item(row)->setCheckState(shown ? Qt::Checked : Qt::Unchecked);
    }
}

void Sidebar::show_notes() {
    QStringList notes;
    for (const std::string& note : notes_of(player_.session()))
        notes.push_back(draw::to_qt(note));
    notes_->setText(notes.join(u'\n'));
    notes_->setHidden(notes.empty());
}

void Sidebar::refresh(const Changes& changes) {
    if (changes.model)
        build();
    if (changes.choices)
        show_choices();
    if (changes.picture)
        show_notes();
}

} // namespace stepwell::viewer
