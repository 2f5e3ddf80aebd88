#include "report/methods_table.hpp"

#include <stepwell/catalogue.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

namespace stepwell::report {
namespace {

std::vector<std::string> aliases_of(const MethodInfo& method) {
    std::istringstream words{std::string(method.aliases)};
    std::vector<std::string> aliases;
    for (std::string word; words >> word;)
        aliases.push_back(word);
    return aliases;
}

std::string traits_of(const MethodInfo& method) {
    std::vector<std::string_view> traits;
    if (method.error_controlled())
        traits.emplace_back("error-controlled");
    if (method.implicit)
        traits.emplace_back("implicit");
    if (method.symplectic)
        traits.emplace_back("symplectic");
    if (!method.accepts_velocity)
        traits.emplace_back("no drag");
    return fmt::to_string(fmt::join(traits, ", "));
}

std::optional<int> if_counted(int value) {
    return value > 0 ? std::optional(value) : std::nullopt;
}

std::string evaluations_text(int evaluations) {
    return evaluations > 0 ? std::to_string(evaluations) : "varies";
}

} // namespace

Table methods_table() {
    Table table(
        {{"method"}, {"order", Align::right}, {"evaluations", Align::right}, {"properties"}, {"about"}});
    for (const MethodInfo& method : catalogue)
        table.add_row({std::string(method.name), std::to_string(method.order),
                       evaluations_text(method.evaluations), traits_of(method), std::string(method.about)});
    return table;
}

Table method_claims_table() {
    Table table({{"method"},
                 {"estimate's order", Align::right},
                 {"order between steps", Align::right},
                 {"evaluations alone", Align::right},
                 {"with drag", Align::right},
                 {"reversible"},
                 {"rates alone"},
                 {"other names"}});
    for (const MethodInfo& method : catalogue)
        table.add_row(
            {std::string(method.name), method.error_controlled() ? std::to_string(method.embedded_order) : "",
             std::to_string(method.dense_order), evaluations_text(method.evaluations_alone),
             method.accepts_velocity ? evaluations_text(method.evaluations_with_velocity) : "refused",
             method.reversible ? "yes" : "no", method.second_order_only ? "no" : "yes",
             fmt::to_string(fmt::join(aliases_of(method), ", "))});
    return table;
}

Json methods_json() {
    Json methods = Json::Array();
    for (const MethodInfo& method : catalogue) {
        const std::vector<std::string> aliases = aliases_of(method);
        methods.push(Json::Object{{"name", method.name},
                                  {"aliases", Json::Array(aliases.begin(), aliases.end())},
                                  {"about", method.about},
                                  {"order", method.order},
                                  {"evaluations", if_counted(method.evaluations)},
                                  {"error_controlled", method.error_controlled()},
                                  {"implicit", method.implicit},
                                  {"symplectic", method.symplectic},
                                  {"reversible", method.reversible},
                                  {"accepts_velocity", method.accepts_velocity},
                                  {"second_order_only", method.second_order_only}});
    }
    return Json::Object{{"methods", methods}};
}

} // namespace stepwell::report
