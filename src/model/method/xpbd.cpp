#include "model/method/xpbd.hpp"

#include "model/method/own_method.hpp"
#include "model/model.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace stepwell::model {
namespace {

/// By their iterations, from 1.
const std::vector<MethodInfo>& xpbd_methods() {
    static std::array<std::string, 1000> names;
    static const std::vector<MethodInfo> all = [] {
        std::vector<MethodInfo> made(names.size(), info_of(semi_implicit_euler));
        for (std::size_t i = 0; i < made.size(); ++i) {
            names[i] = "xpbd-" + std::to_string(i + 1);
            made[i].name = i == 0 ? "xpbd" : std::string_view(names[i]);
            made[i].aliases = i == 0 ? std::string_view(names[i]) : "";
            made[i].about = "Position-based constraints, as in games; xpbd-N makes N iterations";
            made[i].symplectic = false;
        }
        return made;
    }();
    return all;
}

} // namespace

const MethodInfo* find_xpbd(std::string_view name) {
    if (!detail::spells(name.substr(0, 4), "xpbd"))
        return nullptr;
    const auto found = std::ranges::find_if(xpbd_methods(), [&](const MethodInfo& method) {
        return detail::spells(name, method.name) || detail::spells(name, method.aliases);
    });
    return found == xpbd_methods().end() ? nullptr : &*found;
}

std::vector<const MethodInfo*> methods_for(const Model& model) {
    std::vector<const MethodInfo*> all = all_methods(model.methods);
    std::vector<std::string> names = model.run.methods;
    if (!model.constraints.empty())
        names.insert(names.begin(), {"xpbd", "xpbd-4", "xpbd-10"});
    for (const std::string& name : names)
        if (const MethodInfo* method = find_method(name, model.methods); std::ranges::count(all, method) == 0)
            all.push_back(method);
    return all;
}

int xpbd_iterations(const MethodInfo& method) {
    return method.detail_owner == nullptr && method.name.starts_with("xpbd")
               ? static_cast<int>(find_xpbd(method.name) - xpbd_methods().data()) + 1
               : 0;
}

} // namespace stepwell::model
