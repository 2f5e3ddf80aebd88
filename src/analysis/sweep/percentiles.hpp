// Percentiles of a stream of numbers, in bounded memory and whatever their order.
#pragma once

#include "analysis/reference/digits.hpp"

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace stepwell::analysis {

struct Percentile {
    std::string_view name;
    double share = 0;
};
inline constexpr std::array<Percentile, 3> reported_percentiles{{{"p05", 0.05}, {"p50", 0.5}, {"p95", 0.95}}};

/// One for each of `reported_percentiles`.
using Percentiles = std::array<Bounded, reported_percentiles.size()>;

/// Numbers that differ only in their last bits share a bin, and as few bits are ignored as keeps the bins
/// within their limit. So a small spread around a large mean is resolved, and an outlier costs one bin.
class Histogram {
public:
    /// `most_bins` is 4 or more.
    explicit Histogram(std::size_t most_bins) : most_bins_(most_bins) {}

    /// No NaN.
    void add(std::span<const double> values);

    /// Hyndman and Fan's definition 7: linear between the two numbers around rank share * (count - 1). An
    /// error bounds the distance from what sorting them all would give. There must be a number.
    [[nodiscard]] Percentiles percentiles() const;

private:
    /// Its ends are keys: integers in the order of the numbers.
    struct Bin {
        std::uint64_t low = UINT64_MAX;
        std::uint64_t high = 0;
        std::uint64_t count = 0;

        void join(const Bin& other);
    };

    void add_to_bins(std::span<const double> values);
    static Bounded at_rank(const std::vector<Bin>& sorted, std::uint64_t rank);
    /// The first slot to try.
    [[nodiscard]] std::size_t home_of(const Bin& bin) const;
    void merge(const Bin& bin);
    void make_room();
    [[nodiscard]] std::vector<Bin> filled_bins() const;
    /// Brings them within the limit, and gives the bits that are then ignored.
    unsigned sort_and_coarsen(std::vector<Bin>& bins) const;

    std::vector<double> few_; ///< all the numbers, until they are more than the bins may be
    std::vector<Bin> slots_;  ///< an open-addressed hash table; a free slot's count is 0
    std::size_t most_bins_;
    std::size_t bins_ = 0; ///< may pass the limit until the table is full
    unsigned ignored_bits_ = 0;
};

} // namespace stepwell::analysis
