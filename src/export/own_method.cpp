#include "export/own_method.hpp"

#include "export/graph_code.hpp"
#include "export/text.hpp"
#include "model/method/own_method.hpp"
#include "model/method/xpbd.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

namespace stepwell::exporter {
namespace {

using model::UpdateLine;

constexpr std::string_view update_struct =
    R"(/// The method {name}, as an Update of <stepwell/control/update_stepper.hpp>.
struct OwnMethod {{
    Parameters p;

    static constexpr stepwell::detail::Table traits{{.family = stepwell::detail::Family::update, .order = {order}, .symplectic = {symplectic}, .shadow = {shadow}}};
    static constexpr const stepwell::detail::Table& table() {{ return traits; }}
    static constexpr std::size_t slot_count() {{ return {slots}; }}
    static constexpr bool shortens() {{ return {shortens}; }}

    /// out = h * (w[0] * the first term + ...)
    template <class... Terms>
    static void sum(auto& out, Real h, std::array<Real, sizeof...(Terms)> w, const Terms&... terms) {{
        stepwell::detail::each([&](Real& to, auto... k) {{ to = h * weighted(w, k...); }}, out, terms...);
    }}
    /// out = base + that sum
    template <class... Terms>
    static void add(auto& out, const auto& base, Real h, std::array<Real, sizeof...(Terms)> w, const Terms&... terms) {{
        const auto one = [&](Real& to, Real from, auto... k) {{ to = from + h * weighted(w, k...); }};
        stepwell::detail::each(one, out, base, terms...);
    }}
    static Real weighted([[maybe_unused]] const auto& w, auto... k) {{
        [[maybe_unused]] std::size_t j = 0;
        Real total = 0;
        ((total += w[j++] * k), ...);
        return total;
    }}

    std::size_t start([[maybe_unused]] auto& system, [[maybe_unused]] const auto& now, [[maybe_unused]] const auto& before, [[maybe_unused]] auto& k) const {{
{start}        return {start_evaluations};
    }}

    std::size_t step(auto& system, const auto& now, const auto& from, auto& to, auto& k) const {{
        const auto& before = from.y;
        auto& after = to.y;
{step}        return {evaluations};
    }}

