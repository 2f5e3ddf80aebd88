#include "viewer/qt/sidebar.hpp"

#include "draw/palette.hpp"
#include "draw/qt/canvas.hpp"
#include "draw/ticks.hpp"
#include "model/load/values.hpp"
#include "model/method/own_method.hpp"

#include <QPushButton>

#include <algorithm>
#include <cmath>

namespace stepwell::viewer {
namespace {

constexpr std::size_t most_dials = 500;
constexpr std::size_t most_error_choices = 500;

/// The file's `min` and `max`, or else from 0 to about twice the value.
draw::Range slider_range(const model::Parameter& parameter, double value) {
    const model::Unit& unit = parameter.unit;
    if (parameter.slider)
        return {unit.shown(parameter.slider->low), unit.shown(parameter.slider->high)};
    value = unit.shown(value);
    const double size = std::abs(value);
    const double reach = size > 1e-290 && size < 1e290 ? draw::round_up(1.5 * size) : 1;
    return {value < 0 || parameter.width > 1 ? -reach : 0, value < 0 && parameter.width == 1 ? 0 : reach};
}

/// A bare number in a field is in the unit that the field shows.
std::string with_unit(const std::string& typed, const std::string& unit) {
    bool is_bare = false;
    (void)QString::fromStdString(typed).replace(u'−', u'-').toDouble(&is_bare);
    return is_bare && !unit.empty() ? typed + " " + unit : typed;
}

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
    title->setFont(draw::font_of(1.3 * font().pixelSize()));
    column->addWidget(title);
    if (!model.about.empty())
        column->addWidget(wrapping_label(draw::to_qt(model.about).simplified(), "about"));
    notes_ = wrapping_label({}, "notes");
    notes_->setStyleSheet("background: #fff4d6; color: #222; padding: 4px");
    notes_->hide();
    column->addWidget(notes_);
    add_parameters(*column);
    add_run_settings(*column);
    add_methods(*column);
    scroll_->setWidget(sheet);
}

void Sidebar::add_parameters(QVBoxLayout& column) {
    const model::Model& model = player_.setup().model();
    parameters_.clear();
    for (const model::Parameter& parameter : model.parameters) {
        for (std::size_t i = parameter.first;
             i < parameter.first + parameter.width && parameters_.size() < most_dials; ++i) {
            const model::ParameterScalar& scalar = model.parameter_scalars[i];
            const auto accept = [this, i, name = scalar.name,
                                 unit = parameter.unit.text](const std::string& typed) {
                player_.choose([&](Choices& choices) {
                    std::vector<model::Override> values = player_.setup().job.overrides;
                    std::erase_if(values, [i](const model::Override& given) { return given.parameter == i; });
                    values.push_back({i, model::parse_parameter_value(player_.setup().model(), i,
                                                                      with_unit(typed, unit), name)});
                    choices = choices.under(parameter_choices(player_.setup().model(), values));
                });
            };
            auto* dial = new Dial(draw::to_qt(scalar.name), draw::to_qt(parameter.unit.text),
                                  slider_range(parameter, scalar.value), false, accept);
            parameters_.emplace_back(i, dial);
            column.addWidget(dial);
        }
    }
}

void Sidebar::add_run_settings(QVBoxLayout& column) {
    const Setup& setup = player_.setup();
    const QString seconds = draw::to_qt(setup.model().time_unit.text);
    const double step = setup.job.steps.front();
    step_ =
        new Dial("step", seconds, draw::Range{step / 100, step * 20}, true, [this](const std::string& typed) {
            double first = 0;
            if (player_.attempt([&] {
                    first = model::parse_interval(player_.setup().model(), typed, "step",
                                                  player_.setup().job.overrides);
                })) {
                player_.set_steps(first);
            }
        });
    duration_ = new Dial("duration", seconds, std::nullopt, false, [this](const std::string& typed) {
        player_.choose([&](Choices& choices) {
            choices.set("duration",
                        model::format_number(model::parse_time(player_.setup().model(), typed, "duration",
                                                               player_.setup().job.overrides)));
        });
    });
    single_precision_ = new QCheckBox("float, as in a game");
    single_precision_->setObjectName("float");
    connect(single_precision_, &QCheckBox::clicked, this, [this](bool on) {
        player_.choose([on](Choices& choices) { choices.set("precision", on ? "float" : "double"); });
    });

    auto* error_of = new QComboBox;
    error_of->setObjectName("error in");
    error_of->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    const std::span<const model::Group> groups = setup.model().groups;
    for (const model::Group& group : groups.first(std::min(groups.size(), most_error_choices)))
        error_of->addItem("read out " + draw::to_qt(group.name));
    error_of->setCurrentIndex(static_cast<int>(player_.look.error_group));
    connect(error_of, &QComboBox::activated, this,
            [this](int index) { player_.look.error_group = static_cast<std::size_t>(index); });
    for (QWidget* control : std::initializer_list<QWidget*>{step_, duration_, single_precision_, error_of})
        column.addWidget(control);
}

void Sidebar::add_methods(QVBoxLayout& column) {
    methods_ = new QListWidget;
    methods_->setObjectName("methods");
    methods_->setAccessibleName("Methods");
    methods_->setMinimumHeight(9 * fontMetrics().height());
    methods_->setSelectionMode(QAbstractItemView::NoSelection);
    for (const MethodInfo* method : model::all_methods(player_.setup().model().methods)) {
        auto* item = new QListWidgetItem(dot_icon(draw::method_style(method->name).color),
                                         draw::to_qt(method->name), methods_);
        item->setFlags(Qt::ItemIsEnabled); // the whole row toggles it, not only the box
        item->setToolTip("<p>" + draw::to_qt(method->about).toHtmlEscaped() + "</p>");
    }
    connect(methods_, &QListWidget::itemClicked, this, [this](const QListWidgetItem* item) {
        toggle_method(model::find_method(item->text().toStdString(), player_.setup().model().methods));
    });
    column.addWidget(methods_, 1);

    auto* reset = new QPushButton("Back to the file's values");
    reset->setObjectName("reset");
    connect(reset, &QPushButton::clicked, this, [this] {
        player_.choose([this](Choices& choices) {
            const bool file_has_duration = player_.setup().model().run.duration.has_value();
            choices = file_has_duration ? choices.only({"playback"}) : choices.only({"playback", "duration"});
        });
    });
    column.addWidget(reset);
}

void Sidebar::toggle_method(const MethodInfo* method) {
    player_.choose([&](Choices& choices) {
        std::vector<const MethodInfo*> methods = player_.setup().job.methods;
        if (std::erase(methods, method) == 0)
            methods.push_back(method);
        if (methods.empty())
            throw model::InputError("That is the only method: add another before removing it.");
        choices.set("method", method_list(methods));
    });
}

void Sidebar::show_choices() {
    const Setup& setup = player_.setup();
    const model::Model& model = setup.model();
    const std::vector<double> values = model::parameter_values(model, setup.job.overrides);
    for (const auto& [scalar, dial] : parameters_)
        dial->show_value(model.parameters[model.parameter_scalars[scalar].owner].unit.shown(values[scalar]));
    step_->show_value(setup.job.steps.front());
    step_->setEnabled(setup.uses_step());
    duration_->show_value(setup.job.settings.duration);
    single_precision_->setChecked(setup.job.settings.precision == engine::Precision::float32);
    for (int row = 0; row < methods_->count(); ++row) {
        const bool shown = std::ranges::count(setup.job.methods,
                                              model::find_method(methods_->item(row)->text().toStdString(),
                                                                 model.methods)) > 0;
        methods_->item(row)->setCheckState(shown ? Qt::Checked : Qt::Unchecked);
    }
}

void Sidebar::show_notes() {
    const World& world = player_.session().world();
    QStringList notes;
    for (const std::vector<std::string>& some :
         {player_.setup().model().warnings, world.reference_of(world.runs().front()).notes(),
          world.runs().front().simulation.warnings()}) {
        for (const std::string_view note : some)
            notes.push_back(draw::to_qt(note.substr(0, note.find('\n'))));
    }
    notes_->setText(notes.mid(0, 5).join(u'\n'));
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
