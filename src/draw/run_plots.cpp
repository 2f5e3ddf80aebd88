#include "draw/run_plots.hpp"

#include "draw/palette.hpp"
#include "draw/plot_choice.hpp"
#include "draw/ranges.hpp"
#include "draw/render.hpp"
#include "draw/run_recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

namespace stepwell::draw {
namespace {

constexpr std::size_t points_for_a_file = 16384;

struct RecordedRun {
    std::string method;
    std::string label;
    Style style;
    RunRecorder recorder;
    std::size_t variant = 0; ///< how many runs of its method came before
};

/// "x", or for several curves "x, y"; but "x" again for "a.x" and "b.x", and "u" for "u[1]" and "u[2]".
std::string axis_name(const model::Plot& plot, model::Coordinate model::Curve::* side) {
    std::vector<std::string_view> seen;
    std::string name;
    for (const model::Curve& curve : plot.curves) {
        if (const std::string& label = (curve.*side).label; std::ranges::find(seen, label) == seen.end()) {
            name += (seen.empty() ? "" : ", ") + label;
            seen.emplace_back(label);
        }
    }
    const std::string_view component =
        seen.front().substr(std::min(seen.front().rfind('.'), seen.front().size()));
    const bool shared =
        seen.size() > 1 && (component == ".x" || component == ".y" || component == ".z") &&
        std::ranges::all_of(seen, [component](std::string_view label) { return label.ends_with(component); });
    const std::string_view indexed = seen.front().substr(0, seen.front().find('[') + 1);
    if (!shared && seen.size() > 1 && indexed.size() > 1 &&
        std::ranges::all_of(seen, [indexed](std::string_view label) { return label.starts_with(indexed); })) {
        return std::string(indexed.substr(0, indexed.size() - 1));
    }
    return shared ? std::string(component.substr(1)) : name;
}

std::optional<Range> shown_range(std::optional<model::Range> range, const model::Unit& unit) {
    return range ? std::optional<Range>({unit.shown(range->low), unit.shown(range->high)}) : std::nullopt;
}

struct AxisUnits {
    model::Unit x;
    model::Unit y;
};

AxisUnits units_of(const model::Plot& plot) {
    const model::Curve& first = plot.curves.front();
    model::Unit y = plot.kind == model::Plot::Kind::drift ? model::Unit{} : first.y.unit;
    y.offset = plot.kind == model::Plot::Kind::error ? 0 : y.offset;
    const bool shares_unit =
        plot.kind == model::Plot::Kind::path && first.x.unit.dimension == first.y.unit.dimension;
    return {shares_unit ? y : first.x.unit, y};
}

Figure empty_figure(const model::Model& model, const model::Plot& plot) {
    const AxisUnits units = units_of(plot);
    Figure figure{.name = plot.name,
                  .title = plot.title.empty() ? model.title : plot.title,
                  .note = omission_from(model, plot),
                  .x = {.name = axis_name(plot, &model::Curve::x),
                        .unit = units.x.text,
                        .range = shown_range(plot.x_range, units.x)},
                  .y = {.name = axis_name(plot, &model::Curve::y),
                        .unit = units.y.text,
                        .log = plot.log,
                        .range = shown_range(plot.y_range, units.y)},
                  .equal_aspect = plot.kind == model::Plot::Kind::path,
                  .y_down = plot.kind == model::Plot::Kind::path && model.scene &&
                            model.scene->up == model::Scene::Up::minus_y,
                  .bare = !plot.frame};
    if (plot.kind == model::Plot::Kind::error)
        figure.y.name = "error in " + figure.y.name;
    if (plot.background)
        figure.background = color_of(*plot.background);
    if (plot.size) {
        figure.width = (*plot.size)[0];
        figure.height = (*plot.size)[1];
    }
    return figure;
}

/// Once a winding curve is thinned so far that neighbours are far apart, joining them would draw false
/// chords.
bool is_scattered(const std::vector<Point>& points) {
    Extent x;
    Extent y;
    for (const Point point : points) {
        x.include(point.x);
        y.include(point.y);
    }
    std::size_t leaps = 0;
    for (std::size_t i = 1; i < points.size(); ++i) {
        const bool leap = std::abs(points[i].x - points[i - 1].x) > 0.15 * x.span() ||
                          std::abs(points[i].y - points[i - 1].y) > 0.15 * y.span();
        leaps += leap ? 1 : 0;
    }
    return leaps > points.size() / 50;
}

Series series_of(const RunRecorder& recorder, std::size_t index, const model::Plot& plot) {
    const RunRecorder::Track& track = recorder.tracks()[index];
    if (track.snapshots) { // where a path's elements all are
        std::vector<Snapshot> last = track.snapshots->all(recorder.latest());
        return {.shape = Shape::points,
                .points = last.empty() ? std::vector<Point>() : std::move(last.back().points)};
    }
    Series series{.points = track.line.points(), .marks = track.marks.points()};
    const AxisUnits units = units_of(plot);
    for (std::vector<Point>* points : {&series.points, &series.marks})
        for (Point& point : *points)
            point = {units.x.shown(point.x), units.y.shown(point.y)};
    if (plot.points || (!is_over_time(plot) && track.line.thinned() && is_scattered(series.points)))
        series.shape = Shape::points;
    return series;
}

/// From a little under the smallest usual error (not the dips where it changes sign) up to the largest, but
/// at most to a hundred times the truth's own size: beyond that a method has simply exploded.
std::optional<Range> error_range(const std::vector<Series>& all, double largest_truth) {
    Extent extent;
    for (const Series& series : all) {
        std::vector<double> errors;
        for (const Point point : series.points)
            if (point.y > 1e-300)
                errors.push_back(std::min(point.y, largest_truth > 0 ? 100 * largest_truth : 1e300));
        if (!errors.empty()) {
            const auto usual = errors.begin() + std::ssize(errors) / 25;
            std::nth_element(errors.begin(), usual, errors.end());
            extent.include({*usual, *std::ranges::max_element(errors)});
        }
    }
    return extent.empty() ? std::nullopt : std::optional<Range>({extent.low / 4, extent.high * 2.5});
}

/// Whether the steps grow so much that a linear time axis would put half of them in its first pixel.
bool needs_log_time(const Series& series) {
    const std::vector<Point>& points = series.points;
    return points.size() > 20 && points.front().x >= 0 &&
           points[points.size() / 2].x < 1e-3 * points.back().x;
}

} // namespace

struct RunPlots::Recording {
    const model::Model* model;
    TimeSpan span;
    std::vector<model::Plot> plots;
    std::size_t capacity;
    RecordedRun reference;
    std::vector<RecordedRun> runs{};

