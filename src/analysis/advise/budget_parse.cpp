#include "analysis/advise/budget.hpp"

#include "analysis/words.hpp"
#include "model/load/values.hpp"
#include "model/suggestions.hpp"
#include "model/text.hpp"
#include "model/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace stepwell::analysis {

namespace {

/// Every value that can be bounded, with no size yet.
Budget possible_bounds(const model::Model& model) {
    Budget values;
    for (const model::Group& group : model.groups) {
        values.push_back({.name = group.name, .slice = group, .unit = group.unit});
        for (std::size_t i = group.first; group.width > 1 && i < group.first + group.width; ++i)
            values.push_back({.name = model.columns[i].name, .slice = Slice(i, 1), .unit = group.unit});
    }
    Budget all = values;
    for (std::size_t source = 0; source < model.events.size() + model.contacts.size(); ++source) {
        const std::string prefix = model.reaction(source).name + ".";
        const model::Unit& second = model.shown_time;
        all.push_back({.name = prefix + "t", .source = source, .unit = second});
        for (Bound value : values) {
            value.name = prefix + value.name;
            value.source = source;
            all.push_back(std::move(value));
        }
    }
    return all;
}

Bound find_bound(const model::Model& model, std::string_view name) {
    const Budget all = possible_bounds(model);
    const auto found = std::ranges::find(all, name, &Bound::name);
    if (found == all.end()) {
        std::vector<std::string_view> names;
        std::vector<std::string_view> examples;
        for (const Bound& bound : all) {
            names.emplace_back(bound.name);
            if (examples.size() < 12 && (!bound.source || !bound.slice))
                examples.emplace_back(bound.name);
        }
        const std::string hint = model::did_you_mean(name, names);
        throw model::InputError(model::worded(
            "<within>: {} is no state, velocity, output or value at an event{}", model::in_quotes(name),
            hint.empty() ? fmt::format("; there are {}", fmt::join(examples, ", ")) : hint));
    }
    if (found->source && *found->source < model.events.size() && !model.events[*found->source].log) {
        throw model::InputError(model::worded("<within>: event {} isn't logged; give it log = true",
                                              model.events[*found->source].name));
    }
    return *found;
}

Bound parse_bound(const model::Model& model, std::string_view text) {
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos) {
        throw model::InputError(model::worded("<within>: expected NAME=BOUND, such as {}=1%, but got {}",
                                              model.groups.front().name, model::in_quotes(text)));
    }
    Bound bound = find_bound(model, model::trim(text.substr(0, equals)));
    const std::string_view size = model::trim(text.substr(equals + 1));
    const std::string what = model::setting("within", bound.name);
    bound.relative = size.ends_with('%');
    if (bound.relative) {
        bound.value = model::parse_number(size.substr(0, size.size() - 1), what) / 100;
    } else {
        bound.value = bound.slice ? model::parse_value(model, size, bound.unit, what)
                                  : model::parse_time(model, size, what);
    }
    if (!(bound.value > 0))
        throw model::InputError(what + ": the bound must be greater than 0");
    return bound;
}

} // namespace

std::string Bound::size_text() const {
    return relative ? fmt::format("{:g}%", 100 * value) : in_unit(value, unit, 6);
}

Budget parse_budget(const model::Model& model, std::span<const std::string> bounds) {
    Budget budget;
    for (const std::string& text : bounds) {
        Bound bound = parse_bound(model, text);
        if (std::ranges::find(budget, bound.name, &Bound::name) != budget.end())
            throw model::InputError(model::worded("<within>: {} is bounded twice", bound.name));
        budget.push_back(std::move(bound));
    }
    return budget;
}

} // namespace stepwell::analysis
