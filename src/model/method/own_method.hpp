// A method made at run time. It is a MethodInfo, so it goes wherever one of the catalogue's does.
#pragma once

#include <stepwell/catalogue.hpp>
#include <stepwell/methods/run_time_weights.hpp>

#include <string>
#include <tuple>

namespace stepwell::model {

struct MethodDefinition {
    std::string name;
    std::string description;
    detail::Table table;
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

} // namespace stepwell::model