    [[nodiscard]] std::string time_label(double t) const;
    [[nodiscard]] Color profile_color(const model::Plot& plot, const RecordedRun& run, std::size_t series,
                                      double age) const;
    [[nodiscard]] std::string profile_name(const model::Plot& plot, const RecordedRun& run, std::size_t curve,
                                           double t, bool last) const;
    void add_profiles(Figure& figure, const model::Plot& plot, const RecordedRun& run,
                      std::size_t first_track) const;
    void add_field(Figure& figure, const model::Plot& plot, std::size_t track) const;
    void add_runs(Figure& figure, const model::Plot& plot, std::size_t first_track) const;
    void add_reference(Figure& figure, const model::Plot& plot, std::size_t first_track) const;
};

std::string RunPlots::Recording::time_label(double t) const {
    const std::string& unit = model->shown_time.text;
    return fmt::format("t = {:.4g}{}{}", model->shown_time.shown(t), unit.empty() ? "" : " ", unit);
}

/// Alone, a run's colours tell the times apart. Among others it keeps its colour, and earlier times are
/// paler.
Color RunPlots::Recording::profile_color(const model::Plot& plot, const RecordedRun& run, std::size_t series,
                                         double age) const {
    if (!plot.colors.empty())
        return color_of(plot.colors[series % plot.colors.size()]);
    return runs.size() == 1 ? viridis(0.85 * age) : lightened(run.style.color, 0.7 * age);
}

std::string RunPlots::Recording::profile_name(const model::Plot& plot, const RecordedRun& run,
                                              std::size_t curve, double t, bool last) const {
    if (&run == &reference)
        return last && curve == 0 ? run.label : "";
    if (curve > 0 || (runs.size() > 1 && !last))
        return last ? plot.curves[curve].label : "";
    const std::string name = (runs.size() > 1 ? run.label + ", up to " : "") + time_label(t);
    return last && plot.curves.size() > 1 ? name + ": " + plot.curves.front().label : name;
}

void RunPlots::Recording::add_profiles(Figure& figure, const model::Plot& plot, const RecordedRun& run,
                                       std::size_t first_track) const {
    const bool is_reference = &run == &reference;
    for (std::size_t c = 0; c < plot.curves.size(); ++c) {
        std::vector<Snapshot> snapshots =
            run.recorder.tracks()[first_track + c].snapshots->all(run.recorder.latest());
        for (std::size_t k = 0; k < snapshots.size(); ++k) {
            const bool last = k + 1 == snapshots.size();
            const double age =
                last ? 0 : 1 - static_cast<double>(k) / static_cast<double>(snapshots.size() - 1);
            Series series{.style = run.style,
                          .shape = plot.points ? Shape::points : Shape::line,
                          .points = std::move(snapshots[k].points),
                          .reference = is_reference,
                          .quantity = c};
            if (!is_reference)
                series.style = {profile_color(plot, run, figure.series.size(), age),
                                static_cast<Dash>((run.variant + c) % 4)};
            series.name = profile_name(plot, run, c, snapshots[k].t, last);
            figure.series.push_back(std::move(series));
        }
    }
}

/// Of the first run.
void RunPlots::Recording::add_field(Figure& figure, const model::Plot& plot, std::size_t track) const {
    const model::Curve& curve = plot.curves.front();
    const RunRecorder& recorder = runs.front().recorder;
    const Snapshots& snapshots = *recorder.tracks()[track].snapshots;
    if (recorder.latest().row.empty())
        return;
    const Axis colors = figure.y;
    figure.note = runs.front().label;
    if (curve.domain.indices.size() > 1) {
        Figure map = field_figure(curve, snapshots.values(recorder.latest()));
        figure.y = std::move(map.y);
        figure.field = std::move(map.field);
        figure.equal_aspect = map.equal_aspect;
        figure.note += ", " + time_label(recorder.latest().t);
    } else {
        std::vector<Snapshot> rows = snapshots.all(recorder.latest());
        std::ranges::sort(rows, {}, &Snapshot::t);
        figure.y = {.name = "t", .unit = model->shown_time.text};
        Field& field = figure.field.emplace(Field{.value = colors});
        std::ranges::transform(rows.front().points, std::back_inserter(field.x), &Point::x);
        for (const Snapshot& row : rows) {
            field.y.push_back(model->shown_time.shown(row.t));
            std::ranges::transform(row.points, std::back_inserter(field.cells), &Point::y);
        }
    }
    figure.field->value.range = colors.range;
}

void RunPlots::Recording::add_runs(Figure& figure, const model::Plot& plot, std::size_t first_track) const {
    const bool several_curves = plot.curves.size() > 1;
    for (const RecordedRun& run : runs) {
        for (std::size_t c = 0; c < plot.curves.size(); ++c) {
            Series series = series_of(run.recorder, first_track + c, plot);
            series.quantity = c;
            series.name = run.label;
            series.style = run.style;
            if (several_curves) {
                series.name = (c == 0 ? run.label + ": " : "") + plot.curves[c].label;
                // The dash tells the curves apart, so a method's later runs are paler instead.
                const Color own = lightened(method_style(run.method).color, 1 - std::pow(0.6, run.variant));
                series.style = runs.size() > 1 ? Style{own, static_cast<Dash>(c % 4)} : nth_style(c);
            }
            if (!plot.colors.empty())
                series.style = {color_of(plot.colors[figure.series.size() % plot.colors.size()])};
            figure.series.push_back(std::move(series));
        }
    }
}

void RunPlots::Recording::add_reference(Figure& figure, const model::Plot& plot,
                                        std::size_t first_track) const {
    for (std::size_t c = 0; c < plot.curves.size(); ++c) {
        Series series = series_of(reference.recorder, first_track + c, plot);
        series.name = c == 0 ? reference.label : "";
        series.style = reference.style;
        series.reference = true;
        series.quantity = c;
        if (!series.points.empty())
            figure.series.push_back(std::move(series));
    }
}

std::vector<std::string> plot_names(const model::Model& model, bool has_reference) {
    std::vector<std::string> names;
    for (const model::Plot& plot : chosen_plots(model, has_reference, {}))
        names.push_back(plot.name);
    return names;
}

RunPlots::RunPlots(const model::Model& model, TimeSpan span, bool has_reference, std::string_view which)
    : RunPlots(model, span, chosen_plots(model, has_reference, which), points_for_a_file) {
    for (const model::Plot& plot : recording_->plots)
        if (plot.size)
            check_size((*plot.size)[0], (*plot.size)[1]);
}

RunPlots::RunPlots(const model::Model& model, TimeSpan span, std::vector<model::Plot> plots,
                   std::size_t capacity) {
    RecordedRun reference{"", "reference", reference_style, {model, plots, span, {}, capacity}};
    recording_ = std::make_unique<Recording>(
        Recording{&model, span, std::move(plots), capacity, std::move(reference)});
}

RunPlots::RunPlots(RunPlots&& other) noexcept = default;
RunPlots& RunPlots::operator=(RunPlots&& other) noexcept = default;
RunPlots::~RunPlots() = default;

std::size_t RunPlots::add_run(std::string_view method, std::string label,
                              std::span<const model::Override> overrides) {
    Recording& all = *recording_;
    const auto variant = static_cast<std::size_t>(std::ranges::count(all.runs, method, &RecordedRun::method));
    std::vector<Style> taken; // by the methods that came before this one
    for (auto run = all.runs.begin(); run != all.runs.end() && run->method != method; ++run)
        taken.push_back(run->style);
    all.runs.push_back({std::string(method),
                        label.empty() ? std::string(method) : std::move(label),
                        apart_from(taken, method_style(method, variant)),
                        {*all.model, all.plots, all.span, overrides, all.capacity},
                        variant});
    if (all.runs.size() == 1 && !overrides.empty())
        all.reference.recorder = all.runs.front().recorder;
    return all.runs.size() - 1;
}

void RunPlots::rename_run(std::size_t run, std::string_view method, std::string label) {
    RecordedRun& renamed = recording_->runs[run];
    if (renamed.method != method)
        renamed.style = method_style(method, renamed.variant);
    renamed.method = method;
    renamed.label = std::move(label);
}

void RunPlots::add_row(std::size_t run, std::uint64_t /*step*/, double t, std::span<const double> row,
                       std::span<const double> reference) {
    recording_->runs[run].recorder.add_row(t, row, reference);
}

void RunPlots::add_firing(std::size_t run, std::size_t source, double t, std::span<const double> row) {
    recording_->runs[run].recorder.add_firing(source, t, row);
}

void RunPlots::add_reference_row(double t, std::span<const double> row) {
    recording_->reference.recorder.add_row(t, row, {});
}

void RunPlots::name_reference(std::string label) {
    recording_->reference.label = std::move(label);
}

std::span<const model::Plot> RunPlots::plots() const {
    return recording_->plots;
}

std::vector<double> RunPlots::times_needed(std::span<const model::Override> overrides) const {
    const Recording& all = *recording_;
    if (all.plots.size() != 1 || !all.plots.front().spans_indices())
        return {};
    return snapshot_times(*all.model, all.plots.front(), all.span,
                          model::parameter_values(*all.model, overrides));
}

Figure RunPlots::figure(std::size_t index) const {
    const Recording& all = *recording_;
    const model::Plot& plot = all.plots.at(index);
    std::size_t first_track = 0;
    for (const model::Plot& earlier : plots().first(index))
        first_track += earlier.curves.size();
    Figure figure = empty_figure(*all.model, plot);
    if (plot.kind == model::Plot::Kind::field && !all.runs.empty())
        all.add_field(figure, plot, first_track);
    if (plot.kind == model::Plot::Kind::profile) {
        figure.note = all.runs.size() == 1 ? all.runs.front().label + ":" : "";
        for (const RecordedRun& run : all.runs)
            all.add_profiles(figure, plot, run, first_track);
        if (plot.frame)
            all.add_profiles(figure, plot, all.reference, first_track);
    }
    if (plot.spans_indices())
        return figure;
    all.add_runs(figure, plot, first_track);
    if (all.runs.empty() || !plot.frame)
        return figure;
    figure.x.log = is_over_time(plot) && !plot.x_range && std::ranges::all_of(figure.series, needs_log_time);
    if (plot.kind == model::Plot::Kind::drift) {
        const bool from_zero = all.runs.front().recorder.tracks()[first_track].first == 0.0;
        figure.y.name += from_zero ? "" : " / first value";
    }
    if (plot.kind != model::Plot::Kind::error) {
        all.add_reference(figure, plot, first_track);
    } else if (plot.log && !plot.y_range) {
        double largest_truth = 0;
        for (const RecordedRun& run : all.runs)
            for (const auto& track : run.recorder.tracks().subspan(first_track, plot.curves.size()))
                largest_truth = std::max(largest_truth, track.largest_truth);
        figure.y.range = error_range(figure.series, largest_truth / units_of(plot).y.factor);
    }
    return figure;
}

std::vector<Figure> RunPlots::figures() const {
    std::vector<Figure> all;
    all.reserve(plots().size());
    for (std::size_t i = 0; i < plots().size(); ++i)
        all.push_back(figure(i));
    return all;
}

} // namespace stepwell::draw
