// atol, from a file or from the command line.
#pragma once

#include "model/model.hpp"

#include <functional>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace stepwell::model {

/// One absolute tolerance for each integrated scalar. Throws InputError.
class Tolerances {
public:
    /// Zero, so automatic. Its sign tells it from a zero that was given, as resume files must.
    static constexpr double not_given = -0.0;

    /// Reads a value of this unit's dimension.
    using Reader = std::function<double(const Unit&)>;

    /// Starts from the model's own.
    explicit Tolerances(const Model& model);

    /// Of every state.
    void set_all(const Reader& read);
    /// Of a state, a velocity or a component. A position's holds for its velocity too, unless that is set.
    void set(std::string_view name, const Reader& read);

    [[nodiscard]] const std::vector<double>& values() const { return values_; }

private:
    const Model& model_;
    std::unordered_map<std::string_view, const ScalarStrip*> strips_; ///< by name
    std::vector<double> values_;
    std::vector<bool> named_;
};

} // namespace stepwell::model
