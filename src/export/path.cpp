#include "export/path.hpp"

#include "export/graph_code.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stepwell::exporter {

std::string path_function(Printer& printer, const model::Contact& contact) {
    const GraphCode code = graph_code(printer, printer.model().graph, contact.path);
    const std::size_t width = contact.first.nodes.size();
    const auto part = [&](std::size_t which) {
        return fmt::format("{}{{{}}}", printer.type(contact.first.syntax.shape),
                           fmt::join(std::span(code.results).subspan(which * width, width), ", "));
    };
    return fmt::format("[=](double time) {{\n"
                       "                const auto at = [&](Real t) {{\n{}"
                       "                    return std::array{{{}, {}, {}}};\n"
                       "                }};\n"
                       "                const auto now = at(Real(time));\n"
                       "                return std::array{{now[0] - at(0)[0], now[1], now[2]}};\n"
                       "            }}",
                       code.lines, part(0), part(1), part(2));
}

} // namespace stepwell::exporter
