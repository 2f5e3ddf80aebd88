// A sweep's statistics. Members are added in order, so the bits don't depend on who ran them.
#pragma once

#include "analysis/sweep/layout.hpp"
#include "analysis/sweep/percentiles.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace stepwell::analysis {

/// Of one field. Everything is NaN with no members, or if any member's value is NaN.
class Statistics {
public:
    explicit Statistics(std::size_t most_bins) : histogram_(most_bins) {}

    [[nodiscard]] std::uint64_t count() const { return count_; }
    [[nodiscard]] bool defined() const { return count_ > 0 && !saw_nan_; }
    [[nodiscard]] double min() const { return if_defined(min_); }
    [[nodiscard]] double max() const { return if_defined(max_); }
    [[nodiscard]] double mean() const { return if_defined(mean_ / scale_); }
    /// The sample standard deviation, which divides by n - 1; 0 for one member.
    [[nodiscard]] double sd() const;
    [[nodiscard]] Percentiles percentiles() const {
        return defined() ? histogram_.percentiles() : Percentiles{};
    }
    /// The first members to reach them.
    [[nodiscard]] std::uint64_t min_member() const { return min_member_; }
    [[nodiscard]] std::uint64_t max_member() const { return max_member_; }
    /// The first member whose value is NaN or infinite.
    [[nodiscard]] std::optional<std::uint64_t> first_not_finite() const { return first_not_finite_; }

private:
    friend struct SweepTally;

    /// Leaves out the percentiles: `rank` must then be given the same values.
    inline void add(double value, std::uint64_t member);
    void rank(std::span<const double> values);
    [[nodiscard]] double if_defined(double value) const;
    void widen(double value, std::uint64_t member);

    Histogram histogram_;
    std::uint64_t count_ = 0;
    double scale_ = 1; ///< a power of two that the next two are held at, so that squares stay in range
    double mean_ = 0;
    double squares_ = 0; ///< of deviations from the mean
    double min_ = 0;
    double max_ = 0;
    std::uint64_t min_member_ = 0;
    std::uint64_t max_member_ = 0;
    std::optional<std::uint64_t> first_not_finite_;
    bool saw_nan_ = false;
};

/// Failed members are counted, and left out of the statistics.
struct SweepTally {
    explicit SweepTally(const SweepLayout& layout);

    /// The next members' records, one after another.
    void add(std::span<const double> records);
    /// Whether the percentiles would be finer with fewer fields.
    [[nodiscard]] bool is_short_of_bins() const;
    /// As the layout's; unused for the status and what is varied.
    [[nodiscard]] const Statistics& field(std::size_t i) const { return fields_[keepers_[i]]; }
    [[nodiscard]] std::size_t width() const { return fields_.size(); }

    std::vector<SweepBlock> blocks;
    std::uint64_t members = 0;
    std::uint64_t failed = 0;
    std::uint64_t stopped = 0;
    std::optional<std::uint64_t> first_failed;
    std::vector<std::uint64_t> fired; ///< by block: the members in which its event fired

private:
    void part_from_end(const SweepBlock& block, std::span<const double> records);
    /// Fields `first` to `last`, of the `chosen` records.
    void add_fields(std::size_t first, std::size_t last, std::span<const double> records,
                    std::span<const std::size_t> chosen);

    std::vector<Statistics> fields_;
    /// Where each field's statistics are. An event that has ended every run so far shares the end's.
    std::vector<std::size_t> keepers_;
};

} // namespace stepwell::analysis
