#include "model/load/tolerances.hpp"
#include "model/suggestions.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::model {

Tolerances::Tolerances(const Model& model)
    : model_(model), values_(model.run.atol), named_(model.integrated.size()) {
    values_.resize(model.integrated.size(), not_given);
    for (std::size_t i = 0; i < model.integrated.size(); ++i) {
        const Column& column = model.columns[model.integrated[i].column];
        scalars_[column.name].push_back(i);
        if (const Group& group = model.groups[column.group]; group.width > 1)
            scalars_[group.name].push_back(i);
    }
}

void Tolerances::set_all(const Reader& read) {
    for (const State& state : model_.states)
        if (state.kind != State::Kind::held)
            set(state.name, read);
}

void Tolerances::set(std::string_view name, const Reader& read) {
    const auto found = scalars_.find(name);
    if (found == scalars_.end()) {
        std::vector<std::string_view> known;
        known.reserve(scalars_.size());
        for (const auto& entry : scalars_)
            known.push_back(entry.first);
        std::ranges::sort(known);
        throw InputError(fmt::format("atol: {} is not an integrated state or velocity{}", in_quotes(name),
                                     did_you_mean(name, known)));
    }
    const Column& column = model_.columns[model_.integrated[found->second.front()].column];
    const double value = read(si_unit(column.unit.dimension));
    if (value < 0)
        throw InputError("atol can't be negative");
    for (const std::size_t i : found->second) {
        values_[i] = value;
        named_[i] = true;
        if (i < model_.positions && !named_[i + model_.positions])
            values_[i + model_.positions] = value;
    }
}

} // namespace stepwell::model
