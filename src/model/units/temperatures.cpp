#include "model/units/temperatures.hpp"

#include "model/expression/parser.hpp"
#include "model/model.hpp"

#include <algorithm>
#include <unordered_map>

namespace stepwell::model {
namespace {

constexpr const char* absolute_not_change =
    "degC and degF are absolute temperatures (5 degC is 278.15 K), so they can't be scaled or added: write a "
    "difference in K";

/// What is known of each name from the degC and degF that it is made of.
class Sums {
public:
    enum class Sum : std::uint8_t { unknown, absolute, difference };

    Sum of(const Syntax& syntax) const {
        if (syntax.kind != Syntax::Kind::sum) {
            const bool named = syntax.kind == Syntax::Kind::name || syntax.kind == Syntax::Kind::element;
            const auto name = named ? names.find(syntax.text) : names.end();
            const Sum own = is_absolute_temperature(syntax) ? Sum::absolute : Sum::unknown;
            return name != names.end() ? name->second : own;
        }
        int net = 0;
        bool subtracts = false;
        for (const Syntax& term : syntax.children) {
            if (of(term) == Sum::absolute) {
                net += term.inverse ? -1 : 1;
                subtracts = subtracts || term.inverse;
            }
        }
        if (net > 1)
            throw Mistake(syntax.begin, absolute_not_change);
        if (net == 1)
            return Sum::absolute;
        return subtracts ? Sum::difference : Sum::unknown;
    }

    void add(const std::string& name, const Syntax& value, const Unit& shown) {
        const Sum sum = of(value);
        if (sum == Sum::difference && shown.offset != 0) {
            throw Mistake(value.begin, name + " is a difference of temperatures, but " + shown.text +
                                           R"( is absolute: write unit = "K")");
        }
        if (value.shape.width > 1 && shown.offset != 0) {
            throw Mistake(value.begin, name + " is a vector, whose length has no meaning in " + shown.text +
                                           R"(: write unit = "K")");
        }
        names[name] = shown.offset != 0 ? Sum::absolute : sum;
    }

    std::unordered_map<std::string, Sum> names;
};

} // namespace

bool is_absolute_temperature(const Syntax& syntax) {
    return syntax.kind == Syntax::Kind::number && (syntax.text == "degC" || syntax.text == "degF");
}

void fold_temperatures(Syntax& formula) {
    for (Syntax& child : formula.children) {
        fold_temperatures(child);
        const bool added =
            formula.kind == Syntax::Kind::sum && !child.inverse && &child != formula.children.data();
        if (is_absolute_temperature(child) &&
            (added || formula.kind == Syntax::Kind::product || formula.kind == Syntax::Kind::power)) {
            throw Mistake(child.begin, absolute_not_change);
        }
    }
    if (formula.kind == Syntax::Kind::negate && is_absolute_temperature(formula.children[0])) {
        formula.kind = Syntax::Kind::number;
        formula.text = formula.children[0].text;
        formula.written = -formula.children[0].written;
        formula.value = parse_unit(formula.text).in_si(formula.written);
        formula.children.clear();
    }
}

void read_as_difference(Syntax& formula) {
    for_each_node(formula, [](Syntax& node) {
        if (is_absolute_temperature(node)) {
            node.value = node.written * parse_unit(node.text).factor;
            node.text = "K";
        }
    });
}

void check_temperature_sums(const Model& model) {
    Sums sums;
    for (const ParameterScalar& scalar : model.parameter_scalars) {
        const Parameter& parameter = model.parameters[scalar.owner];
        sums.add(parameter.name, parameter.value.syntax, parameter.unit);
    }
    for (const State& state : model.states)
        sums.add(state.name, state.start.syntax, state.unit);
    for (const Definition& definition : model.definitions)
        sums.add(definition.name, definition.value.syntax, definition.unit);
    for (std::size_t i = 0; i < model.events.size() + model.contacts.size(); ++i) {
        for (const Assignment& assignment : model.reaction(i).set) {
            const Syntax& value = assignment.value.syntax;
            const bool changes =
                value.kind == Syntax::Kind::sum && value.children[0].text == assignment.target.text;
            const Sums::Sum sum = sums.of(value);
            const bool absolute_target = sums.of(assignment.target) == Sums::Sum::absolute;
            if (sum == Sums::Sum::difference ? changes || absolute_target
                                             : sum == Sums::Sum::absolute && changes && !absolute_target) {
                throw Mistake(value.begin, absolute_not_change);
            }
        }
    }
}

} // namespace stepwell::model
