// The numbers of a model's contacts, for one set of parameters.
#pragma once

#include "model/model.hpp"

#include <map>

namespace stepwell::engine {

class ContactValues {
public:
    ContactValues(const model::Model& model, std::span<const double> parameters)
        : model_(model), parameters_(parameters) {}

    /// The time is 0.
    [[nodiscard]] std::vector<double> of(const model::Expression& expression) const {
        return model::evaluate(model_.graph, expression.nodes, {.parameters = parameters_});
    }
    [[nodiscard]] double restitution(const model::Contact& contact) const {
        return of(contact.restitution).front();
    }
    [[nodiscard]] double friction(const model::Contact& contact) const {
        return contact.friction ? of(*contact.friction).front() : 0;
    }

    struct Body {
        std::size_t state = 0;
        std::size_t element = 0;
        double radius = 0;
        double mass = 1;
    };

    std::vector<Body> of(std::span<const model::Bodies> list) {
        std::vector<Body> all;
        for (const auto& [state, first, count, unused] : list) {
            const auto& [radii, masses] = sizes_of(state);
            for (std::size_t element = first; element < first + count; ++element)
                all.push_back({state, element, radii[element], masses[element]});
        }
        return all;
    }
    /// Those of `with`, if it has that.
    std::vector<Body> others(const model::Contact& contact) {
        return of({&contact.other, contact.has_with() ? 1U : 0U});
    }

private:
    using Sizes = std::array<std::vector<double>, 2>;

    const Sizes& sizes_of(std::size_t index) {
        const model::State& state = model_.states[index];
        const auto values = [&](const std::optional<model::Expression>& expression, double absent) {
            return expression
                       ? model::evaluate(model_.graph, model::Batch{expression->nodes, state.domain.axes},
                                         {.parameters = parameters_})
                       : std::vector(state.domain.count(), absent);
        };
        const auto [entry, is_new] = sizes_.try_emplace(index);
        if (is_new)
            entry->second = {values(state.radius, 0), values(state.mass, 1)};
        return entry->second;
    }

    const model::Model& model_;
    std::span<const double> parameters_;
    std::map<std::size_t, Sizes> sizes_; ///< by state
};

} // namespace stepwell::engine
