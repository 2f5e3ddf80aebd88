// The keys of a [state.NAME] that is an orientation.
#include "model/load/loader.hpp"

#include <fmt/format.h>

namespace stepwell::model {

void read_orientation(Loader& loader, const Fields& fields, State& state) {
    const Inferred rate = loader.lowering.names.at(state.name).velocity->dimension;
    if (const Item* velocity = fields.find("velocity")) {
        const Use use{
            .what = "starting velocity of " + state.name, .allowed = reads::parameters, .draws = true};
        state.velocity = loader.typed(loader.parse(*velocity), use, 3, rate);
        loader.expect_finite(*state.velocity, use.what);
    }
    const Use use{"inertia of " + state.name, reads::parameters};
    auto [inertia, value] = loader.check(fields["inertia"], use);
    Lowering::expect_shape(value, {3}, inertia.syntax, use.what);
    const std::vector<double> moments = evaluate(loader.model.graph, Batch{inertia.nodes, state.domain.axes},
                                                 {.parameters = parameter_values(loader.model)});
    if (!std::ranges::all_of(moments, [](double moment) { return moment > 0 && std::isfinite(moment); }))
        throw Mistake(inertia.syntax.begin, use.what + " must be three positive numbers");
    state.inertia = std::move(inertia);
    if (const Item* torque = fields.find("torque"))
        state.equation = loader.typed(loader.parse(*torque), {"torque on " + state.name}, 3,
                                      value.dimension * rate * rate);
}

} // namespace stepwell::model
