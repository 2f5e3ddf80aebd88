// What the fuzzer feeds. A target may refuse its input; it throws only if a promise is broken.
#pragma once

#include <span>
#include <string_view>

namespace stepwell::fuzz {

struct Target {
    std::string_view name;
    /// Whether the input was accepted.
    bool (*run)(std::string_view input);
};

std::span<const Target> targets();

} // namespace stepwell::fuzz
