#include "analysis/sweep/plan.hpp"

#include "model/error.hpp"
#include "model/graph/elementary.hpp"
#include "model/wording.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <numbers>
#include <utility>

namespace stepwell::analysis {
namespace {

constexpr std::uint64_t most_members = std::uint64_t{1} << 53U;

/// The finaliser of SplitMix64 (Steele, Lea and Flood 2014, with Stafford's constants).
std::uint64_t mix_bits(std::uint64_t z) {
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31U);
}

/// Number `counter` of a stream, strictly between 0 and 1.
double unit_sample(std::uint64_t stream, std::uint64_t counter) {
    const std::uint64_t bits = mix_bits(stream + ((counter + 1) * 0x9E3779B97F4A7C15U));
    return (static_cast<double>(bits >> 12U) + 0.5) * 0x1p-52;
}

/// Box and Muller's transform.
double normal_sample(std::uint64_t stream, std::uint64_t member) {
    const double radius = std::sqrt(-2 * model::elementary(model::Op::log, unit_sample(stream, 2 * member)));
    const double angle = 2 * std::numbers::pi * unit_sample(stream, (2 * member) + 1);
    return radius * model::elementary(model::Op::cos, angle);
}

/// What was typed for this value, if it was a short number in this unit: dividing may miss it by a rounding.
double as_typed(double si, const model::Unit& unit) {
    const std::string digits = fmt::format("{:.15g}", unit.shown(si));
    double rounded = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), rounded);
    return unit.in_si(rounded) == si ? rounded : unit.shown(si);
}

std::uint64_t multiplied(std::uint64_t members, std::uint64_t by) {
    if (by > most_members / members)
        throw model::InputError(model::worded("<vary>: more than 2^53 members; use fewer points"));
    return members * by;
}

} // namespace

std::uint64_t hash_text(std::string_view text) {
    std::uint64_t hash = 0xCBF29CE484222325U;
    for (const char c : text)
        hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3U;
    return hash;
}

SweepPlan::SweepPlan(std::vector<Varied> varied, std::uint64_t samples, std::uint64_t seed)
    : varied_(std::move(varied)), axes_(varied_.size()), members_(multiplied(1, samples)), seed_(seed) {
    for (std::size_t i = varied_.size(); i-- > 0;) {
        axes_[i].stride = members_;
        axes_[i].stream = mix_bits(mix_bits(seed) ^ hash_text(varied_[i].name));
        for (const double si : varied_[i].values)
            axes_[i].shown.push_back(as_typed(si, varied_[i].scale));
        if (varied_[i].kind == Varied::Kind::normal) // the standard deviation is a difference
            axes_[i].shown[1] = as_typed(varied_[i].values[1], {.factor = varied_[i].scale.factor});
        members_ = multiplied(members_, varied_[i].points);
    }
}

std::uint64_t SweepPlan::point(std::size_t which, std::uint64_t member) const {
    return member / axes_[which].stride % varied_[which].points;
}

double SweepPlan::shown(std::size_t which, std::uint64_t member) const {
    const Axis& axis = axes_[which];
    const double a = axis.shown.front();
    const double b = axis.shown.back();
    switch (varied_[which].kind) {
    case Varied::Kind::list: return axis.shown[point(which, member)];
    case Varied::Kind::uniform: return a + ((b - a) * unit_sample(axis.stream, member));
    case Varied::Kind::normal: return a + (b * normal_sample(axis.stream, member));
    case Varied::Kind::grid: break;
    }
    const auto i = static_cast<double>(point(which, member));
    const auto last = static_cast<double>(varied_[which].points - 1);
    if (i == 0 || i == last)
        return i == 0 ? a : b;
    return ((a * (last - i)) + (b * i)) / last; // 0..1:11 gives 0.3, where 3 * 0.1 would not
}

double SweepPlan::value(std::size_t which, std::uint64_t member) const {
    const Varied& varied = varied_[which];
    if (!varied.sampled()) {
        const std::uint64_t i = point(which, member);
        if (varied.kind == Varied::Kind::list || i == 0)
            return varied.values[i];
        if (i + 1 == varied.points)
            return varied.values.back();
    }
    return varied.scale.in_si(shown(which, member));
}

std::vector<engine::Override> SweepPlan::overrides(std::uint64_t member) const {
    std::vector<engine::Override> all(varied_.size());
    for (std::size_t i = 0; i < all.size(); ++i)
        all[i] = {.parameter = varied_[i].parameter, .value = value(i, member)};
    return all;
}

std::string SweepPlan::describe(std::uint64_t member) const {
    std::string text;
    for (std::size_t i = 0; i < varied_.size(); ++i) {
        const std::string& unit = varied_[i].unit;
        text += fmt::format("{}{} = {:.6g}{}{}", i == 0 ? "" : ", ", varied_[i].name, shown(i, member),
                            unit.empty() ? "" : " ", unit);
    }
    return text;
}

} // namespace stepwell::analysis
