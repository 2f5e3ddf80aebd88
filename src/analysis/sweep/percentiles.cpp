#include "analysis/sweep/percentiles.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace stepwell::analysis {
namespace {

constexpr std::uint64_t key_sign = std::uint64_t{1} << 63U;

std::uint64_t key_of(double value) {
    const auto bits = std::bit_cast<std::uint64_t>(value + 0.0); // -0 is 0
    return (bits & key_sign) != 0 ? ~bits : bits | key_sign;
}

double number_of(std::uint64_t key) {
    return std::bit_cast<double>((key & key_sign) != 0 ? key & ~key_sign : ~key);
}

/// Exact at both ends, and if they are equal or infinite.
double part_way(double from, double to, double part) {
    if (part == 0 || from == to)
        return from;
    return part == 1 ? to : std::clamp(((1 - part) * from) + (part * to), from, to);
}

} // namespace

void Histogram::add(double value) {
    if (3 * bins_ >= 2 * slots_.size())
        refill(std::exchange(slots_, {}), std::bit_ceil(2 * (bins_ + 1)));
    const std::uint64_t key = key_of(value);
    merge({key, key, 1});
    if (bins_ > most_bins_)
        coarsen();
}

void Histogram::merge(const Bin& bin) {
    const std::uint64_t name = bin.low >> ignored_bits_;
    const std::size_t last = slots_.size() - 1;
    std::size_t i = ((name ^ (name >> 32U)) * 0x9E3779B97F4A7C15U) >> 40U & last;
    while (slots_[i].count != 0 && slots_[i].low >> ignored_bits_ != name)
        i = (i + 1) & last;
    Bin& slot = slots_[i];
    if (slot.count == 0) {
        slot = bin;
        ++bins_;
    } else {
        slot = {std::min(slot.low, bin.low), std::max(slot.high, bin.high), slot.count + bin.count};
    }
}

void Histogram::refill(const std::vector<Bin>& bins, std::size_t slots) {
    slots_.assign(slots, {});
    bins_ = 0;
    for (const Bin& bin : bins)
        if (bin.count != 0)
            merge(bin);
}

void Histogram::coarsen() {
    const std::vector<Bin> bins = sorted_bins();
    std::array<std::size_t, 65> joins{}; // the neighbours that join once this many bits are ignored
    for (std::size_t i = 1; i < bins.size(); ++i)
        ++joins.at(std::bit_width(bins[i - 1].low ^ bins[i].low));
    for (std::size_t left = bins.size(); left > most_bins_;)
        left -= joins.at(++ignored_bits_);
    refill(bins, slots_.size());
}

auto Histogram::sorted_bins() const -> std::vector<Bin> {
    std::vector<Bin> bins = slots_;
    std::erase_if(bins, [](const Bin& bin) { return bin.count == 0; });
    std::ranges::sort(bins, {}, &Bin::low);
    return bins;
}

/// A bin's numbers are taken to be evenly spaced. Its first and last are known.
Bounded Histogram::at_rank(const std::vector<Bin>& sorted, std::uint64_t rank) {
    auto bin = sorted.begin();
    for (; rank >= bin->count; ++bin)
        rank -= bin->count;
    const double low = number_of(bin->low);
    const double high = number_of(bin->high);
    if (rank == 0 || rank + 1 == bin->count || low == high)
        return {rank == 0 ? low : high, 0};
    const double value = part_way(low, high, static_cast<double>(rank) / static_cast<double>(bin->count - 1));
    return {value, std::max(value - low, high - value)};
}

Percentiles Histogram::percentiles() const {
    const std::vector<Bin> bins = sorted_bins();
    std::uint64_t count = 0;
    for (const Bin& bin : bins)
        count += bin.count;
    Percentiles found;
    for (std::size_t i = 0; i < found.size(); ++i) {
        const double place = reported_percentiles.at(i).share * static_cast<double>(count - 1);
        const Bounded below = at_rank(bins, static_cast<std::uint64_t>(std::floor(place)));
        const Bounded above = at_rank(bins, static_cast<std::uint64_t>(std::ceil(place)));
        found.at(i) = {part_way(below.value, above.value, place - std::floor(place)),
                       std::max(below.error, above.error)};
    }
    return found;
}

} // namespace stepwell::analysis
