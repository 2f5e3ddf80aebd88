// A failed run in the user's words: the time, the variable and a remedy.
#pragma once

#include "engine/interpreter/bytecode.hpp"
#include "engine/run/simulation.hpp"

#include <stepwell/outcome.hpp>

#include <optional>
#include <string>

namespace stepwell::engine {

struct Failure {
    Status status = Status::non_finite;
    double t = 0;
    std::size_t scalar = 0; ///< the integrated scalar at fault, if one is
    double value = 0;       ///< its last good value
    std::string watch{};    ///< the event, switch or contact at fault, if one is
    std::optional<TableMiss> table_miss{};
};

std::string failure_message(const model::Model& model, const Settings& settings, const MethodInfo& method,
                            const Failure& failure);

} // namespace stepwell::engine
