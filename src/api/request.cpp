#include "api/request.hpp"

#include "api/method_words.hpp"
#include "model/load/values.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace stepwell::api {

std::optional<std::string> Choices::value(std::string_view name) const {
    const std::vector<std::string> all = values(name);
    return all.empty() ? std::nullopt : std::optional(all.back());
}

std::vector<std::string> Choices::values(std::string_view name) const {
    std::vector<std::string> found;
    for (const auto& [own_name, text] : entries)
        if (own_name == name)
            found.push_back(text);
    return found;
}

std::optional<std::uint64_t> Choices::count(const std::string& name) const {
    const auto text = value(name);
    const auto number = text ? std::optional(parse_count(*text, model::setting(name))) : std::nullopt;
    if (number == 0)
        throw InputError(model::setting(name) + " must be 1 or more");
    return number;
}

Choices Choices::only(std::initializer_list<std::string_view> names) const {
    Choices kept = *this;
    std::erase_if(kept.entries,
                  [&](const auto& entry) { return std::ranges::count(names, entry.first) == 0; });
    return kept;
}

Choices Choices::without(std::initializer_list<std::string_view> names) const {
    Choices kept = *this;
    std::erase_if(kept.entries,
                  [&](const auto& entry) { return std::ranges::count(names, entry.first) > 0; });
    return kept;
}

Choices Choices::under(const Choices& upper) const {
    Choices both = *this;
    std::erase_if(both.entries, [&](const auto& entry) { return upper.has(entry.first); });
    both.entries.insert(both.entries.end(), upper.entries.begin(), upper.entries.end());
    return both;
}

Choices method_and_pace(const engine::Settings& run) {
    Choices choices;
    if (run.method != nullptr)
        choices.set("method", method_word(*run.method));
    if (run.error_controlled())
        choices.set("rtol", model::format_number(run.rtol));
    else
        choices.set("step", model::format_number(run.step));
    if (run.fixed)
        choices.set("fixed", "true");
    return choices;
}

std::uint64_t parse_count(std::string_view text, std::string_view what) {
    std::uint64_t whole = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), whole);
    if (error == std::errc{} && end == text.data() + text.size())
        return whole;
    const double value = model::parse_number(text, what);
    if (value < 0 || value >= 0x1p64 || value != std::floor(value))
        throw InputError(fmt::format("{}: expected a whole number from 0 to 2^64 - 1, not {}", what,
                                     model::in_quotes(text)));
    return static_cast<std::uint64_t>(value);
}

analysis::Pulse Host::pulse(std::string_view task) const {
    return [this, task](double fraction) {
        if (!go_on(task, fraction))
            throw Cancelled{};
    };
}

unsigned Host::threads(unsigned wanted) const {
    const unsigned possible = platform::threads_within_limits(wanted);
    if (possible < wanted)
        warn(fmt::format("the limits on memory or processes leave no room for {} threads: using {}", wanted,
                         possible));
    return possible;
}

} // namespace stepwell::api
