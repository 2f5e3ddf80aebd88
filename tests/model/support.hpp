// Short ways to load a scenario and look at its numbers.
#pragma once

#include "model/load/load.hpp"
#include "model/text.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace stepwell::model {

using testing::DoubleEq;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

/// The message that the action is refused with, or "accepted".
template <class Action>
std::string refusal_of(const Action& action) {
    try {
        action();
        return "accepted";
    } catch (const InputError& error) {
        return error.what();
    }
}

inline std::string refusal(const std::string& text) {
    return refusal_of([&] { load_text(text, "s.toml"); });
}

/// The nodes' values at the model's start, but at time `t`.
inline std::vector<double> at_start(const Model& model, std::span<const NodeId> nodes, double t = 0) {
    const std::vector<double> parameters = parameter_values(model);
    const auto starts = [&](const Strips<Scalar>& scalars) {
        std::vector<NodeId> roots(scalars.size());
        std::ranges::transform(scalars, roots.begin(), &Scalar::start);
        return evaluate(model.graph, roots, {.parameters = parameters});
    };
    return evaluate(model.graph, nodes, {t, starts(model.integrated), starts(model.held), parameters});
}

inline std::vector<double> rates_at_start(const Model& model, double t = 0) {
    std::vector<NodeId> rates(model.integrated.size());
    std::ranges::transform(model.integrated, rates.begin(), &Scalar::rate);
    return at_start(model, rates, t);
}

/// A plain scenario with x = 3, x' = -2, r = [3, 4], and this output.
inline std::string with_output(const std::string& expression) {
    return "[state]\nx = { start = 3, velocity = -2, acceleration = 0 }\nr = { start = [3, 4], rate = 0 }\n"
           "[outputs]\nit = \"" +
           expression + "\"\n";
}

inline std::vector<double> values_of(const std::string& expression) {
    const auto model = load_text(with_output(expression));
    return at_start(*model, model->definitions.back().value.nodes);
}

inline double value_of(const std::string& expression) {
    return values_of(expression).at(0);
}

inline std::string as_utf16(const std::string& text, bool big_endian) {
    std::string bytes;
    const auto put = [&](char32_t unit) {
        bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
        bytes += static_cast<char>(big_endian ? unit : unit >> 8);
    };
    for (std::size_t i = 0; i < text.size(); i += character_at(text, i).size) {
        const char32_t code = character_at(text, i).code;
        if (code > 0xFFFF)
            put(0xD800 + ((code - 0x10000) >> 10));
        put(code > 0xFFFF ? 0xDC00 + (code & 0x3FF) : code);
    }
    return bytes;
}

/// A bad input, and part of what must be said about it.
struct Refused {
    std::string input;
    std::string message;
};

} // namespace stepwell::model
