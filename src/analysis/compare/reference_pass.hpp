// Takes any number of runs past one reference together, so that the truth is computed only once.
#pragma once

#include "analysis/problem.hpp"
#include "analysis/reference/reference.hpp"
#include "analysis/rows.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace stepwell::analysis {

/// Something that wants to see the reference at a series of times, in the order of the run.
class ReferenceReader {
public:
    ReferenceReader() = default;
    ReferenceReader(const ReferenceReader&) = default;
    ReferenceReader(ReferenceReader&&) = default;
    ReferenceReader& operator=(const ReferenceReader&) = default;
    ReferenceReader& operator=(ReferenceReader&&) = default;
    virtual ~ReferenceReader() = default;

    /// Nothing once it has seen enough.
    [[nodiscard]] virtual std::optional<double> next_time() const = 0;
    /// The reference is at `next_time()` if `known`; otherwise its row is NaN.
    virtual void see(const Reference& reference, bool known) = 0;
};

/// Serves the readers in order of time until all have seen enough.
void play_reference(Reference& reference, const engine::Settings& span,
                    std::span<ReferenceReader* const> readers, const Pulse& pulse);

/// The first, last and extreme values of each group over a run: a scalar's own, a vector's length.
class Extent {
public:
    struct Values {
        double first = unknown;
        double last = unknown;
        double least = unknown;
        double most = unknown;
        double drift = unknown; ///< the greatest distance from the first row

        double magnitude = unknown; ///< the largest
    };

    void add(const model::Model& model, Row row);
    /// Counts in the columns' magnitudes between the rows, where a brief peak would be missed.
    void add_peaks(const model::Model& model, Row peaks);
    /// All NaN before the first row.
    [[nodiscard]] Values of(std::size_t group) const { return values_.empty() ? Values{} : values_[group]; }
    /// The largest magnitude of one column.
    [[nodiscard]] double magnitude(std::size_t column) const {
        return magnitudes_.empty() ? unknown : magnitudes_[column];
    }

private:
    std::vector<double> first_row_;
    std::vector<double> magnitudes_;
    std::vector<Values> values_;
};

/// What the reference showed over a whole run.
struct Truth {
    ReferenceKind kind = ReferenceKind::none;
    std::string description;
    std::vector<std::string> notes;
    std::optional<double> trusted_until; ///< only if that is before the end or the stop
    double end = 0;                      ///< the stop, if it meets one
    std::vector<double> own_error;       ///< for each column
    Extent extent;
    std::vector<Reference::Firing> firings;
    std::vector<std::uint64_t> firing_counts;
    double work = 0; ///< see `Reference::work`

    /// Whether it is known all the way.
    [[nodiscard]] bool whole() const { return kind != ReferenceKind::none && !trusted_until; }
};

/// Looks at the reference at evenly spaced times from the start to the end or the stop.
class Survey : public ReferenceReader {
public:
    using Observer = std::function<void(std::uint64_t index, double t, const Reference& reference)>;

    /// Tells `reference`, which must be at the start, to keep its firings. Without `intervals` there are
    /// 4,096, or fewer where a row is dear.
    Survey(const model::Model& model, Reference& reference, const engine::Settings& span, const Pulse& pulse,
           Observer observer = {}, std::optional<std::uint64_t> intervals = {});

    [[nodiscard]] std::optional<double> next_time() const override;
    void see(const Reference& reference, bool known) override;
    /// Its extent and own error, up to the row that the observer is told of.
    [[nodiscard]] const Truth& so_far() const { return truth_; }
    [[nodiscard]] bool is_at_end() const { return index_ == intervals_; }
    /// Looks no further. There is then nothing to `finish`.
    void abandon() { lost_ = true; }
    /// After `play_reference`.
    [[nodiscard]] Truth finish(Reference& reference);

private:
    const model::Model* model_;
    double start_;
    double span_end_;
    std::uint64_t intervals_;
    std::uint64_t index_ = 0;
    bool lost_ = false;
    Observer observer_;
    Truth truth_;
};

/// A survey on its own, of a copy of the reference.
Truth survey(const model::Model& model, Reference reference, const engine::Settings& span, const Pulse& pulse,
             Survey::Observer observer = {});

} // namespace stepwell::analysis
