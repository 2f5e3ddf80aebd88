#include "viewer/core/readout.hpp"

#include "analysis/rows.hpp"
#include "draw/group_sizes.hpp"
#include "draw/plot_choice.hpp"
#include "draw/ticks.hpp"
#include "report/format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace stepwell::viewer {
namespace {

constexpr std::size_t most_drifts = 2;
constexpr std::string_view unknown = "–";

/// A steady width, so that it can be read while it changes.
std::string steady_quantity(double value, std::string_view unit) {
    const double size = std::abs(value);
    if (std::isnan(value))
        return std::string(unknown);
    int decimals = size >= 1e4 ? 0 : 2;
    if (size > 0 && size < 0.1)
        decimals = 4;
    const bool plain = value == 0 || (size >= 1e-3 && size < 1e7);
    const std::string digits = plain ? fmt::format("{:.{}f}", value, decimals) : fmt::format("{:.2e}", value);
    return unit.empty() ? digits : fmt::format("{} {}", digits, unit);
}

double length_in(const model::Group& group, std::span<const double> row) {
    return row.empty() ? 0 : analysis::length(row, group);
}

/// As a percentage of its first value, or if that is 0 in its own unit.
std::string drift_text(const model::Group& group, const MethodRun& run) {
    if (run.now.row.empty())
        return std::string(unknown);
    const double first = length_in(group, run.first_row);
    const double change = group.width == 1 ? run.now.row[group.first] - run.first_row[group.first]
                                           : draw::distance_in(group, run.now.row, run.first_row);
    return (change > 0 ? "+" : "") + (first > 0
                                          ? steady_quantity(100 * change / first, "%")
                                          : steady_quantity(change / group.unit.factor, group.unit.text));
}

/// An error that is smaller than the reference's own is only known to be under that.
std::string error_text(double error, const model::Group& group, const MethodRun& run) {
    const double own = length_in(group, run.now.truth_error);
    const bool unresolved = error < own && run.now.steps > 0;
    return unresolved ? fmt::format("< {}", report::quantity(draw::round_up(2 * own / group.unit.factor),
                                                             group.unit.text))
                      : steady_quantity(error / group.unit.factor, group.unit.text);
}

/// With no reference at all, the value itself.
std::vector<Reading> accuracy_readings(const Session& session, const MethodRun& run, std::size_t index) {
    const model::Model& model = session.setup().model();
    const model::Group& group = model.groups[index];
    if (session.world().has_reference()) {
        return {{"error in " + group.name,
                 error_text(draw::distance_in(group, run.now.row, run.now.truth), group, run)},
                {"largest", error_text(run.largest_error[index], group, run)}};
    }
    if (!group.domain.indices.empty()) {
        const auto [least, mean, greatest] = draw::spread_in(group, run.now.row);
        const auto shown = [&group](double value) {
            return steady_quantity(group.unit.shown(value), group.unit.text);
        };
        const std::string name = group.components > 1 ? "|" + group.name + "|" : group.name;
        return {{"least " + name, shown(least)}, {"mean", shown(mean)}, {"greatest", shown(greatest)}};
    }
    std::vector<Reading> values;
    for (std::size_t i = group.first; i < group.first + group.width; ++i) {
        values.push_back(
            {model.columns[i].name(),
             steady_quantity(run.now.row.empty() ? NAN : group.unit.shown(run.now.row[i]), group.unit.text)});
    }
    return values;
}

std::string setting_text(const Setup& setup, const MethodRun& run) {
    const engine::Settings& settings = run.settings;
    return fmt::format("{}{}{}", settings.method == nullptr ? "automatic, " : "",
                       settings.error_controlled()
                           ? "rtol " + report::number(settings.rtol)
                           : "step " + report::quantity(settings.step, setup.model().time_unit.text, 4),
                       settings.precision == engine::Precision::float32 ? ", float" : "");
}

std::string ring_text(const Session& session, const MethodRun& run) {
    if (!run.now.truth.empty())
        return run.now.truth_kind == analysis::ReferenceKind::exact ? "exact" : "numerical reference";
    const std::optional<double> until = session.world().reference_of(run).trusted_until();
    return until ? "no reference after " + time_text(session, *until) : "no reference";
}

void describe_status(Readout& readout, const Session& session, const MethodRun& run) {
    const model::Model& model = session.setup().model();
    const engine::RunStatus status = run.simulation.status();
    const double error =
        draw::distance_in(model.groups[draw::leading_group(model)], run.now.row, run.now.truth);
    readout.in_trouble = true;
    if (status == engine::RunStatus::refused) {
        readout.status = "Can't run: " + run.simulation.message();
    } else if (status == engine::RunStatus::failed) {
        readout.status = "Failed: " + run.simulation.message();
    } else if (run.largest_truth > 0 && error > 0 &&
               run.largest_error[draw::leading_group(model)] > 10 * run.largest_truth) {
        readout.status = "Blowing up: the error has passed ten times the true motion";
    } else {
        readout.in_trouble = false;
        if (run.last_firing) {
            readout.status = fmt::format(
                "{}{} at {}", status == engine::RunStatus::stopped ? "Stopped: " : "",
                model.reaction(run.last_firing->source).name,
                report::quantity(model.shown_time.shown(run.last_firing->t), model.shown_time.text));
        } else if (status == engine::RunStatus::stopped) {
            readout.status = run.simulation.message();
        }
    }
}

} // namespace

std::string time_text(const Session& session, double t) {
    const model::Unit& shown = session.setup().model().shown_time;
    const std::string& unit = shown.text;
    const double tick = shown.shown(session.world().grid().length_of(session.world().ticks()));
    t = shown.shown(t);
    const bool on_whole_tick = tick >= 1 && t == std::round(t);
    const int decimals =
        on_whole_tick ? 0 : std::max(2, static_cast<int>(std::ceil(-std::log10(tick) - 1e-9)));
    if (decimals > 6 || std::abs(t) >= 1e9)
        return report::quantity(t, unit);
    return fmt::format("{:.{}f}{}{}", t, decimals, unit.empty() ? "" : " ", unit);
}

Readout readout_of(const Session& session, const MethodRun& run, std::size_t group) {
    const model::Model& model = session.setup().model();
    Readout readout{.method = std::string(run.method_name()),
                    .setting = setting_text(session.setup(), run),
                    .readings = accuracy_readings(session, run, group),
                    .ring = ring_text(session, run),
                    .has_ring = !run.now.truth.empty()};
    readout.readings.insert(
        readout.readings.begin(),
        {"time", run.now.row.empty() ? std::string(unknown) : time_text(session, run.now.t)});
    std::size_t drifts = 0;
    for (const model::Group& output : model.groups)
        if (output.conserved && drifts++ < most_drifts)
            readout.readings.push_back({"drift of " + output.name, drift_text(output, run)});
    readout.readings.push_back({"evaluations", report::count(run.now.evaluations)});
    describe_status(readout, session, run);
    return readout;
}

std::string text_of(const Readout& readout) {
    std::string text = fmt::format("{} ({})", readout.method, readout.setting);
    for (const Reading& reading : readout.readings)
        text += fmt::format("; {}: {}", reading.label, reading.value);
    text += (readout.has_ring ? "; ring: " : "; ") + readout.ring;
    return readout.status.empty() ? text : text + "; " + readout.status;
}

} // namespace stepwell::viewer
