#include "export/text.hpp"

#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace stepwell::exporter {
namespace {

constexpr std::size_t line_width = 110;

/// Controls, line separators, and the marks that reverse the direction of what an editor shows.
bool is_disruptive(char32_t code) {
    return code <= ' ' || (code >= 0x7F && code <= 0x9F) || code == 0x61C || code == 0x200E ||
           code == 0x200F || (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

/// A backslash at a line's end, or the trigraph for one, would pull the next line into a comment.
bool joins_next_line(std::string_view text) {
    return text.ends_with('\\') || text.ends_with("?\?/");
}

struct LineBreak {
    std::size_t at = std::string_view::npos;
    bool in_comment = false;
};

/// Of the spaces that fit, the last at the shallowest nesting; failing that, the first that doesn't fit.
LineBreak find_break(std::string_view line, std::size_t from, std::size_t room, bool in_comment) {
    LineBreak best;
    int depth = 0;
    int best_depth = std::numeric_limits<int>::max();
    bool in_string = false;
    for (std::size_t i = from; i < line.size() && (i <= room || best.at == std::string_view::npos); ++i) {
        const char c = line[i];
        in_comment = in_comment || (!in_string && line.substr(i).starts_with("//"));
        if (!in_comment) {
            in_string = in_string != (c == '"'); // a quote within a literal is written in octal
            depth += static_cast<int>(c == '(' || c == '{') - static_cast<int>(c == ')' || c == '}');
        }
        const int cost = (2 * depth) + (in_comment || (i > 0 && line[i - 1] == ',') ? 0 : 1);
        const bool usable = c == ' ' && !in_string && !joins_next_line(line.substr(0, i));
        if (usable && i > room / 2 && cost <= best_depth) {
            best = {i, in_comment};
            best_depth = cost;
        }
    }
    return best;
}

void append_wrapped(std::string& out, std::string_view line) {
    const std::size_t indent = std::min(line.find_first_not_of(' '), line.size());
    const std::string_view opener = line.substr(indent).starts_with("///") ? "/// " : "// ";
    std::string prefix;
    bool in_comment = false;
    while (prefix.size() + line.size() > line_width) {
        const LineBreak found = find_break(line, 0, line_width - prefix.size(), in_comment);
        if (found.at == std::string_view::npos)
            break;
        out.append(prefix).append(line.substr(0, found.at)).push_back('\n');
        line.remove_prefix(found.at + 1);
        in_comment = found.in_comment;
        prefix = std::string(indent, ' ').append(in_comment ? opener : "    ");
    }
    out.append(prefix).append(line).push_back('\n');
}

} // namespace

std::string comment_text(std::string_view text) {
    std::string line;
    for (std::size_t offset = 0; offset < text.size();) {
        const auto [code, size] = model::character_at(text, offset);
        offset += size;
        if (!is_disruptive(code))
            model::append_utf8(line, code);
        else if (!line.empty() && !line.ends_with(' '))
            line += ' ';
    }
    line = std::string(model::trim(line));
    return joins_next_line(line) ? line + "." : line;
}

std::string string_literal(std::string_view text) {
    std::string literal = "\"";
    for (std::size_t offset = 0; offset < text.size();) {
        const auto [code, size] = model::character_at(text, offset);
        const bool plain =
            code == ' ' || !(is_disruptive(code) || code == '"' || code == '\\' || code == '?');
        for (const char byte : text.substr(offset, size)) {
            literal +=
                plain ? std::string(1, byte) : fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
        }
        offset += size;
    }
    return literal + '"';
}

std::string number_literal(double value, bool single) {
    if (!std::isfinite(value))
        return std::isnan(value) ? "Real(NAN)" : value > 0 ? "Real(INFINITY)" : "-Real(INFINITY)";
    const double size = std::abs(value);
    const bool fits =
        size == 0 || (size >= std::numeric_limits<float>::min() && size <= std::numeric_limits<float>::max());
    std::string text =
        single && fits ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
    if (text.find_first_of(".e") == std::string::npos)
        text += ".0";
    if (!single)
        return text;
    return fits ? text + "F" : fmt::format("Real({})", text);
}

std::string number_list(std::span<const double> values) {
    std::string text;
    for (const double value : values)
        text += (text.empty() ? "" : ", ") + number_literal(value, false);
    return "{" + text + "}";
}

std::string indented(std::string_view source) {
    std::string text;
    std::vector<std::size_t> blocks; // the indent of each open one's first line
    for (std::size_t at = 0; at < source.size();) {
        const std::size_t end = std::min(source.find('\n', at), source.size());
        const std::size_t first = std::min(source.find_first_not_of(' ', at), end);
        const std::string_view code = source.substr(first, end - first);
        std::size_t indent = first - at;
        if (!blocks.empty() && code.starts_with('}')) {
            indent = blocks.back();
            blocks.pop_back();
        } else if (!blocks.empty() && !code.empty() && !code.ends_with(':')) {
            indent = std::max(indent, blocks.back() + 4);
        }
        if (code.ends_with('{') && !code.starts_with("namespace ") && !code.starts_with("//"))
            blocks.push_back(indent);
        text.append(indent, ' ').append(code).append("\n");
        at = end + 1;
    }
    return text;
}

std::string wrapped(std::string_view source) {
    std::string out;
    while (!source.empty()) {
        const std::size_t end = std::min(source.find('\n'), source.size());
        append_wrapped(out, source.substr(0, end));
        source.remove_prefix(std::min(end + 1, source.size()));
    }
    return out;
}

} // namespace stepwell::exporter
