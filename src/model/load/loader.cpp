// One value at a time: from a TOML item to a checked expression.
#include "model/load/loader.hpp"

#include "model/expression/parser.hpp"
#include "model/file_text.hpp"
#include "model/text.hpp"
#include "model/units/temperatures.hpp"

#include <fmt/format.h>

#include <cmath>

namespace stepwell::model {
namespace {

Syntax number_syntax(const Source& source, const Item& item) {
    if (!std::isfinite(item.number))
        throw Mistake(item.offset, fmt::format("{} must be a finite number", in_quotes(item.key)));
    const std::size_t end =
        std::min(source.text().find_first_of(" \t\n,]}#", item.offset), source.text().size());
    return {.value = item.number,
            .begin = static_cast<std::uint32_t>(item.offset),
            .end = static_cast<std::uint32_t>(end)};
}

Expression expression_of(const Loader& loader, Syntax syntax, const Value& value) {
    std::string text = loader.text_between(syntax.begin, syntax.end);
    if (syntax.kind == Syntax::Kind::vector && text.starts_with('[') &&
        !text.ends_with(']')) { // a TOML array
        text += ']';
        std::erase(text, '"');
    }
    const Place place = loader.model.source.place_of(syntax.begin);
    return {
        {value.components().begin(), value.components().end()}, std::move(syntax), std::move(text), place};
}

} // namespace

Loader::Loader(Model& loaded, const Fields& fields)
    : model(loaded), file(fields), lowering(loaded.graph, false) {
    lowering.fix = [this](std::size_t parameter) { return fix(parameter); };
}

const Source& Loader::file_at(const Item& item) {
    std::string name = text_of(item);
    if (name.find_first_of("\b\t\n\f\r") != std::string::npos)
        throw Mistake(item.offset, "a backslash in a string starts an escape: write / in paths");
    std::ranges::replace(name, '\\', '/'); // as Windows writes paths
    const std::filesystem::path path = (folder / name).lexically_normal();
    const auto [entry, added] = files_.try_emplace(path.string());
    if (added) {
        try {
            entry->second = Source(path.string(), decode(read(path)));
        } catch (const InputError& error) {
            throw Mistake(item.offset, error.what());
        }
        model.files.push_back(path);
    }
    return entry->second;
}

Unit written_unit(const Syntax& syntax, const Dimension& dimension) {
    if (is_absolute_temperature(syntax))
        return parse_unit(syntax.text);
    std::optional<Unit> written;
    for_each_node(syntax, [&](const Syntax& node) {
        if (node.kind == Syntax::Kind::number && !node.text.empty() && (!written || written->factor == 1)) {
            if (Unit unit = parse_unit(node.text); unit.dimension == dimension && unit.offset == 0)
                written = std::move(unit);
        }
    });
    // The degrees of sin(30[deg]) are not the unit of its result.
    bool calls = false;
    for_each_node(syntax, [&](const Syntax& node) { calls = calls || node.kind == Syntax::Kind::call; });
    return written && !(calls && dimension.none()) ? *written : si_unit(dimension);
}

std::string Loader::text_between(std::size_t begin, std::size_t end, std::size_t longest) const {
    const std::string& text = model.source.text();
    if (end - begin <= longest)
        return text.substr(begin, end - begin);
    end = begin + longest;
    while (end > begin && (text[end] & 0xC0) == 0x80)
        --end;
    return text.substr(begin, end - begin) + "...";
}

std::vector<Syntax>
Loader::parse_string(const Item& item,
                     const std::function<std::vector<Syntax>(std::string_view)>& parser) const {
    const std::string& text = text_of(item);
    const std::vector<std::uint32_t> offsets = source_offsets(model.source, item);
    try {
        std::vector<Syntax> trees = parser(text);
        for (Syntax& tree : trees) {
            for_each_node(tree, [&](Syntax& node) {
                node.begin = offsets[node.begin];
                node.end = offsets[node.end];
            });
        }
        return trees;
    } catch (const Mistake& mistake) {
        throw Mistake(offsets[mistake.offset()], mistake.what());
    }
}

Syntax Loader::parse(const Item& item) const {
    if (item.kind == Item::Kind::number)
        return number_syntax(model.source, item);
    if (item.kind == Item::Kind::text) {
        return std::move(parse_string(item, [](std::string_view text) {
                             std::vector<Syntax> trees;
                             trees.push_back(parse_formula(text));
                             return trees;
                         }).front());
    }
    if (item.kind != Item::Kind::array) {
        throw Mistake(item.offset,
                      fmt::format("{} must be a number, or a quantity or an expression in quotes{}",
                                  in_quotes(item.key),
                                  item.kind == Item::Kind::flag ? ": write 1 or 0 for true or false" : ""));
    }
    const auto begin = static_cast<std::uint32_t>(item.offset);
    Syntax vector{.kind = Syntax::Kind::vector, .begin = begin, .end = begin};
    for (const Item& entry : item.items)
        vector.end = vector.children.emplace_back(parse(entry)).end;
    return vector;
}

Checked Loader::check(Syntax syntax, const Use& use) {
    make_ready(syntax);
    Value value = lowering.lower(syntax, use);
    return {expression_of(*this, std::move(syntax), value), std::move(value)};
}

Expression Loader::typed(Syntax syntax, const Use& use, std::size_t width, const Inferred& dimension) {
    if (width > 1 && syntax.kind == Syntax::Kind::number && syntax.value == 0) {
        syntax = {.kind = Syntax::Kind::vector,
                  .children = std::vector(width, syntax),
                  .begin = syntax.begin,
                  .end = syntax.end};
    }
    auto [expression, value] = check(std::move(syntax), use);
    Lowering::expect_shape(value, {width}, expression.syntax, use.what);
    lowering.expect_dimension(value, dimension, expression.syntax, use.what);
    return std::move(expression);
}

Expression Loader::time(const Item& item, const Use& use, bool interval) {
    Syntax syntax = parse(item);
    make_ready(syntax);
    const Value value = lowering.lower_time(syntax, use, interval);
    return expression_of(*this, std::move(syntax), value);
}

double Loader::constant(const Item& item, const Unit& unit, const std::string& what, Measure measure) {
    Syntax syntax = parse(item);
    if (measure == Measure::difference)
        read_as_difference(syntax);
    const auto [expression, value] =
        check(std::move(syntax), {what, reads::nothing, unit.dimension == Dimension::time()});
    Lowering::expect_shape(value, {}, expression.syntax, what);
    expect_finite(expression, what);
    double number = value_of(expression.node());
    if (has_unit(expression.syntax) || !value.dimension.known.none() || value.in_degrees) {
        lowering.expect_dimension(value, {model.has_units ? unit.dimension : Dimension{}}, expression.syntax,
                                  what);
    } else if (measure == Measure::difference && unit.offset != 0) {
        number *= unit.factor;
    } else if (!unit.text.empty()) {
        convert_to_si({&number, 1}, unit.text);
    }
    return number;
}

Range Loader::range(const Item& low, const Item& high, const Unit& unit, const std::string& what,
                    Measure measure) {
    const Range range{constant(low, unit, what, measure), constant(high, unit, what, measure)};
    if (!(range.low < range.high) || !std::isfinite(range.high - range.low))
        throw Mistake(high.offset, what + " must go from a lower number to a higher one");
    return range;
}

Unit Loader::unit(const Item& item) const {
    try {
        Unit unit = trim(text_of(item)).empty() ? Unit{} : parse_unit(item.text);
        lowering.expect_allowed(unit, item.offset);
        return unit;
    } catch (const InputError& error) {
        throw Mistake(item.offset, error.what());
    }
}

double Loader::value_of(NodeId node) {
    if (model.graph.traits(node).loops)
        return evaluate(model.graph, {&node, 1}, {.parameters = parameter_values(model)}).front();
    while (values_.size() <= node) {
        const Node& next = model.graph[static_cast<NodeId>(values_.size())];
        const auto [a, b, c] = next.args;
        if (next.op == Op::parameter)
            values_.push_back(model.parameter_scalars[next.index].value);
        else if (next.op <= Op::mode)
            values_.push_back(next.op == Op::constant ? next.value : NAN);
        else
            values_.push_back(compute(model.graph, next, values_[a], values_[b], values_[c]));
    }
    return values_[node];
}

void Loader::expect_finite(const Expression& expression, std::string_view what) {
    for (const NodeId node : expression.nodes) {
        if (model.graph.traits(node).depths != 0) // a run names the element
            continue;
        if (const double value = value_of(node); !std::isfinite(value)) {
            throw Mistake(
                expression.syntax.begin,
                fmt::format("{} is {}, expected a finite number", what,
                            std::isnan(value)
                                ? "not a number (0/0, the root of a negative number, or outside a table)"
                                : "infinite"));
        }
    }
}

} // namespace stepwell::model