    static void pass_on([[maybe_unused]] auto& k) {{
{swaps}    }}
}};

)";

std::string slot_code(model::Operand operand) {
    switch (model::slot_of(operand)) {
    case model::start_slot: return "before";
    case model::end_slot: return "after";
    default: return fmt::format("k[{}]", model::slot_of(operand));
    }
}

std::string operand_code(model::Operand operand, UpdateLine::Part part) {
    if (part == UpdateLine::Part::whole)
        return slot_code(operand);
    const char* second = part == UpdateLine::Part::kicked ? "kicked" : "velocity";
    return fmt::format("system.{}({})", model::is_second_side(operand) ? second : "position",
                       slot_code(operand));
}

std::string line_code(Printer& printer, const UpdateLine& line, const std::string& factor) {
    if (line.kind == UpdateLine::Kind::evaluate) {
        return fmt::format("system.{}({}, {}, {});", line.part == UpdateLine::Part::whole ? "rates" : "force",
                           line.factor == 0 ? fmt::format("now.at({})", number_literal(line.fraction, false))
                                            : fmt::format("double({})", factor),
                           slot_code(line.from), slot_code(line.to));
    }
    std::vector<std::string> weights;
    std::string terms;
    const detail::Terms<double>& row = line.terms<double>();
    for (std::size_t j = 0; j < row.count; ++j) {
        weights.push_back(printer.number(row.weight[j]));
        terms += ", " + operand_code(row.index[j], line.part);
    }
    const bool adds = line.kind != UpdateLine::Kind::sum;
    return fmt::format("{}({}{}, {}, {{{}}}{});", adds ? "add" : "sum", operand_code(line.to, line.part),
                       adds ? ", " + operand_code(line.from, line.part) : "", factor,
                       fmt::join(weights, ", "), terms);
}

std::string lines_code(Printer& printer, const model::Update& update, std::span<const UpdateLine> lines) {
    std::vector<model::NodeId> roots(lines.size());
    std::ranges::transform(lines, roots.begin(),
                           [&](const UpdateLine& line) { return update.factors[line.factor]; });
    const GraphCode factors = graph_code(printer, update.graph, roots, "now.h");
    std::string text = factors.reads.time ? "        const Real t = Real(now.t);\n" : "";
    std::istringstream statements(factors.lines);
    for (std::string statement; std::getline(statements >> std::ws, statement);)
        text += fmt::format("        {}\n", statement);
    for (std::size_t i = 0; i < lines.size(); ++i) {
        if (i == 0 || lines[i].origin != lines[i - 1].origin)
            text += fmt::format("        // {}\n", comment_text(update.texts[lines[i].origin]));
        text += fmt::format("        {}\n", line_code(printer, lines[i], factors.results[i]));
    }
    return text;
}

std::string update_definition(Printer& printer, const MethodInfo& method, const model::Update& update,
                              const model::UpdateProgram& program) {
    std::string swaps;
    for (const model::UpdateProgram::Kept& value : program.kept)
        swaps += fmt::format("        std::swap({}, {});\n", slot_code(value.now), slot_code(value.next));
    return fmt::format(update_struct, fmt::arg("name", method.name), fmt::arg("order", method.order),
                       fmt::arg("symplectic", method.symplectic),
                       fmt::arg("shadow", method.detail_table->shadow), fmt::arg("slots", update.slots),
                       fmt::arg("shortens", update.shortens),
                       fmt::arg("start", lines_code(printer, update, program.start)),
                       fmt::arg("start_evaluations", program.start_evaluations),
                       fmt::arg("step", lines_code(printer, update, program.step)),
                       fmt::arg("evaluations", program.evaluations), fmt::arg("swaps", swaps));
}

std::string row_code(const detail::Row& row, std::size_t count) {
    std::vector<std::string> entries(count);
    for (std::size_t j = 0; j < count; ++j)
        entries[j] = number_literal(static_cast<double>(row[j]), false);
    return fmt::format("{{{}}}", fmt::join(entries, ", "));
}

std::string table_definition(const MethodInfo& method) {
    const detail::Table& table = *method.detail_table;
    std::vector<std::string> rows(table.stages);
    for (std::size_t i = 0; i < table.stages; ++i)
        rows[i] = row_code(table.a[i], i);
    const std::size_t all = table.stages + (table.last_is_first ? 1 : 0);
    return fmt::format(
        "/// The method {}.\nstruct OwnMethod {{\n    static constexpr stepwell::detail::Table table{{\n"
        "        .order = {}, .error_power = {}, .stages = {}, .last_is_first = {}, .stability_limit = {},\n"
        "        .c = {},\n        .a = {{{{{}}}}},\n        .b = {},\n        .e = {}}};\n}};\n\n",
        method.name, table.order, table.error_power, table.stages, table.last_is_first,
        number_literal(table.stability_limit, false), row_code(table.c, all), fmt::join(rows, ", "),
        row_code(table.b, table.stages), row_code(table.e, method.error_controlled() ? all : 0));
}

} // namespace

std::string method_definition(Printer& printer, const MethodInfo& method, bool reads_velocity) {
    if (const model::Update* update = model::update_of(method))
        return update_definition(printer, method, *update, update->program(reads_velocity));
    return model::as_own(method) != nullptr ? table_definition(method) : "";
}

std::string method_object(const MethodInfo& method) {
    if (model::update_of(method) != nullptr)
        return "stepwell::detail::UpdateMethod<library::OwnMethod>{{p}}";
    if (model::as_own(method) != nullptr)
        return "stepwell::detail::Method<library::OwnMethod::table>{}";
    std::string name{model::xpbd_iterations(method) == 0 ? method.name : "semi-implicit-euler"};
    std::ranges::replace(name, '-', '_');
    return "stepwell::" + name;
}

} // namespace stepwell::exporter
