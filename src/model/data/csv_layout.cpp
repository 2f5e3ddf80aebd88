#include "model/data/csv_layout.hpp"

#include "model/data/csv_number.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

namespace stepwell::model {
namespace {

constexpr std::size_t searched_rows = 200;
constexpr std::string_view delimiters = "\t;,| ";

/// In lower case, with one space for every run of blanks, quotes, _ and -.
std::string loose_form(std::string_view name) {
    std::string loose;
    for (const char c : lower_case(trim(name.substr(name.starts_with('#') ? 1 : 0)))) {
        const bool gap = is_space(c) || c == '_' || c == '-';
        if (c != '"' && (!gap || !loose.ends_with(' ')))
            loose += gap ? ' ' : c;
    }
    return loose;
}

/// The cells that name the column: those spelled exactly so, or else loosely, or else with a unit added.
std::vector<std::size_t> matching_cells(const std::vector<CsvCell>& cells, const std::string& name) {
    const std::string loose = loose_form(name);
    std::array<std::vector<std::size_t>, 5> found;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        const std::string& heading = cells[i].text;
        const std::string_view stem = trim(split_heading(heading).first);
        const bool bracketed = heading.ends_with(')') || heading.ends_with(']');
        const std::array<bool, 5> matches{heading == name, loose_form(heading) == loose,
                                          bracketed && stem == name, bracketed && loose_form(stem) == loose,
                                          cells.size() > 1 && loose_form(stem) == loose};
        if (const auto* match = std::ranges::find(matches, true); match != matches.end())
            found[match - matches.begin()].push_back(i);
    }
    return *std::find_if(found.begin(), found.end() - 1, [](const auto& some) { return !some.empty(); });
}

/// Where blanks separate the columns, "time (s) F (kN)" is still two of them, as is NumPy's "# t F".
void join_words(CsvRows& header) {
    if (header.delimiter() != ' ')
        return;
    std::vector<CsvCell> cells;
    bool open = false;
    for (const CsvCell& word : header.cells) {
        open = open || (!cells.empty() && (word.text.starts_with('(') || word.text.starts_with('[')));
        if (open)
            cells.back().text += ' ' + word.text;
        else if (!cells.empty() || word.text != "#" || header.cells.size() == 1)
            cells.push_back(word);
        open = open && !word.text.ends_with(')') && !word.text.ends_with(']');
    }
    header.cells = cells;
}

/// The header is the last row that names the column before its numbers begin: a title may hold the name too.
std::optional<CsvLayout> named_layout(CsvRows rows, const std::string& name) {
    std::optional<CsvLayout> layout;
    std::vector<CsvCell> previous;
    for (std::size_t row = 0; row < searched_rows && rows.next(); ++row) {
        if (layout && is_cell_number(rows.cell(layout->index).text))
            break;
        join_words(rows);
        if (const std::vector<std::size_t> matches = matching_cells(rows.cells, name); !matches.empty()) {
            layout = {rows, matches[0], rows.cells.size(),
                      matches[0] < previous.size() ? previous[matches[0]] : CsvCell{}};
        }
        previous = rows.cells;
    }
    return layout;
}

std::vector<std::size_t> numeric_cells(const CsvRows& row) {
    std::vector<std::size_t> indices;
    for (std::size_t i = 0; i < row.cells.size() && !row.comment; ++i)
        if (is_cell_number(row.cells[i].text))
            indices.push_back(i);
    return indices;
}

/// The header, if any, is the last row with no number where the first of the fullest rows has them.
CsvLayout numbered_layout(const CsvRows& start, std::size_t index) {
    std::vector<std::size_t> numeric;
    std::size_t fullest = 0;
    CsvRows rows = start;
    for (std::size_t row = 0; row <= searched_rows && rows.next(); ++row) {
        if (const std::vector<std::size_t> here = numeric_cells(rows); here.size() > numeric.size()) {
            numeric = here;
            fullest = row;
        }
    }
    CsvLayout layout{start, index};
    std::size_t named = 0; // the most cells in a row of the header
    rows = start;
    for (std::size_t row = 0; row <= fullest && rows.next(); ++row) {
        const auto has = [&](auto test) {
            return std::ranges::any_of(numeric, [&](std::size_t i) { return test(rows.cell(i).text); });
        };
        if (!has(is_cell_number) && has(std::not_fn(is_missing_sample))) {
            layout = {rows, index};
            join_words(layout.rows);
            named = std::max(named, rows.comment ? 0 : rows.cells.size());
        } else if (layout.width == 0 && !rows.comment) {
            layout.width = rows.delimiter() == ' ' ? rows.cells.size() : rows.width;
        }
    }
    if (named > 1 && start.delimiter() != ' ')
        layout.width = start.delimiter() == ',' ? named : std::max(layout.width, named);
    return layout;
}

/// How many digits of the first rows end up in numbers: more of 1,5;10 with semicolons than with commas.
std::size_t digits_explained(const CsvLayout& layout) {
    std::size_t digits = 0;
    CsvRows rows = layout.rows;
    for (std::size_t row = 0; row < searched_rows && rows.next(); ++row) {
        if (rows.comment || !layout.fits(rows))
            continue;
        for (const CsvCell& cell : rows.cells) {
            const bool spaced = rows.delimiter() == ',' && cell.text.find(' ') != std::string::npos;
            digits += !spaced && is_cell_number(cell.text) ? std::ranges::count_if(cell.text, is_digit) : 0;
        }
    }
    return digits;
}

[[noreturn]] void refuse_name(const Source& file, const std::string& name) {
    std::vector<CsvCell> widest;
    for (const char delimiter : delimiters.substr(0, 4)) {
        CsvRows rows(file.text(), delimiter);
        for (int row = 0; row < 20 && rows.next() && !is_cell_number(rows.cells[0].text); ++row)
            widest = rows.cells.size() > widest.size() ? rows.cells : widest;
    }
    if (std::ranges::all_of(
            widest, [](const CsvCell& cell) { return !is_letter(cell.text[0]) && cell.text[0] > 0; })) {
        file.fail(file.place_of(0),
                  fmt::format("no column is called {}: with no header row, give the column's number, as in "
                              "column = 1",
                              in_quotes(name)));
    }
    std::vector<std::string> names;
    for (std::size_t i = 0; i < std::min<std::size_t>(widest.size(), 20); ++i)
        names.push_back(in_quotes(widest[i].text));
    file.fail(file.place_of(widest[0].offset),
              fmt::format("no column is called {}: the header has {}", in_quotes(name),
                          list_of({names.begin(), names.end()}, "and")));
}

} // namespace

