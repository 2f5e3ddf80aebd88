// A record of the columns that a budget bounds, so that any number of trials need only one reference.
#pragma once

#include "analysis/advise/budget.hpp"

#include <vector>

namespace stepwell::analysis {

/// It samples the reference at least about once a step, and keeps as few of the samples as give back the
/// others by interpolation. What that misses is measured, and counts as the reference's own error.
class Tape : public ReferenceReader {
public:
    /// It keeps the `free` groups too, less closely. The model must outlive it.
    Tape(const model::Model& model, const Budget& budget, std::span<const std::size_t> free,
         const engine::Settings& span);

    [[nodiscard]] std::optional<double> next_time() const override;
    void see(const Reference& reference, bool known) override;
    /// Stops recording, as it does by itself if the motion is too sudden or too long to keep.
    void drop();

    /// Whether it is complete, and misses only a small part of each bound.
    [[nodiscard]] bool serves(const Truth& truth) const;
    /// For each bound on the steps, then each free group: how far `read` may be from the true motion.
    [[nodiscard]] std::vector<double> doubts(const Truth& truth) const;
    /// Fills in the columns of the first `count` of those.
    void read(double t, std::size_t count, std::span<double> row) const;

private:
    struct Track {
        Bound bound; ///< a free group's is all of its magnitude
        Slice columns;
        Slice packed; ///< in a sample
        double magnitude = 0;
        double aim = 0; ///< the error that thinning may make
        double error = 0;
    };
    /// Samples, each at a fraction of the span.
    struct Stretch {
        std::vector<double> at;
        std::vector<std::vector<double>> samples;
    };

    [[nodiscard]] double fraction_at(double t) const { return (t - start_) / duration_; }
    void note_sample(const Reference& reference);
    [[nodiscard]] std::vector<double> errors_of_every(std::size_t stride) const;
    void close_stretch();

    const model::Model* model_;
    double start_;
    double duration_;
    std::vector<Track> tracks_;
    std::size_t width_ = 0;

    std::optional<double> next_; ///< a fraction
    double widest_ = 0;          ///< of all spacings
    double ceiling_ = 0;         ///< on the spacing, for the sake of accuracy
    double spacing_ = 1e-7;
    std::uint64_t steps_ = 0; ///< the reference's, at the last sample
    Stretch open_;
    std::vector<Stretch> kept_;
    std::size_t samples_kept_ = 0;
};

} // namespace stepwell::analysis
