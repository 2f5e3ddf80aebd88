#include "engine/run/peaks.hpp"

#include <algorithm>
#include <limits>

namespace stepwell::engine {

void Peaks::Record::note(double value) {
    max = value > max || std::isnan(value) ? value : max;
    min = value < min || std::isnan(value) ? value : min;
}

Peaks::Peaks(const CompiledModel& compiled, double epsilon)
    : compiled_(&compiled), epsilon_(epsilon),
      before_step_{std::vector<Record>(compiled.model->peaks.size())}, now_(before_step_),
      samples_(now_.records.size() + compiled.peak_narrows.size()), values_(samples_.size()) {}

void Peaks::reach(double start, double t, const Read& read) {
    if (std::exchange(step_start_, start) != start)
        before_step_ = now_;
    else
        now_ = before_step_;
    if (!std::ranges::all_of(now_.records, [](const Record& record) { return std::isnan(record.max); }))
        cover(start, t, read);
}

void Peaks::note_jump(const std::function<double(std::size_t)>& value_of) {
    for (std::size_t peak = 0; peak < now_.records.size(); ++peak) {
        now_.records[peak].note(value_of(peak));
        before_step_.records[peak].note(value_of(peak));
    }
}

void Peaks::write(std::span<double> row) const {
    for (std::size_t i = 0; i < now_.records.size(); ++i) {
        const model::Peak& peak = compiled_->model->peaks[i];
        Record record = now_.records[i];
        record.note(row[peak.column]);
        row[peak.max_column()] = record.max;
        row[peak.min_column()] = record.min;
    }
}

void Peaks::cover(double from, double to, const Read& read) {
    const double length = std::abs(to - from);
    const double narrowest = std::max(length * (epsilon_ > 1e-10 ? 0x1p-15 : 0x1p-35),
                                      4096 * detail::epsilon<double> * (std::abs(from) + length));
    int jumps_left = 32;      // more than these in a step are rounding noise
    int features_left = 4096; // and so is a narrow quantity that is never resolved
    sample(0, from, read);
    for (int windows_left = 1'000'000; from != to && windows_left > 0; --windows_left) {
        const double width = std::min(std::max(now_.width, narrowest), std::abs(to - from));
        const double end = width == std::abs(to - from) ? to : from + std::copysign(width, to - from);
        for (std::size_t n = 1; n + 1 < detail::window_samples; ++n)
            sample(n, from + (detail::window_nodes.at(n) * (end - from)), read);
        sample(detail::window_samples - 1, end, read);
        const bool hides = features_left > 0 && may_hide_feature();
        bool trusted = !hides;
        for (std::size_t peak = 0; peak < now_.records.size(); ++peak)
            trusted = trusted && is_resolved(peak);
        if (!trusted && width > narrowest) {
            now_.width = width / 2;
            continue;
        }
        for (std::size_t peak = 0; trusted && peak < now_.records.size(); ++peak)
            locate_turns(peak, read);
        if (hides)
            --features_left;
        else if (!trusted && --jumps_left < 0)
            learn_noise();
        now_.width = std::max(now_.width, 2 * width);
        for (Window& window : samples_)
            window.front() = window.back();
        times_.front() = from = end;
    }
    for (std::size_t peak = 0; from != to && peak < now_.records.size(); ++peak)
        now_.records[peak].note(std::numeric_limits<double>::quiet_NaN());
}

void Peaks::sample(std::size_t n, double t, const Read& read) {
    read(t, values_);
    times_[n] = t;
    for (std::size_t i = 0; i < values_.size(); ++i)
        samples_[i][n] = values_[i];
    for (std::size_t peak = 0; peak < now_.records.size(); ++peak)
        now_.records[peak].note(values_[peak]);
}

bool Peaks::may_hide_feature() const {
    for (std::size_t i = 0; i < compiled_->peak_narrows.size(); ++i)
        if (detail::narrowness(samples_[now_.records.size() + i], compiled_->peak_narrows[i].width) > 1)
            return true;
    return false;
}

bool Peaks::is_resolved(std::size_t peak) const {
    const auto [c0, c1, c2, c3, c4] = detail::chebyshev_terms(samples_[peak]);
    const Record& record = now_.records[peak];
    const double noise = record.noise + (16 * epsilon_ * c0) + std::numeric_limits<double>::min();
    const auto [low, high] = std::ranges::minmax(samples_[peak]);
    const bool far_from_records =
        high + (4 * (high - low)) < record.max && low - (4 * (high - low)) > record.min;
    return far_from_records || !(c3 + c4 > noise + (0.02 * (c1 + c2)));
}

void Peaks::learn_noise() {
    for (std::size_t peak = 0; peak < now_.records.size(); ++peak) {
        const auto [low, high] = std::ranges::minmax(samples_[peak]);
        now_.records[peak].noise += is_resolved(peak) ? 0 : 4 * (high - low);
    }
}

void Peaks::locate_turns(std::size_t peak, const Read& read) {
    const auto [c0, c1, c2, c3, c4] = detail::chebyshev_terms(samples_[peak]);
    const Record& record = now_.records[peak];
    // The slope of T[k] is at most k^2.
    if (c1 > (4 * c2) + (32 * (c3 + c4)) || !(c1 + c2 > record.noise + (16 * epsilon_ * c0)))
        return;
    const auto [low, high] = std::ranges::minmax(samples_[peak]);
    if (high + ((high - low) / 2) > record.max)
        climb(peak, 1, read);
    if (low - ((high - low) / 2) < record.min)
        climb(peak, -1, read);
}

/// A golden-section search between the neighbours of the best sample. `way` is -1 for a minimum.
void Peaks::climb(std::size_t peak, double way, const Read& read) {
    const Window& g = samples_[peak];
    const auto best = static_cast<std::size_t>(
        std::ranges::max_element(g, {}, [way](double value) { return way * value; }) - g.begin());
    double top = times_[best];
    double height = way * g[best];
    double behind = times_[std::max<std::size_t>(best, 1) - 1];
    double ahead = times_[std::min(best + 1, g.size() - 1)];
    for (int round = 0; round < 36; ++round) {
        if (std::abs(behind - top) > std::abs(ahead - top))
            std::swap(behind, ahead);
        const double t = top + (0.3819660112501051 * (ahead - top));
        read(t, values_);
        now_.records[peak].note(values_[peak]);
        if (way * values_[peak] > height) {
            height = way * values_[peak];
            behind = std::exchange(top, t);
        } else {
            ahead = t;
        }
    }
}

} // namespace stepwell::engine
