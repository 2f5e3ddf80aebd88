#include "export/graph_code.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

namespace stepwell::exporter {
namespace {

using model::Op;
using model::Symbol;
using model::Syntax;

using model::NodeId;

constexpr std::size_t most_watched = 10'000;
constexpr std::string_view entry_in_cpp =
    "int entry(double place, int size) { return place >= size ? size - 1 : place > 0 ? int(place) : 0; }";
/// For a term that a filter leaves out.
constexpr std::string_view gap_in_cpp =
    "double gap(double value) { return std::isfinite(value) ? value : 1; }";

/// Adds `factor * name` to a sum of whole numbers.
void add_term(std::string& sum, double factor, const std::string& name) {
    const double size = std::abs(factor);
    sum += factor < 0 ? (sum.empty() ? "-" : " - ") : sum.empty() ? "" : " + ";
    sum += name.empty() ? fmt::format("{:.0f}", size)
           : size == 1  ? name
                        : fmt::format("{:.0f} * {}", size, name);
}

/// Writes each node once, outside the loops if it reads no index.
class NodeWriter {
public:
    NodeWriter(Printer& printer, const model::Graph& graph, std::size_t indent, Scope scope = {},
               std::string state = {})
        : printer_(printer), graph_(graph), indent_(indent), scope_(scope), state_(std::move(state)) {}

    /// Writes what the roots need outside their loop.
    void prepare(std::span<const NodeId> roots) {
        for (const NodeId id : needed(roots, true)) {
            if (graph_.traits(id).depths != 0 || texts_.contains(id))
                continue;
            model::reduces(graph_[id].op) ? write_array(id) : write(id);
        }
    }

    /// A loop over the axes, whose last statement is `statement(texts of the roots)`.
    void loop(const model::Axes& axes, std::span<const NodeId> roots, const auto& statement) {
        for (const NodeId axis : axes) {
            line(fmt::format("for (int {0} = 0; {0} < {1}; ++{0}) {{", index(graph_[axis].index),
                             graph_[axis].value));
            ++indent_;
        }
        write_inner(roots);
        line(statement());
        for (std::size_t i = 0; i < axes.size(); ++i) {
            --indent_;
            line("}");
        }
    }

    /// Writes the roots at the element of an event or a contact that they may read.
    void at_element(std::span<const NodeId> roots) {
        prepare(roots);
        at_element_ = true;
        write_inner(roots);
    }

    void line(const std::string& text) { lines += std::string(4 * indent_, ' ') + text + "\n"; }
    std::string local(std::string_view stem) {
        return printer_.names().derived(std::string(stem), std::to_string(++locals_));
    }
    const std::string& operator[](NodeId id) { return texts_.at(id); }

    std::string lines;
    Reads reads;

private:
    void write_inner(std::span<const NodeId> roots) {
        for (const NodeId id : needed(roots, false))
            if (graph_.traits(id).depths != 0)
                write(id);
    }

    std::string index(std::size_t depth) {
        reads.element = reads.element || at_element_;
        return at_element_ ? printer_.element_index(depth)
                           : printer_.names().derived("i", std::to_string(depth + 1));
    }
    [[nodiscard]] bool is_counter(NodeId id) const {
        return graph_.traits(id).affine && graph_.traits(id).whole;
    }

    /// In order. A place that is a sum of indices is written where it is used.
    std::vector<NodeId> needed(std::span<const NodeId> roots, bool in_arrays) const {
        std::set<NodeId> found(roots.begin(), roots.end());
        for (auto id = found.rbegin(); id != found.rend(); ++id) {
            const model::Node& node = graph_[*id];
            if (is_counter(*id) || (model::reduces(node.op) && !in_arrays))
                continue;
            for (std::size_t i = 0; i < model::arity(node.op); ++i) {
                const NodeId argument = node.args.at(i);
                const bool is_place = i == 1 && (node.op == Op::element || model::reduces(node.op));
                const bool is_stored =
                    i == 0 && node.op == Op::element && !model::reduces(graph_[argument].op);
                if (!is_stored && !(is_place && is_counter(argument)))
                    found.insert(argument);
            }
        }
        return {found.begin(), found.end()};
    }

    /// A counter over `width`, if that is one too.
    std::optional<std::string> counter(NodeId id, double width) {
        const model::Affine affine = model::affine_of(graph_, id);
        std::string text;
        bool divides = true;
        const auto add = [&](double factor, const std::string& name) {
            const double size = std::abs(factor / width);
            divides = divides && size == std::floor(size);
            if (size != 0)
                add_term(text, factor / width, name);
        };
        for (std::size_t depth = 0; depth < model::most_axes; ++depth)
            add(affine.slopes.at(depth), affine.slopes.at(depth) == 0 ? "" : index(depth));
        add(affine.constant, "");
        return divides ? std::optional(text.empty() ? "0" : text) : std::nullopt;
    }

