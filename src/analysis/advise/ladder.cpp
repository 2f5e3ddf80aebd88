#include "analysis/advise/ladder.hpp"

#include "analysis/words.hpp"
#include "model/method/own_method.hpp"

#include <algorithm>
#include <cmath>

namespace stepwell::analysis {

namespace {

constexpr double rungs_a_decade = 6;

/// The shortest decimal that covers the span in `count` steps, the last very nearly whole. What is tried is
/// then exactly what is printed.
double tidy_step(double span, double count) {
    const double step = span / count;
    for (int digits = 1; digits < 16; ++digits) {
        const double rounded = round_up(step * (1 - 1e-15), digits);
        if (rounded * count <= span + (0.01 * step))
            return rounded;
    }
    return step;
}

} // namespace

Ladder Ladder::of_steps(const engine::Settings& base, double span) {
    return {Kind::steps, base, std::abs(span)};
}

Ladder Ladder::of_substeps(const engine::Settings& base, double span) {
    return {Kind::substeps, base, std::abs(span)};
}

Ladder Ladder::of_tolerances(const engine::Settings& base, double smallest_size) {
    return {Kind::tolerances, base, smallest_size};
}

Ladder Ladder::of_one(const engine::Settings& base) {
    return {Kind::one, base, 0};
}

engine::Settings Ladder::settings(Rung rung) const {
    engine::Settings settings = base_;
    const auto n = static_cast<double>(rung);
    if (kind_ == Kind::steps) {
        const model::Update* update = model::update_of(method());
        settings.step = update != nullptr && update->keeps ? scale_ / n : tidy_step(scale_, n);
    } else if (kind_ == Kind::substeps) {
        settings.step /= n;
    } else if (kind_ == Kind::tolerances) {
        settings.rtol = round_down(1.000001 * std::pow(10.0, -n / rungs_a_decade), 2);
        const double loosest = std::ranges::max(base_.atol);
        if (const double fitting = round_down(settings.rtol * scale_, 1); fitting < loosest)
            std::ranges::fill(settings.atol, std::min(fitting, std::abs(std::ranges::min(base_.atol))));
    }
    return settings;
}

double Ladder::steps(Rung rung) const {
    if (by_tolerance())
        return 0;
    return static_cast<double>(rung) * (kind_ == Kind::steps ? 1 : std::ceil(scale_ / base_.step));
}

Rung Ladder::first() const {
    if (starts_at_given())
        return 1;
    return by_tolerance() ? 24 : 32;
}

Rung Ladder::last() const {
    if (kind_ == Kind::tolerances)
        return base_.precision == engine::Precision::float32 ? 36 : 84;
    return kind_ == Kind::one ? 1 : 1'000'000'000;
}

Rung Ladder::assured() const {
    const Rung substeps = method().implicit ? 8 : 64;
    return kind_ == Kind::substeps ? substeps : 0;
}

double Ladder::predict(Rung from, double factor) const {
    const auto n = static_cast<double>(from);
    return by_tolerance() ? n + (rungs_a_decade * std::log10(factor))
                          : n * std::pow(factor, 1.0 / std::max(method().order, 1));
}

Rung Ladder::finer(Rung from, double ratio) const {
    const auto n = static_cast<double>(from);
    const double rung = by_tolerance() ? n + (3 * rungs_a_decade * std::log10(ratio)) : n * ratio;
    return static_cast<Rung>(std::clamp(std::ceil(rung), 1.0, static_cast<double>(last())));
}

Rung Ladder::last_witness(Rung rung) const {
    return by_tolerance() ? finer(rung, 2) : std::max<Rung>(finer(rung, 2), 8);
}

std::vector<Rung> Ladder::witnesses(Rung rung, bool few) const {
    if (rung == 1 && starts_at_given())
        return {};
    std::vector<Rung> rungs{finer(rung, 1.25)};
    if (!few)
        for (const double ratio : {1.0 + 1e-9, 1.03, 1.08, 1.15, 1.4, 1.65, 2.0})
            rungs.push_back(finer(rung, ratio));
    for (Rung each = rung + 1; !few && !by_tolerance() && each <= 8; ++each)
        rungs.push_back(each); // one step and two can both be lucky
    std::ranges::sort(rungs);
    rungs.erase(std::unique(rungs.begin(), rungs.end()), rungs.end());
    return rungs;
}

int evaluations_in_a_loop(const MethodInfo& method, const model::Model& model) {
    const bool reads_velocity = model.forces_read_velocity || model.first_order_count() > 0;
    if (method.implicit)
        return 0;
    return std::max(method.evaluations_alone, reads_velocity ? method.evaluations_with_velocity : 0);
}

} // namespace stepwell::analysis
