#include "model/method/method_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <optional>
#include <vector>

namespace stepwell::model {
namespace {

// These two have a second table, for forces that read the velocity. One text serves for both, as a run leaves
// out what its force doesn't need.
constexpr std::string_view verlet_lines = R"*(update = ["old = a(t, x, v)",
          "x += h*v + h^2/2 * old",
          "new = a(t + h, x, v + h*old)",   # with drag, a plain v here would make it first order
          "v += h/2 * (old + new)"]
)*";
constexpr std::string_view leapfrog_lines = R"*(update = ["x += h/2 * v",
          "guess = v + h/2 * a(t + h/2, x, v)",   # needed only if a force reads the velocity
          "v += h * a(t + h/2, x, guess)",
          "x += h/2 * v"]
)*";

/// The denominator, if a small fraction rounds to this.
std::optional<double> denominator_of(double value) {
    for (int denominator = 1; denominator <= 12; ++denominator)
        if (std::round(value * denominator) / denominator == value)
            return denominator;
    return std::nullopt;
}

std::string row_text(const detail::Row& row, std::size_t count) {
    std::vector<std::string> entries;
    for (std::size_t j = 0; j < count; ++j) {
        const auto value = static_cast<double>(row[j]);
        const double denominator = denominator_of(value).value_or(1);
        entries.push_back(denominator == 1
                              ? fmt::format("{}", value)
                              : fmt::format("\"{}/{}\"", std::round(value * denominator), denominator));
    }
    return fmt::format("[{}]", fmt::join(entries, ", "));
}

std::string butcher_text(const detail::Table& table) {
    std::vector<std::string> rows(table.stages);
    for (std::size_t i = 0; i < table.stages; ++i)
        rows[i] = row_text(table.a[i], i);
    return fmt::format("a = [{}]\nb = {}\n", fmt::join(rows, ",\n     "), row_text(table.b, table.stages));
}

std::string times_h(long double weight) {
    return weight == 1 || weight == -1 ? "h" : fmt::format("{}*h", std::abs(static_cast<double>(weight)));
}

char sign_of(long double weight) {
    return weight < 0 ? '-' : '+';
}

std::string splitting_text(const detail::Table& table) {
    std::vector<std::string> lines;
    for (std::size_t i = 0; i < table.stages; ++i) {
        const long double wait = detail::stage_fraction(table, i);
        if (const long double kick = table.kick[i]; kick != 0) {
            lines.push_back(
                fmt::format("\"v {}= {} * a(t{}, x, v)\"", sign_of(kick), times_h(kick),
                            wait == 0 ? "" : fmt::format(" {} {}", sign_of(wait), times_h(wait))));
        }
        if (const long double drift = table.drift[i]; drift != 0)
            lines.push_back(fmt::format("\"x {}= {} * v\"", sign_of(drift), times_h(drift)));
    }
    return fmt::format("update = [{}]\n", fmt::join(lines, ",\n          "));
}

std::string steps_text(const MethodInfo& method) {
    const detail::Table& table = *method.detail_table;
    if (method.name == "verlet" || method.name == "leapfrog")
        return std::string(method.name == "verlet" ? verlet_lines : leapfrog_lines);
    return table.family == detail::Family::splitting ? splitting_text(table) : butcher_text(table);
}

} // namespace

std::string method_text(const MethodInfo& method) {
    return fmt::format("[method.my-{}]\ndescription = \"{}\"\norder = {}\n{}", method.name, method.about,
                       method.order, steps_text(method));
}

} // namespace stepwell::model
