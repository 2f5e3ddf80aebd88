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

/// A state, a velocity or an output: all of it, an element or a component.
std::optional<Bound> value_named(const model::Model& model, std::string_view name) {
    const std::optional<model::Strip::Part> part = model.columns.find(name);
    if (!part)
        return std::nullopt;
    const model::ColumnStrip& strip = model.columns[part->first].strip;
    return Bound{.name = std::string(name),
                 .slice = Slice(part->first, part->size, std::min(part->size, strip.components)),
                 .unit = strip.unit};
}

[[noreturn]] void refuse_bound(const model::Model& model, std::string_view name) {
    constexpr std::size_t most = 1000;
    std::vector<std::string> values;
    for (const model::Group& group : model.groups) {
        values.push_back(group.name);
        for (std::size_t i = 0; group.width > 1 && group.domain.axes.empty() && i < group.width; ++i)
            values.push_back(model.columns[group.first + i].name());
    }
    std::vector<std::string> examples = values;
    std::vector<std::string> all = values;
    for (std::size_t source = 0; source < model.events.size() + model.contacts.size() && all.size() < most;
         ++source) {
        const std::string prefix = model.reaction(source).name + ".";
        all.push_back(examples.emplace_back(prefix + "t"));
        for (const std::string& value : values)
            all.push_back(prefix + value);
    }
    examples.resize(std::min<std::size_t>(examples.size(), 12));
    const std::string hint =
        name.find('[') != std::string_view::npos
            ? model.column_hint(name)
            : model::did_you_mean(name, std::vector<std::string_view>(all.begin(), all.end()));
    throw model::InputError(model::worded(
        "<within>: {} is no state, velocity, output or value at an event{}", model::in_quotes(name),
        hint.empty() ? fmt::format("; there are {}", fmt::join(examples, ", ")) : hint));
}

Bound find_bound(const model::Model& model, std::string_view name) {
    if (const std::optional<Bound> value = value_named(model, name))
        return *value;
    std::vector<model::Family> events = model.families();
    for (std::size_t source = 0; source < model.events.size() + model.contacts.size(); ++source)
        events.push_back({model.reaction(source).name, source});
    for (const auto& [event, source, count] : events) {
        const std::string prefix = event + ".";
        const std::string_view rest = name.starts_with(prefix) ? name.substr(prefix.size()) : "";
        std::optional<Bound> found = rest == "t"    ? Bound{.unit = model.shown_time}
                                     : rest.empty() ? std::nullopt
                                                    : value_named(model, rest);
        if (!found)
            continue;
        if (!model.reaction(source).log)
            throw model::InputError(
                model::worded("<within>: event {} isn't logged; give it log = true", event));
        found->name = name;
        found->source = source;
        found->sources = count;
        return *found;
    }
    refuse_bound(model, name);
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
