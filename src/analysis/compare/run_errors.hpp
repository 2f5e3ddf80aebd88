// A run's errors against the reference: at every step, and at its events.
#pragma once

#include "analysis/compare/reference_pass.hpp"

#include <optional>
#include <span>
#include <vector>

namespace stepwell::analysis {

/// Of one slice of the row, in SI units. NaN where it isn't known.
struct Error {
    double largest = unknown;
    double last = unknown;  ///< at the run's last row
    double doubt = unknown; ///< the reference's own error
};

/// Whether an error is so near the reference's own that only its upper bound is known.
inline bool is_unresolved(double value, double doubt) {
    return value <= 2 * doubt && doubt > 0;
}

class ErrorMeter {
public:
    /// `limits` may be empty; otherwise it has a bound for each slice.
    ErrorMeter(const model::Model& model, std::vector<Slice> slices, std::vector<double> limits = {});
    /// For each of the model's groups.
    explicit ErrorMeter(const model::Model& model);

    void add(double t, Row row, const Reference& reference, bool known);
    /// For a motion with no jumps. `doubts` has the truth's own error in each slice.
    void add(double t, Row row, Row truth, std::span<const double> doubts);

    [[nodiscard]] const std::vector<Error>& errors() const { return errors_; }
    /// If the run went on past what the reference knows: the time of the last row compared.
    [[nodiscard]] std::optional<double> compared_until() const {
        return lost_ ? std::optional(last_time_) : std::nullopt;
    }
    /// The largest error as a multiple of its limit.
    [[nodiscard]] double excess() const { return excess_; }
    /// The last row before an error first passed its limit: its time, and how many there were.
    struct Breach {
        double t = 0;
        std::uint64_t rows = 0;
    };
    [[nodiscard]] std::optional<Breach> breach() const { return breach_; }

private:
    [[nodiscard]] double error_in(std::size_t slice, Row row, Row truth) const;
    void note(std::size_t slice, double value, double doubt);
    void end_row(double t);

    std::vector<Slice> slices_;
    std::vector<double> limits_;
    bool jumps_;
    std::vector<Error> errors_;
    std::uint64_t rows_ = 0;
    double last_time_ = unknown;
    bool lost_ = false;
    double excess_ = 0;
    std::optional<Breach> breach_;
};

/// A simulation that takes a step whenever the reference has caught up with it.
class MeasuredRun : public ReferenceReader {
public:
    /// Sees each row, after the firings that led up to it. `reference` is NaN where it isn't known.
    using Observer =
        std::function<void(engine::Simulation& run, std::span<const engine::Firing> fired, Row reference)>;

    MeasuredRun(const Problem& problem, const engine::Settings& how, ErrorMeter errors);

    [[nodiscard]] std::optional<double> next_time() const override;
    void see(const Reference& reference, bool known) override;
    /// The same with what `ErrorMeter::add` takes in place of a reference.
    void see_row(Row truth, std::span<const double> doubts);

    void abandon() { done_ = true; }

    engine::Settings settings;
    engine::Simulation run;
    ErrorMeter meter;
    Extent extent;
    std::vector<engine::Firing> firings;
    Observer observer;
    /// The run is left unfinished once an error is this many times its limit.
    double give_up_at = unbounded;
    bool keeps_extent = true;

private:
    void go_on(Row row, Row truth);
    void take_firings();

    const model::Model* model_;
    bool done_;
};

/// The firings of `count` events or contacts from `source` on, in order.
std::vector<const engine::Firing*> firings_of(std::size_t source, std::span<const engine::Firing> firings,
                                              std::size_t count = 1);
std::vector<const Reference::Firing*> firings_of(std::size_t source, const Truth& truth,
                                                 std::size_t count = 1);

/// A run's kth firing against the reference's kth, over all the k that both have.
struct EventErrors {
    std::size_t source = 0;
    std::uint64_t count = 0;
    std::optional<std::uint64_t> true_count; ///< unless the reference ends early
    std::uint64_t compared = 0;
    Error time;
    std::vector<Error> groups;
};

/// For each event and contact that is logged.
std::vector<EventErrors> event_errors(const model::Model& model, std::span<const engine::Firing> firings,
                                      const Truth& truth);

} // namespace stepwell::analysis
