#include "model/load/values.hpp"

#include "model/expression/lowering.hpp"
#include "model/expression/parser.hpp"
#include "model/load/tolerances.hpp"
#include "model/suggestions.hpp"
#include "model/text.hpp"
#include "model/units/temperatures.hpp"
#include "model/wording.hpp"

#include <stepwell/control/defaults.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace stepwell::model {
namespace {

/// One option's value, lowered on a graph of its own in which everything folds to a constant.
class OptionValue {
public:
    OptionValue(std::string_view text, std::string_view what, Measure measure = Measure::value)
        : text_(text), what_(what) {
        guarded([&] { syntax_ = parse_formula(text); });
        if (measure == Measure::difference)
            read_as_difference(syntax_);
    }

    /// In seconds. It may read the model's parameters.
    double time(const Model& model, std::span<const Override> overrides, bool interval) {
        lowering_.set_has_units(model.has_units);
        declare_parameters(model, overrides);
        guarded([&] { value_ = lowering_.lower_time(syntax_, {"it", reads::parameters}, interval); });
        return finite(0);
    }

    /// The parameter scalars that it names.
    [[nodiscard]] std::vector<std::size_t> scalars_read(const Model& model) const {
        std::vector<std::size_t> scalars;
        for_each_node(syntax_, [&](const Syntax& node) {
            const auto named = node.kind == Syntax::Kind::name
                                   ? std::ranges::find(model.parameters, node.text, &Parameter::name)
                                   : model.parameters.end();
            for (std::size_t i = 0; named != model.parameters.end() && i < named->width; ++i)
                scalars.push_back(named->first + i);
        });
        return scalars;
    }

    /// A formula of parameters has a dimension of its own, so it is never a bare number.
    std::vector<double> for_parameter(const Parameter& parameter, std::size_t width, const Model& model,
                                      std::span<const Override> overrides) {
        reads_parameters_ = !scalars_read(model).empty();
        if (!reads_parameters_)
            return for_parameter(parameter, width);
        // In N=2*N the second is the file's, whatever the model was loaded with.
        std::vector<Override> values;
        for (std::size_t i = 0; i < model.parameter_scalars.size(); ++i)
            if (const NodeId given = model.parameter_scalars[i].definition; model.graph.is_constant(given))
                values.push_back({i, model.graph[given].value});
        values.insert(values.end(), overrides.begin(), overrides.end());
        declare_parameters(model, values);
        return numbers(width, parameter.unit.dimension);
    }

    /// Only a time and `set` may read parameters.
    OptionValue& without_parameters(const Model& model) {
        for_each_node(syntax_, [&](const Syntax& node) {
            if (node.kind == Syntax::Kind::name && !is_pi(node.text) &&
                std::ranges::count(model.parameters, node.text, &Parameter::name) > 0) {
                fail(fmt::format("a value here can't read parameters: write a number in place of {}, or put "
                                 "the formula in the scenario",
                                 node.text));
            }
        });
        return *this;
    }

    /// A bare number is SI.
    std::vector<double> numbers(std::size_t width, const Dimension& dimension) {
        guarded([&] {
            value_ = lowering_.lower(syntax_, {"it", reads::parameters});
            Lowering::expect_shape(value_, {width}, syntax_, "it");
            if (has_unit(syntax_) || reads_parameters_)
                lowering_.expect_dimension(value_, {dimension}, syntax_, "it");
        });
        std::vector<double> result(width);
        for (std::size_t i = 0; i < width; ++i)
            result[i] = finite(i);
        return result;
    }

    std::vector<double> for_parameter(const Parameter& parameter, std::size_t width) {
        std::vector<double> result = numbers(width, parameter.unit.dimension);
        const auto nonzero = std::ranges::find_if(result, [](double number) { return number != 0; });
        bool names_pi = false;
        for_each_node(syntax_, [&](const Syntax& node) {
            names_pi = names_pi || node.symbol.kind == Symbol::Kind::pi;
        });
        const auto trades = [&](std::string_view given, std::string_view own) {
            return std::string_view(text_).find(given) != std::string_view::npos &&
                   parameter.unit.text.ends_with(own);
        };
        if (trades("Hz", "rpm") || trades("rpm", "Hz")) {
            fail(fmt::format("{} is in {}, so write it in that: 1 Hz is 1/s, but 60 rpm is 2 pi/s",
                             parameter.name, parameter.unit.text));
        }
        const bool angle = parameter.unit.dimension.none();
        const bool scaled = parameter.unit.factor != 1 && nonzero != result.end() && !(angle && names_pi);
        if (!has_unit(syntax_) && (scaled || parameter.unit.offset != 0)) {
            const bool ratio = parameter.unit.text == "%" || parameter.unit.text == "ppm";
            const std::string si = ratio ? "1" : angle ? "rad" : si_unit(parameter.unit.dimension).text;
            const auto with = [&](const std::string& unit) {
                return fmt::format(fmt::runtime(width > 1 || unit.starts_with('1') ? "{}[{}]" : "{}{}"),
                                   scaled ? *nonzero : result[0], unit);
            };
            throw InputError(fmt::format("{}: {} is in {}: write {} or {}", printable(what_), parameter.name,
                                         parameter.unit.text, with(parameter.unit.text), with(si)));
        }
        return result;
    }

