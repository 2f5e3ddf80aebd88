#include "report/text/phrases.hpp"

#include "model/load/load.hpp"
#include "report/library_words.hpp"

namespace stepwell::report {
namespace {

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

std::string evaluations_text(int evaluations) {
    return evaluations > 0 ? std::to_string(evaluations) : "varies";
}

} // namespace

TextTable examples_table() {
    TextTable table({{"example"}, {"title"}});
    for (const model::Example& example : model::examples())
        table.add_row({std::string(example.name), model::load_example(example.name)->title});
    return table;
}

TextTable methods_table() {
    TextTable table(
        {{"method"}, {"order", Align::right}, {"evaluations", Align::right}, {"properties"}, {"about"}});
    for (const MethodInfo& method : catalogue)
        table.add_row({std::string(method.name), std::to_string(method.order),
                       evaluations_text(method.evaluations), traits_of(method), std::string(method.about)});
    return table;
}

TextTable method_claims_table() {
    TextTable table({{"method"},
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

} // namespace stepwell::report