bool CsvLayout::fits(const CsvRows& row) const {
    if (row.delimiter() == ' ' || row.cells.size() <= width)
        return row.delimiter() != ' ' || row.cells.size() == width;
    const std::string& extra = row.cells[width].text;
    return row.delimiter() == ',' ? extra.empty() : !is_cell_number(extra);
}

CsvLayout find_column(const Source& file, const CsvRequest& request) {
    if (trim(file.text()).empty())
        file.fail(file.place_of(0), "the file is empty");
    if (file.text().starts_with("PK\x03\x04"))
        file.fail({}, "this is a workbook, not text: save its sheet as CSV");
    const bool named = request.number == 0;
    std::optional<CsvLayout> best;
    std::pair<std::size_t, std::size_t> best_rank;
    for (const char delimiter : delimiters) {
        const CsvRows rows(file.text(), delimiter);
        const std::optional<CsvLayout> layout =
            named ? named_layout(rows, request.name) : numbered_layout(rows, request.number - 1);
        const bool blanks = delimiter == ' ';
        if (!layout || (best && layout->width < 2) || (blanks && named && best && best->width > 1))
            continue;
        const std::pair rank(digits_explained(*layout), blanks ? 2 : layout->width);
        if (!best || rank > best_rank || (named && best->width < 2)) {
            best = layout;
            best_rank = rank;
        }
    }
    if (!best)
        refuse_name(file, request.name);
    if (const auto matches = matching_cells(best->rows.cells, request.name); named && matches.size() > 1) {
        file.fail(file.place_of(best->rows.cells[matches[1]].offset),
                  fmt::format("two columns are called {}: rename one, or give its number",
                              in_quotes(request.name)));
    }
    return *best;
}

std::pair<std::string_view, std::string_view> split_heading(std::string_view heading) {
    const bool bracketed = heading.ends_with(')') || heading.ends_with(']');
    const std::size_t open = bracketed ? heading.find_first_of("([") : heading.rfind(',');
    if (open == std::string_view::npos)
        return {heading, ""};
    return {heading.substr(0, open), heading.substr(open + 1, heading.size() - open - (bracketed ? 2 : 1))};
}

bool is_whole_heading(std::string_view heading, std::string_view name) {
    return loose_form(heading) == loose_form(name);
}

} // namespace stepwell::model
