#include "analysis/sweep/tally.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace stepwell::analysis {
namespace {

constexpr std::size_t usual_bins = 10'000;

/// A wide record's fields share about 25 MB.
std::size_t bins_a_field(std::size_t fields) {
    return std::clamp<std::size_t>(640'000 / fields, 4, usual_bins);
}

} // namespace

[[gnu::always_inline]] inline void Statistics::add(double value, std::uint64_t member) {
    if (count_ == 0 || std::isnan(value) || value < min_ || value > max_)
        widen(value, member);
    // Welford's update, which keeps a small spread around a large mean.
    const double scaled = value * scale_;
    const double deviation = scaled - mean_;
    mean_ += deviation / static_cast<double>(++count_);
    squares_ += deviation * (scaled - mean_);
}

void Statistics::rank(std::span<const double> values) {
    if (!saw_nan_)
        histogram_.add(values);
}

void Statistics::widen(double value, std::uint64_t member) {
    if (count_ == 0 || value < min_) {
        min_ = value;
        min_member_ = member;
    }
    if (count_ == 0 || value > max_) {
        max_ = value;
        max_member_ = member;
    }
    if (!std::isfinite(value)) {
        first_not_finite_ = first_not_finite_.value_or(member);
        saw_nan_ = saw_nan_ || std::isnan(value);
    }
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
      fields_(layout.width(), Statistics(bins_a_field(layout.width()))), keepers_(layout.width()) {
    std::iota(keepers_.begin(), keepers_.end(), 0);
    for (const SweepBlock& block : std::span(blocks).subspan(1))
        std::copy_n(&keepers_[blocks.front().first], block.width, &keepers_[block.first]);
}

bool SweepTally::is_short_of_bins() const {
    return bins_a_field(width()) < std::min<std::uint64_t>(members, usual_bins);
}

void SweepTally::add(std::span<const double> records) {
    const std::size_t width = fields_.size();
    std::vector<std::size_t> good; // of the records
    for (std::size_t n = 0; n < records.size() / width; ++n) {
        const engine::RunStatus status = SweepLayout::status(records.subspan(n * width));
        stopped += status == engine::RunStatus::stopped ? 1 : 0;
        if (status != engine::RunStatus::failed)
            good.push_back(n);
        else if (failed++ == 0)
            first_failed = members + n;
    }
    for (const SweepBlock& block : std::span(blocks).subspan(1))
        part_from_end(block, records);
    std::vector<std::size_t> logged;
    for (std::size_t b = 0; b < blocks.size(); ++b) {
        const SweepBlock& block = blocks[b];
        add_fields(block.first_tallied(), block.first, records, good);
        for (const std::size_t n : good)
            fired[b] += b > 0 && records[(n * width) + block.count_field()] > 0 ? 1 : 0;
        if (keepers_[block.first] != block.first)
            continue;
        logged = good;
        std::erase_if(logged, [&](std::size_t n) { return std::isnan(records[(n * width) + block.first]); });
        add_fields(block.first, block.first + block.width, records, logged);
    }
    members += records.size() / width;
}

/// Gives the block statistics of its own, if it differs from the end in one of these records.
void SweepTally::part_from_end(const SweepBlock& block, std::span<const double> records) {
    const auto same_bits = [](double a, double b) {
        return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
    };
    for (std::size_t at = 0; at < records.size() && keepers_[block.first] != block.first; at += width()) {
        const auto part = [&](const SweepBlock& of) { return records.subspan(at + of.first, of.width); };
        if (!std::ranges::equal(part(block), part(blocks.front()), same_bits))
            for (std::size_t i = block.first; i < block.first + block.width; ++i)
                fields_[i] = fields_[std::exchange(keepers_[i], i)];
    }
}

void SweepTally::add_fields(std::size_t first, std::size_t last, std::span<const double> records,
                            std::span<const std::size_t> chosen) {
    // Member by member, so that the fields' divisions overlap.
    const std::size_t width = fields_.size();
    for (const std::size_t n : chosen)
        for (std::size_t i = first; i < last; ++i)
            fields_[i].add(records[(n * width) + i], members + n);
    // Field by field, so that one histogram at a time is in the cache.
    std::vector<double> column(chosen.size());
    for (std::size_t i = first; i < last; ++i) {
        std::ranges::transform(chosen, column.begin(),
                               [&](std::size_t n) { return records[(n * width) + i]; });
        fields_[i].rank(column);
    }
}

} // namespace stepwell::analysis
