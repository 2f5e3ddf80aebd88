#include "analysis/method_check.hpp"

#include <fmt/format.h>

namespace stepwell::analysis {

MethodCheck check_method(const std::shared_ptr<const model::OwnMethod>& method,
                         std::span<const double> parameters, bool reads_velocity) {
    const model::MethodDefinition& definition = method->definition();
    const auto exact = static_cast<double>(method->order);
    MethodCheck check{method, definition.update ? measure(*definition.update, parameters)
                                                : model::UpdateTraits{exact, exact}};
    const int order = model::whole_order(check.traits.order);
    const int with_velocity = model::whole_order(check.traits.order_with_velocity);
    const int claim = definition.claimed_order.value_or(0);
    const std::string cause = definition.update ? "" : ": " + definition.failed_condition;
    if (order < claim || (claim != 0 && order > claim)) {
        check.warning = fmt::format("{} claims order {}, but has order {}{}", method->name, claim, order,
                                    order < claim ? cause : "");
    } else if (order == 0) {
        check.warning = fmt::format("{} has order 0, so no step is small enough for it to follow a model's "
                                    "equations{}",
                                    method->name, cause);
    } else if (reads_velocity && with_velocity < claim) {
        check.warning =
            fmt::format("{} claims order {}, but has order {} where a force reads the velocity, as "
                        "one does here",
                        method->name, claim, with_velocity);
    }
    return check;
}

} // namespace stepwell::analysis
