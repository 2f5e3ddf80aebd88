// A method made at run time. It is a MethodInfo, so it goes wherever one of the catalogue's does.
#pragma once

#include "model/method/update.hpp"

#include <stepwell/catalogue.hpp>
#include <stepwell/methods/run_time_weights.hpp>

#include <memory>
#include <optional>
#include <string>
#include <tuple>

namespace stepwell::model {

struct MethodDefinition {
    std::string name;
    std::string description;
    std::string file; ///< empty if it is in the scenario
    std::string text; ///< differs between any two that give different numbers
    std::optional<int> claimed_order;
    detail::Table table{};
    std::optional<Update> update{}; ///< absent for a Butcher table
    std::string failed_condition{}; ///< of a Butcher table: what keeps it from the next order
};

class OwnMethod : public MethodInfo {
public:
    /// `traits` has what the table doesn't say.
    OwnMethod(MethodDefinition definition, const MethodInfo& traits);
    OwnMethod(const OwnMethod&) = delete;
    OwnMethod(OwnMethod&&) = delete;
    OwnMethod& operator=(const OwnMethod&) = delete;
    OwnMethod& operator=(OwnMethod&&) = delete;
    ~OwnMethod() = default;

    [[nodiscard]] const MethodDefinition& definition() const { return definition_; }
    template <std::floating_point T>
    [[nodiscard]] const detail::RunTimeWeights<T>& weights() const {
        return std::get<detail::RunTimeWeights<T>>(weights_);
    }

private:
    MethodDefinition definition_;
    std::tuple<detail::RunTimeWeights<float>, detail::RunTimeWeights<double>> weights_;
};

/// Null for a built-in method.
inline const OwnMethod* as_own(const MethodInfo& method) {
    return static_cast<const OwnMethod*>(method.detail_owner);
}

/// Null unless the method is written as update lines.
const Update* update_of(const MethodInfo& method);
/// The order that a file claims for it, if one does; else its order.
int claimed_order(const MethodInfo& method);

using OwnMethods = std::vector<std::shared_ptr<const OwnMethod>>;
/// Those of `own`, then the catalogue.
std::vector<const MethodInfo*> all_methods(const OwnMethods& own);
/// As `stepwell::find_method`, among `own` too.
const MethodInfo* find_method(std::string_view name, const OwnMethods& own);
/// "; did you mean 'rk4'?", or "".
std::string method_hint(std::string_view name, const OwnMethods& own);

} // namespace stepwell::model
