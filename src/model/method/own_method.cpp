#include "model/method/own_method.hpp"

#include "model/method/xpbd.hpp"
#include "model/suggestions.hpp"
#include "model/text.hpp"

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

const Update* update_of(const MethodInfo& method) {
    const OwnMethod* own = as_own(method);
    if (own == nullptr)
        return nullptr;
    const std::optional<Update>& update = own->definition().update;
    return update ? &*update : nullptr;
}

int claimed_order(const MethodInfo& method) {
    const OwnMethod* own = as_own(method);
    return own != nullptr ? own->definition().claimed_order.value_or(method.order) : method.order;
}

std::vector<const MethodInfo*> all_methods(const OwnMethods& own) {
    std::vector<const MethodInfo*> all;
    all.reserve(own.size() + catalogue.size());
    for (const auto& method : own)
        all.push_back(method.get());
    for (const MethodInfo& method : catalogue)
        all.push_back(&method);
    return all;
}

const MethodInfo* find_method(std::string_view name, const OwnMethods& own) {
    for (const auto& method : own)
        if (keyword_form(method->name) == keyword_form(name))
            return method.get();
    const MethodInfo* xpbd = find_xpbd(name);
    return xpbd != nullptr ? xpbd : stepwell::find_method(name);
}

std::string method_hint(std::string_view name, const OwnMethods& own) {
    std::vector<std::string_view> names;
    for (const MethodInfo* method : all_methods(own))
        names.push_back(method->name);
    return did_you_mean(name, names);
}

} // namespace stepwell::model
