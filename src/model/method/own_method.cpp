#include "model/method/own_method.hpp"

namespace stepwell::model {

OwnMethod::OwnMethod(MethodDefinition definition, const MethodInfo& traits)
    : MethodInfo(traits), definition_(std::move(definition)), weights_(definition_.table, definition_.table) {
    name = definition_.name;
    about = definition_.description;
    order = definition_.table.order;
    dense_order = order;
    detail_table = &definition_.table;
    detail_velocity_table = detail_table;
    detail_owner = this;
}

} // namespace stepwell::model
