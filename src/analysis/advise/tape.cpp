#include "analysis/advise/tape.hpp"

#include "analysis/cost.hpp"
#include "model/graph/narrows.hpp"

#include <algorithm>
#include <array>

namespace stepwell::analysis {

namespace {

constexpr std::size_t intervals_a_stretch = 40;
constexpr std::size_t most_numbers_taped = std::size_t{1} << 25U; // 256 MiB
/// Of a bound: what thinning aims to lose, and the most that it may.
constexpr double thinning_aim = 1e-4;
constexpr double thinning_limit = 1e-2;

/// Lagrange's polynomial through the six nearest of every `stride`th sample.
class Stencil {
public:
    Stencil(std::span<const double> at, std::size_t stride, double fraction) : stride_(stride) {
        const auto passed = static_cast<std::size_t>(std::ranges::lower_bound(at, fraction) - at.begin());
        const std::size_t nodes = 1 + ((at.size() - 1) / stride);
        const std::size_t next = (passed + stride - 1) / stride;
        first_ = stride * (std::clamp(next, points / 2, nodes - (points / 2)) - (points / 2));
        for (std::size_t i = 0; i < points; ++i) {
            weights_[i] = 1;
            for (std::size_t j = 0; j < points; ++j)
                if (j != i)
                    weights_[i] *= (fraction - at[node(j)]) / (at[node(i)] - at[node(j)]);
        }
    }

    void apply(std::span<const std::vector<double>> samples, Slice slice, double* out) const {
        const auto of = [&](std::size_t i) { return samples[node(i)].data() + slice.first; };
        const std::array y{of(0), of(1), of(2), of(3), of(4), of(5)};
        const std::array w = weights_;
        for (std::size_t k = 0; k < slice.width; ++k) {
            out[k] = ((w[0] * y[0][k]) + (w[1] * y[1][k])) + ((w[2] * y[2][k]) + (w[3] * y[3][k])) +
                     ((w[4] * y[4][k]) + (w[5] * y[5][k]));
        }
    }

private:
    static constexpr std::size_t points = 6;

    [[nodiscard]] std::size_t node(std::size_t i) const { return first_ + (i * stride_); }

