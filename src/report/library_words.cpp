#include "report/library_words.hpp"

#include "model/method/own_method.hpp"
#include "report/format.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <sstream>

namespace stepwell::report {

std::vector<std::string> aliases_of(const MethodInfo& method) {
    std::istringstream words{std::string(method.aliases)};
    std::vector<std::string> aliases;
    for (std::string word; words >> word;)
        aliases.push_back(word);
    return aliases;
}

std::optional<std::string> cpp_line(const engine::Settings& choice, const model::Model& model) {
    if (model::as_own(*choice.method) != nullptr || model.is_constrained() ||
        choice.method->name.starts_with("xpbd"))
        return std::nullopt;
    std::string method(choice.method->name);
    std::ranges::replace(method, '-', '_');
    std::string_view variables = model.first_order_count() > 0 ? "rates, x, v, others" : "acceleration, x, v";
    if (model.positions == 0)
        variables = "rates, y";
    if (!choice.error_controlled()) {
        const std::string rate = number(1 / choice.step);
        const bool is_rate =
            exact_number(choice.step).size() > 12 && 1 / std::round(1 / choice.step) == choice.step;
        return fmt::format("stepwell::step(stepwell::{}, {}, {{t, {}}});", method, variables,
                           is_rate ? "1.0 / " + rate : exact_number(choice.step));
    }
    const double atol = std::ranges::min(choice.atol);
    return fmt::format("auto outcome = stepwell::integrate(stepwell::{}, {}, {{{}.to = {}, .rtol = {}{}}});",
                       method, variables,
                       choice.start == 0 ? "" : ".from = " + exact_number(choice.start) + ", ",
                       exact_number(choice.start + choice.duration), exact_number(choice.rtol),
                       atol > 0 ? ", .atol = " + exact_number(atol) : "");
}

} // namespace stepwell::report
