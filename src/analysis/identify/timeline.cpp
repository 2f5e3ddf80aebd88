#include "analysis/identify/timeline.hpp"

#include "analysis/rows.hpp"
#include "analysis/words.hpp"
#include "model/wording.hpp"

#include <algorithm>
#include <array>

namespace stepwell::analysis {
namespace {

using Intervals = std::vector<std::uint64_t>;
using model::InputError;
using model::worded;

constexpr auto usual_strides =
    std::to_array<std::uint64_t>({1,  2,  3,  4,  5,  6,  7,  8,  9,   10,  12,  15,  16,  20,
                                  24, 25, 30, 32, 40, 50, 60, 64, 100, 120, 200, 250, 500, 1000});
constexpr double step_limit = 1e7;

/// The lengths of an interval that agree with a column of times.
struct Spacings {
    double low = 0;
    double high = unbounded;

    [[nodiscard]] bool has(double spacing) const { return low <= spacing && spacing <= high; }
    [[nodiscard]] double middle() const { return (low + high) / 2; }
};

/// `drift` is the share by which the sum of the steps may go wrong in each interval.
Spacings spacings(std::span<const Printed> times, const Intervals& intervals, double drift,
                  bool rounded = true) {
    Spacings found;
    for (std::size_t row = 1; row < intervals.size(); ++row) {
        const auto count = static_cast<double>(intervals[row]);
        const double span = std::abs(times[row].value - times[0].value);
        const double slack = (rounded ? times[row].half + times[0].half : 0) +
                             (drift * (count + 2) * (std::abs(times[0].value) + span));
        if (count > 0) {
            found = {std::max(found.low, (span - slack) / count),
                     std::min(found.high, (span + slack) / count)};
        }
    }
    return found;
}

/// A time or a rate that someone would type.
std::optional<double> round_spacing(Spacings range, std::span<const double> steps) {
    const double middle = range.middle();
    std::vector<double> guesses;
    for (const double step : steps)
        guesses.push_back(step * std::round(middle / step));
    for (int digits = 1; digits <= 3; ++digits)
        guesses.insert(guesses.end(), {round_nearest(middle, digits), 1 / round_nearest(1 / middle, digits)});
    const auto found =
        std::ranges::find_if(guesses, [&](double guess) { return guess > 0 && range.has(guess); });
    return found != guesses.end() ? std::optional(*found) : std::nullopt;
}

/// As a grid of one step a row.
std::optional<StepGrid> even_spacing(std::span<const Printed> times, const Intervals& intervals,
                                     std::span<const double> steps) {
    constexpr double float_drift = 3e-8;
    if (const Spacings exact = spacings(times, intervals, epsilon, false); exact.low <= exact.high)
        return StepGrid{round_spacing(exact, steps).value_or(exact.middle()), epsilon};
    std::optional<StepGrid> measured;
    for (const double drift : {100 * epsilon, float_drift, 10 * float_drift, 100 * float_drift}) {
        if (const Spacings range = spacings(times, intervals, drift); range.low <= range.high) {
            if (const std::optional<double> round = round_spacing(range, steps))
                return StepGrid{.step = *round};
            if (measured && drift >= float_drift)
                break;
            measured = measured.value_or(StepGrid{range.middle(), (range.high - range.low) / range.high});
        }
    }
    return measured;
}

Intervals one_a_row(std::size_t rows) {
    Intervals intervals(rows);
    std::ranges::generate(intervals, [next = std::uint64_t{0}]() mutable { return next++; });
    return intervals;
}

/// For a column with rows left out or repeated.
Intervals multiples(std::span<const Printed> column, double unit) {
    Intervals intervals{0};
    for (std::size_t row = 1; row < column.size(); ++row) {
        const double count = std::round(std::abs(column[row].value - column[row - 1].value) / unit);
        intervals.push_back(intervals.back() + static_cast<std::uint64_t>(std::fmin(count, step_limit)));
    }
    return intervals;
}

double usual_gap(std::span<const Printed> column) {
    std::vector<double> gaps;
    for (std::size_t row = 1; row < column.size(); ++row)
        gaps.push_back(std::fmax(0.0, std::abs(column[row].value - column[row - 1].value)));
    std::ranges::sort(gaps);
    return gaps[gaps.size() / 2];
}

void require_advance(const Printout& printout, std::span<const Printed> column, double direction,
                     std::string_view what) {
    for (std::size_t row = 1; row < column.size(); ++row) {
        if (!(direction * (column[row].value - column[row - 1].value) >= 0)) {
            throw InputError(fmt::format("the {} is missing or goes back on line {}: a file holds one run",
                                         what, printout.lines[row]));
        }
    }
    if (column.front().value == column.back().value)
        throw InputError(fmt::format("the {} never changes", what));
}

/// The first row may be the start or come after a step, whether steps count from 0 or 1.
Timeline without_times(const Printout& printout, const StepHints& hints) {
    if (hints.steps.empty())
        throw InputError(worded("it has no column of times, so give the <step>"));
    const double step = hints.steps.front();
    Timeline timeline{.intervals = one_a_row(printout.rows()), .likely = {{step}, {.step = step, .lead = 1}}};
    if (!hints.given) {
        timeline.notes.push_back(
            worded("It has no times, so the scenario's step was assumed; <step> gives another."));
    }
    if (printout.step_numbers.empty()) {
        for (const std::uint64_t stride : std::span(usual_strides).subspan(1))
            for (const std::uint64_t lead : {std::uint64_t{0}, std::uint64_t{1}, stride})
                timeline.possible.push_back({step, 0, lead, stride});
        return timeline;
    }
    require_advance(printout, printout.step_numbers, 1, "step number");
    timeline.intervals = multiples(printout.step_numbers, 1);
    const double first = printout.step_numbers[0].value;
    if (first < 0 || printout.step_numbers.back().value > step_limit)
        throw InputError("its step numbers must be from 0 to 10,000,000");
    if (first > 0) {
        timeline.likely[0].lead = static_cast<std::uint64_t>(first);
        timeline.likely[1].lead = timeline.likely[0].lead - 1;
    }
    return timeline;
}

/// As when a program shortens its last step to end on time, or at an event.
bool ends_off_grid(std::span<const Printed> times) {
    const double usual = usual_gap(times.first(times.size() - 1));
    const auto unevenness = [&](std::size_t row) {
        return std::abs(std::remainder(times[row].value - times[row - 1].value, usual));
    };
    double others = 0;
    for (std::size_t row = 1; row + 1 < times.size(); ++row)
        others = std::max(others, unevenness(row));
    return times.size() > 4 && unevenness(times.size() - 1) > (3 * others) + (1e-3 * usual);
}

std::optional<StepGrid> find_intervals(const Printout& printout, const StepHints& hints, Timeline& timeline) {
    const std::span<const Printed> times(printout.times.data(),
                                         printout.rows() - (ends_off_grid(printout.times) ? 1 : 0));
    for (const Intervals& intervals : {one_a_row(times.size()), multiples(times, usual_gap(times))}) {
        const std::optional<StepGrid> spacing = even_spacing(times, intervals, hints.steps);
        if (spacing && spacing->step > 0 && std::isfinite(spacing->step)) {
            timeline.intervals = intervals;
            return spacing;
        }
    }
    return std::nullopt;
}

} // namespace

Timeline timeline_of(const Printout& printout, const StepHints& hints) {
    if (printout.times.empty())
        return without_times(printout, hints);
    require_advance(printout, printout.times, hints.direction, "time");
    const Printed first = printout.times[0];
    const double delay = hints.direction * (first.value - hints.start);
    if (delay < -first.half) {
        throw InputError(
            worded("its first time is before the scenario's start: give <start {}>", first.value));
    }
    Timeline timeline;
    const std::optional<StepGrid> spacing = find_intervals(printout, hints, timeline);
    if (!spacing) {
        timeline.notes.emplace_back("Its rows aren't evenly spaced in time, so it has no fixed step.");
        return timeline;
    }
    if (timeline.intervals.size() < printout.rows())
        timeline.notes.emplace_back("Its last row is out of step with the others, and was not judged.");
    const auto offer = [&](std::vector<StepGrid>& grids, double stride, double most_lead) {
        const double step = spacing->step / std::round(stride);
        const double lead = std::max(0.0, std::round(delay / step));
        const bool whole = stride > 0.5 && std::abs(stride - std::round(stride)) < 1e-3 &&
                           std::abs((lead * step) - delay) <= first.half + (1e-4 * delay);
        const bool known = std::ranges::count(timeline.likely, step, &StepGrid::step) > 0;
        if (whole && !known && lead <= most_lead &&
            stride * static_cast<double>(timeline.intervals.back()) <= step_limit) {
            grids.push_back({step, spacing->doubt, static_cast<std::uint64_t>(lead),
                             static_cast<std::uint64_t>(std::round(stride))});
        }
    };
    if (hints.given) {
        offer(timeline.likely, spacing->step / hints.steps.front(), step_limit);
        if (!timeline.likely.empty())
            return timeline;
    }
    if (timeline.likely.empty() && !printout.step_numbers.empty())
        offer(timeline.likely, usual_gap(printout.step_numbers), step_limit);
    if (timeline.likely.empty()) {
        offer(timeline.likely, 1, step_limit);
        for (const double step : hints.steps)
            if (spacing->step / step < 10'001)
                offer(timeline.likely, spacing->step / step, step_limit);
    }
    for (const std::uint64_t stride : usual_strides)
        offer(timeline.possible, static_cast<double>(stride), 10'000);
    if (timeline.likely.empty()) {
        timeline.notes.push_back(
            worded("Its first time isn't a whole number of rows after the start; <start> gives another."));
    }
    return timeline;
}

} // namespace stepwell::analysis
