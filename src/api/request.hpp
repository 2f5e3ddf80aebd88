// What a face gives to every command.
#pragma once

#include "analysis/problem.hpp"
#include "model/wording.hpp"
#include "platform/threads.hpp"

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stepwell::api {

using model::InputError;
using model::worded;

/// Settings as a user typed them, under the names of the command's options: {"step", "60 Hz"}. A name may
/// come several times. What is absent follows the scenario's [run].
struct Choices {
    std::vector<std::pair<std::string, std::string>> entries;

    [[nodiscard]] bool has(std::string_view name) const { return value(name).has_value(); }
    [[nodiscard]] std::optional<std::string> value(std::string_view name) const;
    [[nodiscard]] std::vector<std::string> values(std::string_view name) const;
    /// A whole number of 1 or more.
    [[nodiscard]] std::optional<std::uint64_t> count(const std::string& name) const;

    void set(std::string_view name, std::string text) {
        *this = under({{{std::string(name), std::move(text)}}});
    }
    [[nodiscard]] Choices only(std::initializer_list<std::string_view> names) const;
    [[nodiscard]] Choices without(std::initializer_list<std::string_view> names) const;
    /// With `upper` laid over these: each name that it has takes its values from there.
    [[nodiscard]] Choices under(const Choices& upper) const;
};

/// The choices that make a run take this one's method and step, or tolerance.
Choices method_and_pace(const engine::Settings& run);

/// A whole number of 0 or more. `what` starts the error.
std::uint64_t parse_count(std::string_view text, std::string_view what);

struct Request {
    std::shared_ptr<const model::Model> model;
    Choices choices;
    std::shared_ptr<const engine::CompiledModel> compiled = engine::compile(model);
};

/// Thrown by a command that was cancelled before it had anything to show.
struct Cancelled {};

/// How a command reaches its user while it works.
struct Host {
    /// Told the fraction done, negative if unknown, from one thread at a time. False cancels.
    std::function<bool(std::string_view task, double fraction)> go_on = [](std::string_view, double) {
        return true;
    };
    std::function<void(std::string_view)> warn = [](std::string_view) {};
    std::function<void(std::string_view)> note = warn;
    unsigned cores = platform::cores(); ///< to use, unless the request says how many

    /// `go_on` for an analysis: it throws `Cancelled`.
    [[nodiscard]] analysis::Pulse pulse(std::string_view task) const;
    /// `wanted`, or fewer with a warning.
    [[nodiscard]] unsigned threads(unsigned wanted) const;
};

} // namespace stepwell::api