    /// The element at a place among `size` scalars.
    std::string entry(NodeId place, std::size_t size, std::size_t width) {
        const model::Traits& traits = graph_.traits(place);
        if (is_counter(place) && traits.low >= 0 && traits.high < static_cast<double>(size))
            if (const auto text = counter(place, static_cast<double>(width)))
                return *text;
        printer_.helpers().functions.insert(entry_in_cpp);
        return fmt::format("math::entry({}, {}){}",
                           is_counter(place) ? counter(place, 1).value() : texts_.at(place), size,
                           width == 1 ? "" : fmt::format(" / {}", width));
    }

    std::string named(Syntax::Kind kind, Symbol symbol) {
        const Code code = printer_.code(Syntax{.kind = kind, .symbol = symbol}, scope_);
        reads |= code.reads;
        return code.text;
    }

    /// A scalar of the state; with `element`, the one that lies so much further on.
    std::string scalar(const model::Node& input, const model::Node* element) {
        const model::Model& model = printer_.model();
        const std::size_t column = (input.op == Op::held ? model.held : model.integrated)[input.index].column;
        const model::Group& group = model.groups[model.columns[column].group];
        std::string text =
            named(group.kind == model::Group::Kind::velocity ? Syntax::Kind::velocity : Syntax::Kind::name,
                  {Symbol::Kind::state, group.owner});
        if (!group.domain.axes.empty()) {
            text += fmt::format("[{}]", element != nullptr
                                            ? entry(element->args[1], element->index, group.components)
                                            : std::to_string((column - group.first) / group.components));
        }
        return model::component_name(text, group.components, (column - group.first) % group.components);
    }

    /// With a `place`, of the element there.
    std::string touching(const model::Node& input, const std::string& place) {
        if (input.index < printer_.model().contacts.size())
            return "Real(" + named(Syntax::Kind::name, {Symbol::Kind::contact, input.index}) + ")";
        reads.state = true;
        const auto [flags, element] = printer_.element_flags(input.index);
        return fmt::format("Real({}[{}])", flags, place.empty() ? std::to_string(element) : place);
    }

    std::string input(const model::Node& node) {
        const model::Model& model = printer_.model();
        switch (node.op) {
        case Op::constant:
            return std::signbit(node.value) ? "(" + printer_.number(node.value) + ")"
                                            : printer_.number(node.value);
        case Op::time: reads.time = true; return "t";
        case Op::touching: return touching(node, "");
        case Op::parameter: {
            const std::size_t owner = model.parameter_scalars[node.index].owner;
            return model::component_name(named(Syntax::Kind::name, {Symbol::Kind::parameter, owner}),
                                         model.parameters[owner].width,
                                         node.index - model.parameters[owner].first);
        }
        default: return state_.empty() ? scalar(node, nullptr) : state_;
        }
    }

    std::string element(const model::Node& node) {
        const model::Node& array = graph_[node.args[0]];
        if (array.op == Op::state || array.op == Op::held)
            return scalar(array, &node);
        const std::string place = entry(node.args[1], node.index, 1);
        if (array.op == Op::touching)
            return touching(array, place);
        if (array.op != Op::data)
            return fmt::format("{}[{}]", texts_.at(node.args[0]), place);
        auto& data = printer_.helpers().data;
        const auto number = std::ranges::find(data, graph_.data(array.index)) - data.begin();
        if (number == std::ssize(data))
            data.push_back(graph_.data(array.index));
        return fmt::format("Real(math::data_{}[{}])", number + 1, place);
    }

    void write(NodeId id) {
        const model::Node& node = graph_[id];
        const auto [a, b, unused] = node.args;
        if (graph_.traits(id).depths != 0 && is_counter(id)) {
            texts_[id] = "Real(" + counter(id, 1).value() + ")";
        } else if (model::arity(node.op) == 0) {
            texts_[id] = input(node);
        } else if (node.op == Op::element) {
            texts_[id] = element(node);
        } else if (node.op == Op::table_segment) { // the header's tables find their own
            texts_[id] = texts_.at(a);
        } else {
            const std::string_view pattern =
                node.op == Op::equal && a == b ? "Real(!std::isnan({0}))" : model::operation(node.op).cpp;
            const std::string table =
                model::reads_table(node.op) ? printer_.names().free(graph_.table(node.index).name) : "";
            const auto text = [&](std::size_t i) {
                return i < model::arity(node.op) ? texts_.at(node.args.at(i)) : "";
            };
            const std::string value = fmt::format(fmt::runtime(pattern), text(0), text(1), text(2), table);
            line(fmt::format("const Real {} = {};", texts_[id] = local("part"), value));
        }
    }