    [[noreturn]] void fail(std::string_view cause) const {
        throw InputError(printable(fmt::format("{} {}: {}", what_, in_quotes(text_), cause)));
    }

private:
    void declare_parameters(const Model& model, std::span<const Override> overrides) {
        const std::vector<double> values = parameter_values(model, overrides);
        for (const Parameter& parameter : model.parameters) {
            Value value{.shape = {parameter.width}, .dimension = {parameter.unit.dimension}};
            for (std::size_t i = 0; i < parameter.width; ++i)
                value.nodes[i] = graph_.constant(values[parameter.first + i]);
            lowering_.names[parameter.name] = {
                .symbol = {Symbol::Kind::parameter}, .reads = reads::parameters, .value = value};
        }
    }

    template <class Action>
    void guarded(const Action& action) const {
        try {
            action();
        } catch (const Mistake& mistake) {
            fail(mistake.what());
        }
    }

    [[nodiscard]] double finite(std::size_t component) const {
        const double number = graph_[value_.nodes[component]].value;
        if (!std::isfinite(number))
            fail("expected a finite number");
        return number;
    }

    std::string_view text_;
    std::string_view what_;
    Syntax syntax_;
    Graph graph_;
    Lowering lowering_{graph_, true};
    Value value_;
    bool reads_parameters_ = false;
};

/// "NAME=VALUE".
std::pair<std::string, std::string_view> split_at_equals(std::string_view text, std::string_view what) {
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos)
        throw InputError(fmt::format("{} {}: expected NAME=VALUE", what, in_quotes(text)));
    return {typed_name(text.substr(0, equals)), text.substr(equals + 1)};
}

/// One assignment of `set`.
struct Setting {
    std::string what;
    std::string_view text;
    std::size_t first = 0; ///< of the parameter scalars that it sets
    std::size_t width = 1;
    std::vector<bool> reads{}; ///< each parameter scalar, also through the file's definitions

    [[nodiscard]] bool reads_any(std::size_t from, std::size_t count) const {
        return std::ranges::any_of(std::views::iota(from, from + count),
                                   [&](std::size_t i) { return reads[i]; });
    }
};

Setting read_setting(const Model& model, std::string_view assignment, std::span<const Override> varied) {
    const auto [name, text] = split_at_equals(assignment, model::setting("set"));
    Setting setting{model::setting("set", name), text};
    const auto whole = std::ranges::find(model.parameters, name, &Parameter::name);
    setting.first =
        whole != model.parameters.end() ? whole->first : find_parameter(model, name, model::setting("set"));
    setting.width = whole != model.parameters.end() ? whole->width : 1;

    const OptionValue value(text, setting.what);
    setting.reads.resize(model.parameter_scalars.size());
    for (const std::size_t scalar : value.scalars_read(model))
        setting.reads[scalar] = true;
    for (std::size_t i = setting.reads.size(); i-- > 0;) { // a definition reads only earlier scalars
        const std::span definition(&model.parameter_scalars[i].definition, 1);
        for (const NodeId id : setting.reads[i] ? reachable(model.graph, definition) : std::vector<NodeId>())
            if (model.graph[id].op == Op::parameter)
                setting.reads[model.graph[id].index] = true;
    }
    for (const auto [scalar, first_value] : varied) {
        if (setting.reads[scalar]) {
            value.fail(
                fmt::format("it depends on {}, which is varied: put the formula in the scenario, where "
                            "it follows",
                            model.parameter_scalars[scalar].name));
        }
    }
    return setting;
}

} // namespace

std::vector<std::string> split_list(std::string_view text, std::string_view what) {
    std::vector<std::string> items;
    int depth = 0;
    std::size_t begin = 0;
    for (std::size_t i = 0; i <= text.size(); ++i) {
        if (i < text.size() && (text[i] != ',' || depth > 0)) {
            depth += static_cast<int>(text[i] == '(' || text[i] == '[') -
                     static_cast<int>(text[i] == ')' || text[i] == ']');
            continue;
        }
        if (items.emplace_back(trim(text.substr(begin, i - begin))).empty())
            throw InputError(fmt::format("{} {}: an item of the list is empty", what, in_quotes(text)));
        begin = i + 1;
    }
    return items;
}

