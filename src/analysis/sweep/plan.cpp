#include "analysis/sweep/plan.hpp"

#include "model/error.hpp"
#include "model/graph/elementary.hpp"
#include "model/random.hpp"
#include "model/text.hpp"
#include "model/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace stepwell::analysis {
namespace {

constexpr std::uint64_t most_members = std::uint64_t{1} << 53U;

/// What was typed for this value, if it was a short number in this unit: dividing may miss it by a rounding.
double as_typed(double si, const model::Unit& unit) {
    const double rounded = model::to_number(fmt::format("{:.15g}", unit.shown(si))).value_or(0);
    return unit.in_si(rounded) == si ? rounded : unit.shown(si);
}

std::uint64_t multiplied(std::uint64_t members, std::uint64_t by) {
    if (by > most_members / members)
        throw model::InputError(model::worded("<vary>: more than 2^53 members; use fewer points"));
    return members * by;
}

} // namespace

SweepPlan::SweepPlan(std::vector<Varied> varied, std::uint64_t samples, std::uint64_t seed)
    : varied_(std::move(varied)), axes_(varied_.size()), members_(multiplied(1, samples)), seed_(seed) {
    for (std::size_t i = varied_.size(); i-- > 0;) {
        axes_[i].stride = members_;
        axes_[i].stream = model::stream_of(seed, varied_[i].name);
        for (const double si : varied_[i].values)
            axes_[i].shown.push_back(as_typed(si, varied_[i].scale));
        if (varied_[i].has_sd()) // the standard deviation is a difference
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
    case Varied::Kind::uniform: return a + ((b - a) * model::unit_sample(axis.stream, member));
    case Varied::Kind::normal: return a + (b * model::normal_sample(axis.stream, member));
    case Varied::Kind::truncated_normal: {
        const double sd = axis.shown[1];
        const double low = axis.shown[2];
        const double z =
            sd == 0 ? 0 : model::truncated_sample(axis.stream, member, (low - a) / sd, (b - a) / sd);
        return std::clamp(a + (sd * z), low, b);
    }
    case Varied::Kind::lognormal: {
        const std::vector<double>& given = varied_[which].values;
        const double growth =
            model::elementary(model::Op::pow, given[1], model::normal_sample(axis.stream, member));
        return varied_[which].scale.shown(given[0] * growth);
    }
    case Varied::Kind::grid: break;
    }
    const auto i = static_cast<double>(point(which, member));
    const auto last = static_cast<double>(varied_[which].points - 1);
    if (i == 0 || i == last)
        return i == 0 ? a : b;
    return ((a * (last - i)) + (b * i)) / last; // 0..1:11 gives 0.3, where 3 * 0.1 would not
}

double SweepPlan::value(std::size_t which, std::uint64_t member, double as_shown) const {
    const Varied& varied = varied_[which];
    if (!varied.sampled()) {
        const std::uint64_t i = point(which, member);
        if (varied.kind == Varied::Kind::list || i == 0)
            return varied.values[i];
        if (i + 1 == varied.points)
            return varied.values.back();
    }
    return varied.scale.in_si(as_shown);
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
