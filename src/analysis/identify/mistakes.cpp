#include "analysis/identify/mistakes.hpp"

#include "embedded/drag_mistakes.hpp"
#include "embedded/mistakes.hpp"
#include "model/load/methods.hpp"

#include <algorithm>

namespace stepwell::analysis {
namespace {

constexpr std::string_view origin = "a known mistake";

model::OwnMethods methods_in(std::span<const embedded::File> files) {
    model::OwnMethods all;
    for (const embedded::File& file : files)
        std::ranges::copy(model::load_methods(file.bytes, std::string(origin), {}), std::back_inserter(all));
    return all;
}

} // namespace

model::OwnMethods known_mistakes(const model::Model& model) {
    static const model::OwnMethods general = methods_in(embedded::mistakes());
    model::OwnMethods all = general;
    if (model.forces_read_velocity) {
        static const model::OwnMethods with_drag = methods_in(embedded::drag_mistakes());
        all.insert(all.end(), with_drag.begin(), with_drag.end());
    }
    return all;
}

bool is_known_mistake(const MethodInfo& method) {
    const model::OwnMethod* own = model::as_own(method);
    return own != nullptr && own->definition().file == origin;
}

} // namespace stepwell::analysis
