// The key `for`.
#include "model/expression/parser.hpp"
#include "model/load/loader.hpp"

#include <fmt/format.h>

namespace stepwell::model {

Scope::Scope(Loader& loader, std::vector<Syntax> ranges)
    : lowering_(loader.lowering), outer_(std::exchange(lowering_.around, {})) {
    for (const Syntax& range : ranges)
        loader.prepare(range);
    domain = lowering_.enter(ranges);
}

std::vector<Syntax> Loader::parse_for(const Item* ranges) const {
    return ranges == nullptr ? std::vector<Syntax>() : parse_string(*ranges, parse_ranges);
}

void Loader::each_element(const Item* ranges, const std::function<void(const std::string&)>& read_one) {
    constexpr std::size_t most_elements = 100'000;
    const Scope scope(*this, ranges);
    const std::size_t count = scope.domain.count();
    if (count > most_elements)
        throw Mistake(ranges->offset,
                      fmt::format("this `for` has {} elements, and here the limit is 100,000", count));
    const Surroundings loop = lowering.around;
    for (std::size_t k = 0; k < count; ++k) {
        lowering.around = {};
        for (const auto& [name, value] : loop.indices)
            lowering.around.indices.push_back({name, at_element(model.graph, value, loop.axes, k)});
        const std::string subscript = scope.domain.subscript(k);
        try {
            read_one(subscript);
        } catch (const Mistake& mistake) {
            if (subscript.empty())
                throw;
            throw Mistake(mistake.offset(), fmt::format("{} (in element {})", mistake.what(), subscript));
        }
    }
}

void Loader::each_reaction(const Item* ranges, const std::function<void(const std::string&)>& read_one) {
    if (variant.form == Variant::Form::as_loops) {
        const Scope scope(*this, ranges);
        read_one("");
    } else {
        each_element(ranges, read_one);
    }
}

NodeId Loader::scalar_read_by(NodeId node) const {
    // Loading it whole has shown that no index is past an end.
    const bool is_guarded = variant.form == Variant::Form::as_loops && model.graph[node].op == Op::select;
    return is_guarded ? model.graph[node].args[1] : node;
}

void Loader::make_ready(Syntax& syntax) {
    for (const Surroundings::Index& index : lowering.around.indices)
        mark_index(syntax, index.name);
    prepare(syntax);
}

double Loader::fix(std::size_t parameter) {
    for (std::vector<std::size_t> open{parameter}; !open.empty();) {
        ParameterScalar& scalar = model.parameter_scalars[open.back()];
        open.pop_back();
        if (std::exchange(scalar.fixed, true))
            continue;
        for (const NodeId id : reachable(model.graph, {&scalar.definition, 1}))
            if (model.graph[id].op == Op::parameter)
                open.push_back(model.graph[id].index);
    }
    return model.parameter_scalars[parameter].value;
}

} // namespace stepwell::model
