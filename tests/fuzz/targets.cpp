#include "targets.hpp"

#include "model/data/csv.hpp"
#include "model/expression/parser.hpp"
#include "model/file_text.hpp"
#include "model/load/load.hpp"
#include "model/load/loader.hpp"
#include "model/load/values.hpp"
#include "model/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string>

namespace stepwell::fuzz {
namespace {

using namespace stepwell::model;

void promise(bool kept, const char* what) {
    if (!kept)
        throw std::logic_error(what);
}

/// Runs the action. A refusal must be safe to show on a terminal.
template <class Action>
bool accepted(const Action& action) {
    try {
        action();
        return true;
    } catch (const InputError& error) {
        std::string message = error.what();
        std::erase(message, '\n');
        promise(!message.empty() && message == printable(message), "a refusal is printable");
        return false;
    }
}

/// Stands in for the file system, so that a made-up path opens nothing.
std::string sample_table(const std::filesystem::path& path) {
    if (path.extension() != ".csv")
        throw InputError("no such file");
    return "t,F\n0,0\n1,6\n2,0\n";
}

void exercise_loops(const Model& model, std::span<const double> parameters) {
    const std::size_t last = model.columns.size() - 1;
    promise(model.find_column(model.columns[last].name()) == last, "a column is found by its name");
    const auto is_long = [&](const Node& node) {
        return reduces(node.op) && count_of(model.graph, model.graph.loop(node.index).axes) > 100'000;
    };
    if (last > 100'000 || std::ranges::any_of(model.graph.nodes(), is_long))
        return;
    Walk starts(model.graph, model.integrated.batches(&ScalarStrip::starts));
    const std::span<const double> state = starts(model.graph, {.parameters = parameters});
    promise(
        Walk(model.graph, model.rates())(model.graph, {.state = state, .parameters = parameters}).size() ==
            state.size(),
        "each scalar has a start and a rate");
}

void exercise(const Model& model) {
    const std::vector<double> parameters = parameter_values(model);
    promise(std::ranges::all_of(parameters, [](double p) { return std::isfinite(p); }),
            "parameters are finite");
    promise(run_defaults(model).steps == model.run.steps, "[run] is the same however it is computed");
    if (model.graph.has_loops())
        return exercise_loops(model, parameters);
    Graph graph = model.graph;
    std::vector<NodeId> inputs;
    for (const Scalar& scalar : model.integrated) {
        inputs.push_back(graph.input(Op::state, inputs.size()));
        promise(model.columns[scalar.column].node == inputs.back(), "a scalar knows its column");
    }
    const std::vector<double> state =
        evaluate(graph, nodes_of(model.integrated.batches(&ScalarStrip::starts)), {.parameters = parameters});
    promise(std::ranges::all_of(state, [](double y) { return std::isfinite(y); }), "starts are finite");
    std::vector<NodeId> rates = nodes_of(model.rates());
    for (const Partial& partial : differentiate(graph, rates, inputs))
        rates.push_back(partial.node);
    evaluate(graph, rates, {.state = state, .parameters = parameters});
}

bool load(std::string_view input) {
    return accepted([&] { exercise(*build_model(input, "fuzz.toml", {}, sample_table)); });
}

void give_names(Lowering& lowering, Graph& graph) {
    const Inferred length{parse_unit("m").dimension};
    const auto input = [&](std::size_t index) { return graph.input(Op::state, index); };
    const Symbol state{Symbol::Kind::state};
    lowering.names["x"] = {.symbol = state,
                           .value = {{input(0)}, {}, lowering.inference.fresh()},
                           .velocity = Value{{input(1)}}};
    lowering.names["r"] = {.symbol = state, .value = {{input(2), input(3)}, {2}, length}};
    lowering.names["w"] = {.symbol = state, .value = {{input(4), input(5), input(6)}, {3}}};
    lowering.names["f"] = {
        .symbol = {Symbol::Kind::function}, .arguments = {"a"}, .body = parse_formula("x * t")};
    lowering.names["push"] = {.symbol = {Symbol::Kind::table, graph.add_table({"push", {0, 1}, {2, 3}})}};
    lowering.names["floor"] = {.symbol = {Symbol::Kind::contact}};
}

bool expression(std::string_view input) {
    try {
        Syntax syntax =
            input.starts_with('=') ? parse_assignment(input.substr(1)).value : parse_formula(input);
        for_each_node(syntax, [&](const Syntax& node) {
            promise(node.begin <= node.end && node.end <= input.size(), "places are in the text");
        });
        Graph graph;
        Lowering lowering(graph, true);
        give_names(lowering, graph);
        const Value value = lowering.lower(syntax, {"it"});
        const std::array inputs{graph.input(Op::state, 0), graph.input(Op::time)};
        differentiate(graph, value.components(), inputs);
        evaluate(graph, value.components(), {.state = std::array{0.0, 1.0, -2.0, 3.0, 0.5, 1e300, -1.0}});
        return true;
    } catch (const Mistake& mistake) {
        promise(mistake.offset() <= input.size(), "a mistake is in the text");
        return false;
    }
}

bool unit(std::string_view input) {
    Unit parsed;
    if (!accepted([&] { parsed = parse_unit(input); }))
        return false;
    promise(std::isnormal(parsed.factor) && parsed.factor > 0, "a unit has a size");
    promise(parsed.text.empty() || parse_unit(parsed.text).factor == parsed.factor,
            "a unit's text reads back");
    const Unit si = si_unit(parsed.dimension);
    promise(si.text.empty() || parse_unit(si.text).dimension == parsed.dimension,
            "an SI unit's text reads back");
    return true;
}

bool table(std::string_view input) {
    const Source file("fuzz.csv", decode(input));
    return accepted([&] {
        const CsvColumn column =
            read_csv_column(file, {"F", input.size() % 2 * 2, parse_unit("kN"), "\0.,"[input.size() % 3]});
        promise(column.values.size() == column.offsets.size(), "each value has a place");
        promise(std::ranges::all_of(column.values, [](double v) { return !std::isinf(v); }),
                "values are finite or missing");
    });
}

bool option(std::string_view input) {
    static const auto model = load_example("projectile");
    const auto finite = [](double value) { promise(std::isfinite(value), "an option's value is finite"); };
    const std::array results{
        accepted([&] { split_list(input, "--step"); }),
        accepted([&] { finite(parse_number(input, "--rtol")); }),
        accepted([&] { finite(parse_time(*model, input, "--duration")); }),
        accepted([&] { promise(parse_interval(*model, input, "--step") > 0, "an interval is positive"); }),
        accepted([&] { finite(parse_value(*model, input, model->columns[0].unit, "--within")); }),
        accepted([&] { run_defaults(*model, parse_set(*model, input)); }),
        accepted([&] { std::ranges::for_each(parse_atol(*model, input), finite); }),
    };
    return std::ranges::count(results, true) > 1;
}

} // namespace

std::span<const Target> targets() {
    static constexpr auto all = std::to_array<Target>(
        {{"expression", expression}, {"unit", unit}, {"table", table}, {"option", option}, {"load", load}});
    return all;
}

} // namespace stepwell::fuzz
