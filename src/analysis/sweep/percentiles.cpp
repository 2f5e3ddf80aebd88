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

/// By each byte in which the keys differ, from the last. For 10,000 it is several times as quick as
/// std::sort.
template <class Item>
void radix_sort(std::vector<Item>& items, const auto& key) {
    std::uint64_t differing = 0;
    for (const Item& item : items)
        differing |= key(item) ^ key(items.front());
    std::vector<Item> sorted(items.size());
    for (unsigned shift = 0; differing != 0; shift += 8, differing >>= 8U) {
        std::array<std::size_t, 256> places{};
        for (const Item& item : items)
            ++places[key(item) >> shift & 255U];
        for (std::size_t before = 0; std::size_t& place : places)
            place = std::exchange(before, before + place);
        for (const Item& item : items)
            sorted[places[key(item) >> shift & 255U]++] = item;
        items.swap(sorted);
    }
}

Percentiles percentiles_of(std::uint64_t count, const std::invocable<std::uint64_t> auto& at_rank) {
    Percentiles found;
    for (std::size_t i = 0; i < found.size(); ++i) {
        const double place = reported_percentiles.at(i).share * static_cast<double>(count - 1);
        const Bounded below = at_rank(static_cast<std::uint64_t>(std::floor(place)));
        const Bounded above = at_rank(static_cast<std::uint64_t>(std::ceil(place)));
        found.at(i) = {part_way(below.value, above.value, place - std::floor(place)),
                       std::max(below.error, above.error)};
    }
    return found;
}

} // namespace

inline void Histogram::Bin::join(const Bin& other) {
    *this = {std::min(low, other.low), std::max(high, other.high), count + other.count};
}

void Histogram::add(std::span<const double> values) {
    if (slots_.empty() && few_.size() + values.size() <= most_bins_) {
        few_.insert(few_.end(), values.begin(), values.end());
        return;
    }
    add_to_bins(std::exchange(few_, {}));
    add_to_bins(values);
}

void Histogram::add_to_bins(std::span<const double> values) {
    std::vector<Bin> runs; // neighbours on a grid mostly share a bin
    runs.reserve(values.size());
    for (auto next = values.begin(); next != values.end();) {
        const std::uint64_t first = key_of(*next);
        Bin run{first, first, 1};
        while (++next != values.end() && (key_of(*next) ^ first) >> ignored_bits_ == 0)
            run.join({key_of(*next), key_of(*next), 1});
        runs.push_back(run);
    }
    for (std::size_t i = 0; i < runs.size(); ++i) {
        while (3 * bins_ >= 2 * slots_.size())
            make_room();
        __builtin_prefetch(&slots_[home_of(runs[std::min(i + 8, runs.size() - 1)])]);
        merge(runs[i]);
    }
}

inline std::size_t Histogram::home_of(const Bin& bin) const {
    const std::uint64_t name = bin.low >> ignored_bits_;
    return ((name ^ (name >> 32U)) * 0x9E3779B97F4A7C15U) >>
           std::countl_zero(std::uint64_t{slots_.size() - 1});
}

inline void Histogram::merge(const Bin& bin) {
    std::size_t i = home_of(bin);
    while (slots_[i].count != 0 && (slots_[i].low ^ bin.low) >> ignored_bits_ != 0)
        i = (i + 1) & (slots_.size() - 1);
    bins_ += slots_[i].count == 0 ? 1 : 0;
    slots_[i].join(bin);
}

void Histogram::make_room() {
    std::vector<Bin> bins = filled_bins();
    if (bins.size() <= most_bins_)
        slots_.resize(std::max(slots_.size(), std::bit_ceil((8 * bins.size() / 5) + 8)));
    else // after the first time, one more bit is usually enough
        ignored_bits_ = ignored_bits_ == 0 ? sort_and_coarsen(bins) : ignored_bits_ + 1;
    std::ranges::fill(slots_, Bin{});
    bins_ = 0;
    for (const Bin& bin : bins)
        merge(bin);
}

auto Histogram::filled_bins() const -> std::vector<Bin> {
    std::vector<Bin> bins(bins_ + 1);
    std::size_t found = 0;
    for (const Bin& bin : slots_) { // with no branch to guess
        bins[found] = bin;
        found += bin.count != 0 ? 1 : 0;
    }
    bins.pop_back();
    return bins;
}

unsigned Histogram::sort_and_coarsen(std::vector<Bin>& bins) const {
    radix_sort(bins, [&](const Bin& bin) { return bin.low >> ignored_bits_; });
    std::array<std::size_t, 65> joins{}; // the neighbours that join once this many bits are ignored
    for (std::size_t i = 1; i < bins.size(); ++i)
        ++joins.at(std::bit_width(bins[i - 1].low ^ bins[i].low));
    unsigned ignored = ignored_bits_;
    for (std::size_t left = bins.size(); left > most_bins_;)
        left -= joins.at(++ignored);
    std::size_t last = 0;
    for (std::size_t i = 1; i < bins.size(); ++i)
        if ((bins[last].low ^ bins[i].low) >> ignored == 0)
            bins[last].join(bins[i]);
        else
            bins[++last] = bins[i];
    bins.resize(last + 1);
    return ignored;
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
    if (!few_.empty()) {
        std::vector<double> values = few_;
        return percentiles_of(values.size(), [&](std::uint64_t rank) {
            const auto wanted = values.begin() + static_cast<std::ptrdiff_t>(rank);
            std::ranges::nth_element(values, wanted);
            return Bounded{*wanted + 0.0, 0};
        });
    }
    std::vector<Bin> bins = filled_bins();
    sort_and_coarsen(bins);
    std::uint64_t count = 0;
    for (const Bin& bin : bins)
        count += bin.count;
    return percentiles_of(count, [&](std::uint64_t rank) { return at_rank(bins, rank); });
}

} // namespace stepwell::analysis