double parse_number(std::string_view text, std::string_view what) {
    return OptionValue(text, what).numbers(1, {}).front();
}

double parse_time(const Model& model, std::string_view text, std::string_view what,
                  std::span<const Override> overrides) {
    return OptionValue(text, what).time(model, overrides, false);
}

double parse_interval(const Model& model, std::string_view text, std::string_view what,
                      std::span<const Override> overrides) {
    OptionValue value(text, what);
    const double interval = value.time(model, overrides, true);
    if (interval <= 0) {
        value.fail(interval == 0 ? "it must be positive (and a decimal is written 0.1, not 0,1)"
                                 : "it must be positive; a negative duration runs backward");
    }
    return interval;
}

double parse_value(const Model& model, std::string_view text, const Unit& unit, std::string_view what) {
    if (&unit == &model.time_unit)
        return parse_time(model, text, what);
    // A file of plain numbers still shows an angle's velocity in deg/s.
    const bool shown_only = !model.has_units && !unit.text.empty();
    return OptionValue(text, what, Measure::difference)
        .without_parameters(model)
        .numbers(1, shown_only ? parse_unit(unit.text).dimension : unit.dimension)
        .front();
}

std::size_t find_parameter(const Model& model, std::string_view name, std::string_view what) {
    const std::string wanted = typed_name(name);
    std::vector<std::string_view> known;
    for (const ParameterScalar& scalar : model.parameter_scalars) {
        if (scalar.name == wanted)
            return known.size();
        known.push_back(scalar.name);
    }
    std::string hint = did_you_mean(wanted, known);
    if (std::ranges::find(model.parameters, wanted, &Parameter::name) != model.parameters.end())
        throw InputError(fmt::format("{0}: {1} is a vector: name a component, such as {1}.x", what, wanted));
    if (model.find_group(wanted) || model.find_column(wanted)) {
        hint = "; to change a state's start, write it with a parameter";
    } else if (hint.empty()) {
        known.resize(std::min<std::size_t>(known.size(), 20));
        hint = known.empty() ? "; the scenario has none" : "; the scenario has " + list_of(known, "and");
    }
    throw InputError(fmt::format("{}: unknown parameter {}{}", what, in_quotes(wanted), hint));
}

double parse_parameter_value(const Model& model, std::size_t scalar, std::string_view text,
                             std::string_view what, Measure measure) {
    return OptionValue(text, what, measure)
        .without_parameters(model)
        .for_parameter(model.parameters[model.parameter_scalars[scalar].owner], 1)
        .front();
}

std::vector<Override> parse_sets(const Model& model, std::span<const std::string> assignments,
                                 std::span<const Override> varied) {
    std::vector<Setting> settings;
    for (const std::string& assignment : assignments)
        settings.push_back(read_setting(model, assignment, varied));
    // Each is computed once those that it reads are, so their order doesn't matter.
    std::vector<Override> overrides;
    while (!settings.empty()) {
        const auto ready = std::ranges::find_if(settings, [&](const Setting& setting) {
            return std::ranges::none_of(settings, [&](const Setting& other) {
                return &other != &setting && setting.reads_any(other.first, other.width);
            });
        });
        const Setting& next = ready != settings.end() ? *ready : settings.front();
        OptionValue value(next.text, next.what);
        if (ready == settings.end())
            value.fail(worded("the values of <set> read each other in a circle"));
        const Parameter& owner = model.parameters[model.parameter_scalars[next.first].owner];
        std::size_t scalar = next.first;
        for (const double number : value.for_parameter(owner, next.width, model, overrides))
            overrides.push_back({scalar++, number});
        settings.erase(ready);
    }
    return overrides;
}

std::vector<Override> parse_set(const Model& model, std::string_view assignment) {
    return parse_sets(model, std::array{std::string(assignment)});
}

std::vector<double> parse_atol(const Model& model, std::string_view text) {
    Tolerances tolerances(model);
    const auto reader = [&](std::string_view value) {
        return [&model, value](const Unit& unit) {
            return parse_value(model, value, unit, model::setting("atol"));
        };
    };
    if (text.find('=') == std::string_view::npos) {
        tolerances.set_all(reader(text));
        return tolerances.values();
    }
    for (const std::string& item : split_list(text, model::setting("atol"))) {
        const auto [name, value] = split_at_equals(item, model::setting("atol"));
        tolerances.set(name, reader(value));
    }
    return tolerances.values();
}

double default_rtol(const Model& model, bool single_precision) {
    return model.run.rtol.value_or(single_precision ? detail::default_rtol<float>
                                                    : detail::default_rtol<double>);
}

std::string format_number(double value) {
    return fmt::format("{}", value);
}

} // namespace stepwell::model
