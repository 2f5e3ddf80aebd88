// A model's constraints and their derivatives, as programs.
#pragma once

#include "engine/interpreter/bytecode.hpp"
#include "model/model.hpp"

#include <stepwell/constraint/manifold.hpp>

#include <functional>
#include <mutex>

namespace stepwell::engine {

class ConstraintPrograms {
public:
    using CompileLoops =
        std::function<std::shared_ptr<const Program>(model::Graph&, std::span<const model::Batch>)>;

    /// The model must outlive it.
    ConstraintPrograms(const model::Model& model, const CompileLoops& compile_loops);

    /// With these parameters' masses and inertias.
    [[nodiscard]] detail::constraint::Mechanism mechanism(std::span<const double> parameters) const;
    /// For each row, its residual and then its entries. Only XPBD needs them.
    [[nodiscard]] const std::vector<std::shared_ptr<const Program>>& by_row() const;

    bool too_dense = false;
    bool has_joints = false;           ///< some row reads an orientation
    std::vector<model::Bodies> bodies; ///< the states that rows read, if they read one that is in a contact
    std::shared_ptr<const Program> gradients;  ///< the residuals, the rates, the entries, then the sizes
    std::shared_ptr<const Program> zero_sizes; ///< of the terms in each algebraic state's residual
    std::shared_ptr<const Program> curvature;  ///< d^2 g / dt^2, if no velocity changed

private:
    const model::Model& model_;
    model::Graph graph_;
    detail::constraint::Mechanism shape_;
    std::vector<model::NodeId> entries_;
    mutable std::once_flag once_;
    mutable std::vector<std::shared_ptr<const Program>> by_row_;
};

} // namespace stepwell::engine