    void write_array(NodeId id) {
        const model::Node& node = graph_[id];
        const model::Loop& range = graph_.loop(node.index);
        const bool sums = node.op == Op::sum;
        const std::string name = texts_[id] = local(sums ? "sums" : "least");
        line(fmt::format("std::vector<Real> {}({}, {});", name, range.size, sums ? "Real(0)" : "INFINITY"));
        if (!sums)
            printer_.helpers().functions.insert(model::builtin_in_cpp("min", 1));
        loop(range.axes, std::span(node.args).first(is_counter(node.args[1]) ? 1 : 2), [&] {
            const std::string target = fmt::format("{}[{}]", name, entry(node.args[1], range.size, 1));
            return fmt::format(fmt::runtime(sums ? "{0} += {1};" : "{0} = math::least({0}, {1});"), target,
                               texts_.at(node.args[0]));
        });
    }

    Printer& printer_;
    const model::Graph& graph_;
    std::size_t indent_;
    Scope scope_;
    std::string state_;
    std::map<NodeId, std::string> texts_;
    std::size_t locals_ = 0;
    bool at_element_ = false;
};

} // namespace

GraphCode graph_code(Printer& printer, const model::Graph& graph, std::span<const NodeId> roots,
                     const std::string& state, std::size_t indent) {
    NodeWriter writer(printer, graph, indent, {}, state);
    writer.at_element(roots);
    std::vector<std::string> results(roots.size());
    std::ranges::transform(roots, results.begin(), [&](NodeId id) { return writer[id]; });
    return {writer.lines, results, writer.reads};
}

std::pair<std::string, Reads> loop_body(Printer& printer, const model::Batch& batch, const std::string& type,
                                        Scope scope) {
    const model::Graph& graph = printer.model().graph;
    NodeWriter writer(printer, graph, 1, scope);
    batch.axes.empty() ? writer.at_element(batch.nodes) : writer.prepare(batch.nodes);
    const auto value = [&] {
        std::vector<std::string> parts(batch.nodes.size());
        std::ranges::transform(batch.nodes, parts.begin(), [&](NodeId id) { return writer[id]; });
        return fmt::format(fmt::runtime(parts.size() == 1 ? "{}({})" : "{}{{{}}}"), type,
                           fmt::join(parts, ", "));
    };
    if (batch.axes.empty()) {
        writer.line("return " + value() + ";");
    } else {
        writer.line(fmt::format("std::vector<{}> values;", type));
        writer.line(fmt::format("values.reserve({});", model::count_of(graph, batch.axes)));
        writer.loop(batch.axes, batch.nodes, [&] { return "values.push_back(" + value() + ");"; });
        writer.line("return values;");
    }
    return {writer.lines, writer.reads};
}

std::string graph_reader(Printer& printer, const model::Graph& graph, std::span<const GraphValue> values) {
    NodeWriter writer(printer, graph, 3);
    std::vector<model::Axes> axes;
    std::size_t count = 0;
    for (const GraphValue& value : values) {
        writer.prepare({&value.node, 1});
        count += std::min(model::count_of(graph, axes.emplace_back(model::axes_of(graph, {&value.node, 1}))),
                          most_watched + 1);
    }
    const auto result = [&](const GraphValue& value) {
        return value.function.empty() ? writer[value.node]
                                      : fmt::format("{}({})", value.function, writer[value.node]);
    };
    if (std::ranges::all_of(axes, &model::Axes::empty)) {
        std::vector<std::string> results(values.size());
        std::ranges::transform(values, results.begin(), result);
        writer.line(count == 1 ? "return " + results.front() + ";"
                               : fmt::format("return std::array<double, {}>{{{}}};", count,
                                             fmt::join(results, ", ")));
    } else if (count <= most_watched) {
        printer.helpers().functions.insert(gap_in_cpp);
        writer.line(fmt::format("std::array<double, {}> values{{}};", count));
        writer.line("double* each = values.data();");
        for (std::size_t i = 0; i < values.size(); ++i)
            writer.loop(axes[i], {&values[i].node, 1},
                        [&] { return "*each++ = math::gap(" + result(values[i]) + ");"; });
        writer.line("return values;");
    } else {
        throw model::InputError(
            "a header can watch at most 10,000 switches or narrow features: export it with a fixed step");
    }
    return fmt::format("reading({} {{\n{}        }})", lambda_head(writer.reads, "const State&"),
                       writer.lines);
}

} // namespace stepwell::exporter
