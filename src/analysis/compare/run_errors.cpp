#include "analysis/compare/run_errors.hpp"

#include <algorithm>

namespace stepwell::analysis {

namespace {

/// A value that isn't finite, where the truth is, is as wrong as can be.
double error_between(Row row, Row truth, Slice slice) {
    const double error = distance(row, truth, slice);
    return std::isnan(error) && !std::isnan(length(truth, slice)) ? unbounded : error;
}

void note_error(Error& error, double value, double doubt) {
    error.last = value;
    raise_to(error.largest, value);
    raise_to(error.doubt, doubt);
}

} // namespace

ErrorMeter::ErrorMeter(const model::Model& model, std::vector<Slice> slices, std::vector<double> limits)
    : slices_(std::move(slices)), limits_(std::move(limits)), jumps_(has_jumps(model)),
      errors_(slices_.size()) {}

ErrorMeter::ErrorMeter(const model::Model& model)
    : ErrorMeter(model, {model.groups.begin(), model.groups.end()}) {}

void ErrorMeter::add(double t, Row row, const Reference& reference, bool known) {
    if (!known) {
        lost_ = true;
        for (Error& error : errors_)
            error.last = unknown;
        return;
    }
    const Row truth = reference.row();
    const Row doubt = reference.own_error();
    std::optional<std::vector<double>> across;
    for (std::size_t i = 0; i < slices_.size(); ++i) {
        double value = error_in(i, row, truth);
        if (jumps_ && value > errors_[i].largest && value > 2 * errors_[i].last) {
            if (!across)
                across = reference.row_across_jump();
            value = across->empty() ? value : std::min(value, error_between(row, *across, slices_[i]));
        }
        note(i, value, length(doubt, slices_[i]));
    }
    end_row(t);
}

void ErrorMeter::add(double t, Row row, Row truth, std::span<const double> doubts) {
    for (std::size_t i = 0; i < slices_.size(); ++i)
        note(i, error_in(i, row, truth), doubts[i]);
    end_row(t);
}

double ErrorMeter::error_in(std::size_t slice, Row row, Row truth) const {
    const double value = error_between(row, truth, slices_[slice]);
    // An output may be undefined at the start, as a direction is from rest. Later, no bound on it holds.
    return std::isnan(value) && rows_ != 0 && std::isnan(length(row, slices_[slice])) ? unbounded : value;
}

void ErrorMeter::note(std::size_t slice, double value, double doubt) {
    note_error(errors_[slice], value, doubt);
    if (!limits_.empty())
        raise_to(excess_, value / limits_[slice]);
}

void ErrorMeter::end_row(double t) {
    if (excess_ > 1 && !breach_)
        breach_ = {rows_ == 0 ? t : last_time_, rows_};
    last_time_ = t;
    ++rows_;
}

MeasuredRun::MeasuredRun(const Problem& problem, const engine::Settings& how, ErrorMeter errors)
    : settings(how), run(problem.start(how)), meter(std::move(errors)), model_(problem.model.get()),
      done_(run.status() == engine::RunStatus::refused) {}

std::optional<double> MeasuredRun::next_time() const {
    return done_ ? std::nullopt : std::optional(run.time());
}

void MeasuredRun::see(const Reference& reference, bool known) {
    const Row row = run.row();
    meter.add(run.time(), row, reference, known);
    go_on(row, reference.row());
}

void MeasuredRun::see_row(Row truth, std::span<const double> doubts) {
    const Row row = run.row();
    meter.add(run.time(), row, truth, doubts);
    go_on(row, truth);
}

void MeasuredRun::go_on(Row row, Row truth) {
    const std::size_t seen = firings.size();
    take_firings();
    if (keeps_extent)
        extent.add(*model_, row);
    if (observer)
        observer(run, std::span(firings).subspan(seen), truth);
    done_ = done_ || meter.excess() > give_up_at || !run.step();
    if (done_)
        take_firings();
}

void MeasuredRun::take_firings() {
    if (!model_->events.empty() || !model_->contacts.empty())
        std::ranges::move(run.take_firings(), std::back_inserter(firings));
}

std::vector<const engine::Firing*> firings_of(std::size_t source, std::span<const engine::Firing> firings,
                                              std::size_t count) {
    std::vector<const engine::Firing*> found;
    for (const engine::Firing& firing : firings)
        if (firing.source >= source && firing.source - source < count)
            found.push_back(&firing);
    return found;
}

std::vector<const Reference::Firing*> firings_of(std::size_t source, const Truth& truth, std::size_t count) {
    std::vector<const Reference::Firing*> found;
    for (const Reference::Firing& firing : truth.firings)
        if (firing.value.source >= source && firing.value.source - source < count)
            found.push_back(&firing);
    return found;
}

std::vector<EventErrors> event_errors(const model::Model& model, std::span<const engine::Firing> firings,
                                      const Truth& truth) {
    std::vector<EventErrors> all;
    for (std::size_t source = 0; source < model.events.size() + model.contacts.size(); ++source) {
        if (!model.reaction(source).log)
            continue;
        const auto own = firings_of(source, firings);
        const auto expected = firings_of(source, truth);
        std::size_t count = 0;
        for (const engine::Firing* firing : own)
            count += firing->count();
        std::size_t true_count = 0;
        for (const Reference::Firing* firing : expected)
            true_count += firing->value.count();
        EventErrors errors{.source = source,
                           .count = count,
                           .true_count = truth.whole() ? std::optional(true_count) : std::nullopt,
                           .compared = std::min(own.size(), expected.size()),
                           .groups = std::vector<Error>(model.groups.size())};
        for (std::size_t k = 0; k < errors.compared; ++k) {
            note_error(errors.time, std::abs(own[k]->t - expected[k]->value.t), expected[k]->time_error);
            for (std::size_t g = 0; g < model.groups.size(); ++g) {
                note_error(errors.groups[g],
                           error_between(own[k]->row, expected[k]->value.row, model.groups[g]),
                           length(expected[k]->row_error, model.groups[g]));
            }
        }
        all.push_back(std::move(errors));
    }
    return all;
}

} // namespace stepwell::analysis
