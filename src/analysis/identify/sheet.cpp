#include "analysis/identify/sheet.hpp"

#include "model/data/csv_layout.hpp"
#include "model/data/csv_number.hpp"
#include "model/file_text.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace stepwell::analysis {
namespace {

using Cells = Sheet::Cells;

/// "0.5s" becomes "0.5 s".
std::string with_units_apart(std::string_view text) {
    std::string apart;
    while (!text.empty()) {
        const std::size_t start = std::min(text.find_first_not_of(" \t\r\n"), text.size());
        const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n", start));
        const std::size_t unit = std::min(word.find_first_not_of("0123456789+-.eE", start), word.size());
        const bool joined =
            unit < word.size() && word[unit] != '#' && model::to_number(word.substr(start, unit - start));
        apart.append(word.substr(0, unit)).append(joined ? " " : "").append(word.substr(unit));
        text.remove_prefix(word.size());
    }
    return apart;
}

/// Turns rows such as "t=0.1s, x=2", "(0.1, np.float64(2))" and {"t": 0.1, "x": 2} into words between blanks.
std::string without_punctuation(std::string text) {
    const std::size_t middle = text.rfind('\n', text.size() * 2 / 3) + 1;
    const std::string line = text.substr(middle, text.find('\n', middle) - middle);
    std::string marks = ",=:()[]{}";
    if (line.starts_with("{\"") || line.starts_with("{'"))
        marks += line[1];
    else if ((line.find_first_of("=:[") == std::string::npos && !line.starts_with('(')) ||
             line.find_first_of("#\"") != std::string::npos)
        return text;
    for (const std::string_view wrapper : {"np.float64", "np.float32", "(ind)"})
        for (std::size_t at = text.find(wrapper); at != std::string::npos; at = text.find(wrapper, at))
            text.replace(at, wrapper.size(), wrapper.size(), ' ');
    std::ranges::replace_if(text, [&](char c) { return marks.find(c) != std::string::npos; }, ' ');
    return with_units_apart(text);
}

Cells texts_of(const model::CsvRows& row) {
    Cells cells(row.cells.size());
    std::ranges::transform(row.cells, cells.begin(), &model::CsvCell::text);
    return cells;
}

/// '1' for each cell that is a number, or stands for one.
std::string pattern_of(const Cells& row) {
    std::string pattern;
    for (const std::string& cell : row)
        pattern += model::is_cell_number(cell) || (!cell.empty() && is_no_value(cell)) ? '1' : '0';
    return pattern.substr(0, pattern.rfind('1') + 1);
}

/// Of the rows that hold the most numbers between them.
std::string usual_pattern(const std::vector<std::string>& patterns) {
    std::map<std::string_view, std::ptrdiff_t> numbers{{"", 0}};
    for (const std::string& pattern : patterns)
        numbers[pattern] += std::ranges::count(pattern, '1');
    return std::string(
        std::ranges::max_element(numbers, {}, [](const auto& entry) { return entry.second; })->first);
}

} // namespace

bool is_no_value(std::string_view cell) {
    if (cell.empty() || model::is_digit(cell.back()))
        return cell.empty();
    const std::string word = model::lower_case(cell.substr(cell[0] == '-' || cell[0] == '+' ? 1 : 0));
    return word == "nan" || word == "inf" || word == "infinity" || word.starts_with("nan(") ||
           word.starts_with("1.#");
}

Sheet read_sheet(std::string_view bytes) {
    const model::Source file("file", without_punctuation(model::decode(bytes)));
    if (model::trim(file.text()).empty())
        throw model::InputError("it is empty");
    const model::CsvLayout layout = model::find_column(file, {.number = 1});
    Sheet all;
    std::vector<std::string> patterns;
    for (model::CsvRows row(file.text(), layout.rows.delimiter()); row.next();) {
        patterns.push_back(row.comment ? "" : pattern_of(texts_of(row)));
        all.rows.push_back(texts_of(row));
        all.lines.push_back(file.place_of(row.cells[0].offset).line);
    }
    const std::string usual = usual_pattern(patterns);
    if (usual.empty())
        throw model::InputError("it has no rows of numbers");
    const auto is_usual = [&](const std::string& pattern) { return pattern.starts_with(usual); };
    const auto first = static_cast<std::size_t>(std::ranges::find_if(patterns, is_usual) - patterns.begin());
    const auto end = static_cast<std::size_t>(
        std::find_if(patterns.rbegin(), patterns.rend(), is_usual).base() - patterns.begin());

    Sheet sheet{.headers = {texts_of(layout.rows)}};
    sheet.headers.insert(sheet.headers.end(), all.rows.begin(),
                         all.rows.begin() + static_cast<std::ptrdiff_t>(first));
    if (usual.starts_with("01")) { // each number follows its name
        sheet.headers.push_back(all.rows[first]);
        sheet.headers.back().insert(sheet.headers.back().begin(), "");
    }
    model::DecimalEvidence evidence;
    for (std::size_t i = first; i < end; ++i) {
        if (patterns[i].find('1') != usual.find('1')) // a remark
            continue;
        if (layout.rows.delimiter() == ' ' && !is_usual(patterns[i])) {
            throw model::InputError(
                fmt::format("line {} doesn't have the same columns as the others", all.lines[i]));
        }
        all.rows[i].resize(usual.size());
        std::ranges::for_each(all.rows[i], [&](const std::string& cell) { evidence.add(cell); });
        sheet.rows.push_back(std::move(all.rows[i]));
        sheet.lines.push_back(all.lines[i]);
    }
    const char usual_mark = layout.rows.delimiter() == ';' ? ',' : '.';
    sheet.decimal = evidence.mark() != 0 ? evidence.mark() : usual_mark;
    return sheet;
}

} // namespace stepwell::analysis