    std::size_t stride_;
    std::size_t first_ = 0;
    std::array<double, points> weights_{};
};

/// Whether a bounded value has a narrow feature or a switch that the rates haven't. The reference's steps
/// needn't follow that, so it could lie between two samples.
bool may_spike_unseen(const model::Model& model, const Budget& budget) {
    std::vector<model::NodeId> values;
    for (const Bound& bound : budget)
        for (std::size_t i = 0; !bound.source && bound.slice && i < bound.slice->components; ++i)
            values.push_back(model.columns[bound.slice->first + i].node);
    model::Graph graph = model.graph;
    const std::vector<model::Narrow> followed = model::find_narrows(graph, model::nodes_of(model.rates()));
    return std::ranges::any_of(model::find_trigger_narrows(graph, values), [&](const model::Narrow& narrow) {
        return std::ranges::find(followed, narrow) == followed.end();
    });
}

} // namespace

Tape::Tape(const model::Model& model, const Budget& budget, std::span<const std::size_t> free,
           const engine::Settings& span)
    : model_(&model), start_(span.start), duration_(span.duration) {
    Budget all = budget;
    for (const std::size_t g : free)
        all.push_back({.slice = Slice(model.groups[g]), .value = 1, .relative = true});
    for (const Bound& bound : all) {
        if (!bound.source && bound.slice) {
            tracks_.push_back({bound, *bound.slice, {width_, bound.slice->width, bound.slice->components}});
            width_ += bound.slice->width;
        }
    }
    const double sample_cost = std::max(static_cast<double>(width_), evaluation_cost(model) / 16);
    ceiling_ = widest_ = 1 / std::clamp(0x1p24 / sample_cost, 512.0, 4096.0);
    if (is_costly(model) && !has_stops(model) && !has_jumps(model) &&
        2 * intervals_a_stretch * width_ <= most_numbers_taped && !may_spike_unseen(model, budget))
        next_ = 0;
}

std::optional<double> Tape::next_time() const {
    return next_ ? std::optional(start_ + (*next_ * duration_)) : std::nullopt;
}

void Tape::drop() {
    next_.reset();
    open_ = {};
    kept_ = {};
}

void Tape::see(const Reference& reference, bool known) {
    constexpr std::uint64_t most_steps_unseen = 16; // a whole feature could lie within more
    const std::uint64_t steps = reference.steps() - std::min(steps_, reference.steps());
    steps_ = reference.steps();
    const bool has_begun = !kept_.empty() || open_.at.size() > 1;
    if (!known || reference.kind() != ReferenceKind::numerical || (steps > most_steps_unseen && has_begun))
        return drop();
    const double now = next_.value_or(1);
    note_sample(reference);
    if (open_.at.size() > intervals_a_stretch)
        close_stretch();
    if ((samples_kept_ + intervals_a_stretch) * (width_ + 8) > most_numbers_taped)
        return drop();
    if (steps != 1 && has_begun)
        spacing_ *= steps == 0 ? 1.1 : 1.5 / static_cast<double>(steps);
    spacing_ = std::min(spacing_, ceiling_);
    // The last stretch is a whole one too.
    const auto left = static_cast<double>(intervals_a_stretch + 1 - open_.at.size());
    next_ = left == 1 && now + (1.5 * spacing_) >= 1 ? 1 : now + std::min(spacing_, (1 - now) / left);
    if (now == 1)
        next_.reset();
}

void Tape::note_sample(const Reference& reference) {
    open_.at.push_back(fraction_at(next_time().value_or(start_)));
    std::vector<double>& sample = open_.samples.emplace_back(width_);
    for (Track& track : tracks_) {
        std::ranges::copy(reference.row().subspan(track.columns.first, track.columns.width),
                          &sample[track.packed.first]);
        if (track.bound.relative)
            raise_to(track.magnitude, length(sample, track.packed));
        track.aim = thinning_aim * track.bound.value * (track.bound.relative ? track.magnitude : 1);
    }
}

/// For each track: how far the other samples are from what every `stride`th gives. Infinite for a NaN.
std::vector<double> Tape::errors_of_every(std::size_t stride) const {
    std::vector<double> errors(tracks_.size());
    std::vector<double> guess(width_);
    for (std::size_t n = 0; n < open_.at.size(); ++n) {
        if (n % stride == 0)
            continue;
        Stencil(open_.at, stride, open_.at[n]).apply(open_.samples, {0, width_}, guess.data());
        for (std::size_t i = 0; i < tracks_.size(); ++i) {
            const double error = distance(guess, open_.samples[n], tracks_[i].packed);
            raise_to(errors[i], std::isnan(error) ? unbounded : error);
        }
    }
    return errors;
}

void Tape::close_stretch() {
    std::size_t stride = 8;
    std::vector<double> errors;
    for (; stride > 1; stride /= 2) { // all the samples do no worse than every second
        errors = errors_of_every(stride);
        if (std::ranges::equal(errors, tracks_, std::less_equal(), {}, &Track::aim))
            break;
    }
    for (std::size_t i = 0; i < tracks_.size(); ++i)
        raise_to(tracks_[i].error, errors[i]);
    if (stride != 2)
        ceiling_ =
            std::clamp(stride == 1 ? std::min(spacing_, ceiling_) / 2 : 2 * ceiling_, widest_ / 8, widest_);
    Stretch full = std::exchange(open_, {{open_.at.back()}, {open_.samples.back()}});
    Stretch& kept = kept_.emplace_back();
    for (std::size_t n = 0; n < full.at.size(); n += stride) {
        kept.at.push_back(full.at[n]);
        kept.samples.push_back(std::move(full.samples[n]));
    }
    samples_kept_ += kept.at.size();
}

bool Tape::serves(const Truth& truth) const {
    return !next_ && !kept_.empty() && std::ranges::all_of(tracks_, [&](const Track& track) {
        return 2 * track.error <= thinning_limit * limit_of(track.bound, *model_, truth);
    });
}

std::vector<double> Tape::doubts(const Truth& truth) const {
    std::vector<double> doubts(tracks_.size());
    std::ranges::transform(tracks_, doubts.begin(), [&](const Track& track) {
        return length(truth.own_error, track.columns) + (2 * track.error);
    });
    return doubts;
}

void Tape::read(double t, std::size_t count, std::span<double> row) const {
    const double fraction = fraction_at(t);
    const Stretch& stretch = *std::ranges::lower_bound(kept_.begin(), kept_.end() - 1, fraction, {},
                                                       [](const Stretch& each) { return each.at.back(); });
    const Stencil stencil(stretch.at, 1, fraction);
    for (const Track& track : std::span(tracks_).first(count))
        stencil.apply(stretch.samples, track.packed, &row[track.columns.first]);
}

} // namespace stepwell::analysis
