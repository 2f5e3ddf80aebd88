#include "analysis/compare/reference_pass.hpp"

#include "analysis/cost.hpp"

#include <algorithm>
#include <queue>

namespace stepwell::analysis {

namespace {

constexpr std::uint64_t steps_between_pulses = 2048;

double fraction_of(const engine::Settings& span, double t) {
    return span.duration == 0 ? 1 : (t - span.start) / span.duration;
}

bool past_the_end(const engine::Settings& span, double t) {
    return (t - (span.start + span.duration)) * span.duration > 0;
}

/// As `Reference::advance_to`, but it can be interrupted.
bool reach(Reference& reference, const engine::Settings& span, double t, const Pulse& pulse) {
    while (!reference.advance_to(t, steps_between_pulses)) {
        if (!reference.trusted() || past_the_end(span, t))
            return reference.advance_to(t);
        if (pulse)
            pulse(fraction_of(span, reference.time()));
    }
    return true;
}

double end_or_stop(Reference reference, const engine::Settings& span, const Pulse& pulse) {
    const double end = span.start + span.duration;
    while (reference.trusted() && !reference.stop_time() && !reference.advance_to(end, 64))
        if (pulse)
            pulse(-1);
    return reference.stop_time().value_or(end);
}

} // namespace

void play_reference(Reference& reference, const engine::Settings& span,
                    std::span<ReferenceReader* const> readers, const Pulse& pulse) {
    const double direction = span.duration < 0 ? -1 : 1;
    using Waiting = std::pair<double, std::size_t>; // a time that rises as the run goes, and a reader
    std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> queue;
    const auto enqueue = [&](std::size_t index) {
        if (const std::optional<double> t = readers[index]->next_time())
            queue.emplace(*t * direction, index);
    };
    for (std::size_t index = 0; index < readers.size(); ++index)
        enqueue(index);
    const std::size_t rows_between_pulses = reference.row().size() > 256 ? 8 : 256;
    double at = unknown;
    bool known = false;
    for (std::uint64_t served = 0; !queue.empty(); ++served) {
        const double t = queue.top().first * direction;
        const std::size_t index = queue.top().second;
        queue.pop();
        if (t != at) {
            known = reach(reference, span, t, pulse);
            at = t;
        }
        readers[index]->see(reference, known);
        enqueue(index);
        if (pulse && served % rows_between_pulses == 0)
            pulse(fraction_of(span, t));
    }
}

void Extent::add(const model::Model& model, Row row) {
    const bool is_first = values_.empty();
    if (is_first) {
        first_row_.assign(row.begin(), row.end());
        magnitudes_.assign(row.size(), unknown);
        values_.resize(model.groups.size());
    }
    for (std::size_t g = 0; g < values_.size(); ++g) {
        const model::Group& group = model.groups[g];
        Values& values = values_[g];
        values.last = group.width == 1 ? row[group.first] : length(row, group);
        values.first = is_first ? values.last : values.first;
        lower_to(values.least, values.last);
        raise_to(values.most, values.last);
        raise_to(values.magnitude, std::abs(values.last));
        raise_to(values.drift, distance(row, first_row_, group));
    }
    for (std::size_t column = 0; column < row.size(); ++column)
        raise_to(magnitudes_[column], std::abs(row[column]));
}

void Extent::add_peaks(const model::Model& model, Row peaks) {
    for (std::size_t column = 0; column < peaks.size(); ++column)
        raise_to(magnitudes_[column], peaks[column]);
    for (std::size_t g = 0; g < values_.size() && !peaks.empty(); ++g)
        raise_to(values_[g].magnitude, length(peaks, {model.groups[g].first, model.groups[g].width, 1}));
}

Survey::Survey(const model::Model& model, Reference& reference, const engine::Settings& span,
               const Pulse& pulse, Observer observer, std::optional<std::uint64_t> intervals)
    : model_(&model), start_(span.start), span_end_(span.start + span.duration),
      observer_(std::move(observer)) {
    truth_.end = has_stops(model) ? end_or_stop(reference, span, pulse) : span_end_;
    truth_.own_error.assign(model.columns.size(), unknown);
    const auto usual = static_cast<std::uint64_t>(std::clamp(0x1p25 / evaluation_cost(model), 256.0, 4096.0));
    intervals_ = truth_.end == start_ ? 0 : intervals.value_or(usual);
    reference.keep_firings();
}

std::optional<double> Survey::next_time() const {
    if (lost_ || index_ > intervals_)
        return std::nullopt;
    const double fraction = static_cast<double>(index_) / static_cast<double>(intervals_);
    return index_ == intervals_ ? truth_.end : start_ + ((truth_.end - start_) * fraction);
}

void Survey::see(const Reference& reference, bool known) {
    lost_ = !known;
    if (lost_)
        return;
    truth_.extent.add(*model_, reference.row());
    truth_.extent.add_peaks(*model_, reference.peaks());
    std::ranges::copy(reference.own_error(), truth_.own_error.begin());
    if (observer_)
        observer_(index_, *next_time(), reference);
    ++index_;
}

Truth Survey::finish(Reference& reference) {
    truth_.kind = reference.kind();
    // At the very time of the stop, the confirming run may be just short of it.
    const bool stops = !lost_ && truth_.end != span_end_;
    for (double past = 1e-12; stops && past < 1 && !reference.stop_time(); past *= 10)
        reference.advance_to(truth_.end + (past * (span_end_ - truth_.end)));
    truth_.work = reference.work();
    truth_.description = reference.description();
    truth_.notes = reference.notes();
    truth_.trusted_until = lost_ ? reference.trusted_until() : std::nullopt;
    truth_.firings = reference.take_firings();
    truth_.firing_counts.assign(reference.firing_counts().begin(), reference.firing_counts().end());
    return std::move(truth_);
}

Truth survey(const model::Model& model, Reference reference, const engine::Settings& span, const Pulse& pulse,
             Survey::Observer observer) {
    Survey look(model, reference, span, pulse, std::move(observer));
    ReferenceReader* const only = &look;
    play_reference(reference, span, {&only, 1}, pulse);
    return look.finish(reference);
}

} // namespace stepwell::analysis
