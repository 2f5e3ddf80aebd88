// What `check` finds out about a method of the user's own.
#pragma once

#include "model/method/own_method.hpp"
#include "model/method/trials.hpp"

namespace stepwell::analysis {

struct MethodCheck {
    std::shared_ptr<const model::OwnMethod> method;
    model::UpdateTraits traits; ///< a Butcher table's order is exact, from its order conditions
    std::optional<std::string> warning{};
};

/// `reads_velocity` is of the model's forces.
MethodCheck check_method(const std::shared_ptr<const model::OwnMethod>& method,
                         std::span<const double> parameters, bool reads_velocity);

} // namespace stepwell::analysis
