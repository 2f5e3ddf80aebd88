#include "model/load/tolerances.hpp"

#include <fmt/format.h>

namespace stepwell::model {

Tolerances::Tolerances(const Model& model)
    : model_(model), values_(model.run.atol), named_(model.integrated.size()) {
    values_.resize(model.integrated.size(), not_given);
    for (const ScalarStrip& strip : model.integrated.strips())
        strips_.emplace(strip.name, &strip);
}

void Tolerances::set_all(const Reader& read) {
    for (const State& state : model_.states)
        if (state.kind != State::Kind::held)
            set(state.name, read);
}

void Tolerances::set(std::string_view name, const Reader& read) {
    const auto strip = strips_.find(name.substr(0, name.find_first_of("[.")));
    const std::optional<Strip::Part> part = strip == strips_.end() ? std::nullopt : strip->second->find(name);
    if (!part) {
        throw InputError(fmt::format("atol: {} is not an integrated state or velocity{}", in_quotes(name),
                                     model_.column_hint(name, false)));
    }
    const double value = read(si_unit(model_.columns[strip->second->column].unit.dimension));
    if (value < 0)
        throw InputError("atol can't be negative");
    for (std::size_t i = part->first; i < part->first + part->size; ++i) {
        values_[i] = value;
        named_[i] = true;
        if (i < model_.positions && !named_[i + model_.positions])
            values_[i + model_.positions] = value;
    }
}

} // namespace stepwell::model
