#include "analysis/sweep/tally.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace stepwell::analysis {
namespace {

constexpr std::size_t usual_bins = 10'000;

/// A wide record's fields share about 25 MB.
std::size_t bins_a_field(std::size_t fields) {
    return std::clamp<std::size_t>(640'000 / fields, 4, usual_bins);
}

} // namespace

void Statistics::add(double value, std::uint64_t member) {
    if (count_ == 0 || value < min_) {
        min_ = value;
        min_member_ = member;
        fit_scale();
    }
    if (count_ == 0 || value > max_) {
        max_ = value;
        max_member_ = member;
        fit_scale();
    }
    if (!std::isfinite(value)) {
        first_not_finite_ = first_not_finite_.value_or(member);
        saw_nan_ = saw_nan_ || std::isnan(value);
    }
    if (!saw_nan_)
        histogram_.add(value);

    // Welford's update, which keeps a small spread around a large mean.
    const double scaled = value * scale_;
    const double deviation = scaled - mean_;
    mean_ += deviation / static_cast<double>(++count_);
    squares_ += deviation * (scaled - mean_);
}

void Statistics::fit_scale() {
    const double largest = std::max(std::abs(min_), std::abs(max_));
    const double scale = largest > 0x1p300 ? 0x1p-600 : largest > 0 && largest < 0x1p-300 ? 0x1p600 : 1;
    if (scale != scale_) {
        const double change = scale / scale_;
        mean_ *= change;
        squares_ = squares_ * change * change;
        scale_ = scale;
    }
}

double Statistics::sd() const {
    return if_defined(count_ > 1 ? std::sqrt(squares_ / static_cast<double>(count_ - 1)) / scale_ : 0);
}

double Statistics::if_defined(double value) const {
    return defined() ? value : std::numeric_limits<double>::quiet_NaN();
}

SweepTally::SweepTally(const SweepLayout& layout)
    : blocks(layout.blocks()), fired(blocks.size()),
      fields(layout.width(), Statistics(bins_a_field(layout.width()))) {}

bool SweepTally::is_short_of_bins() const {
    return bins_a_field(fields.size()) < std::min<std::uint64_t>(members, usual_bins);
}

void SweepTally::add(std::span<const double> records) {
    const std::size_t width = fields.size();
    std::vector<std::size_t> good; // of the records
    for (std::size_t n = 0; n < records.size() / width; ++n) {
        const engine::RunStatus status = SweepLayout::status(records.subspan(n * width));
        stopped += status == engine::RunStatus::stopped ? 1 : 0;
        if (status != engine::RunStatus::failed)
            good.push_back(n);
        else if (failed++ == 0)
            first_failed = members + n;
    }
    // Field by field, so that one histogram at a time is in the cache.
    for (std::size_t b = 0; b < blocks.size(); ++b) {
        const SweepBlock& block = blocks[b];
        for (std::size_t i = block.first_tallied(); i < block.first + block.width; ++i)
            for (const std::size_t n : good)
                if (i < block.first || !std::isnan(records[(n * width) + block.first]))
                    fields[i].add(records[(n * width) + i], members + n);
        for (const std::size_t n : good)
            fired[b] += b > 0 && records[(n * width) + block.count_field()] > 0 ? 1 : 0;
    }
    members += records.size() / width;
}

} // namespace stepwell::analysis
