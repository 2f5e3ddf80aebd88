#include "model/csv_rows.hpp"

#include "model/csv_number.hpp"
#include "model/text.hpp"

#include <algorithm>
#include <array>

namespace stepwell::model {
namespace {

constexpr std::size_t header_search_rows = 200;
constexpr std::size_t cell_limit = 16'384; // a spreadsheet's width

/// In lower case, with one space for every run of blanks, _ and -.
std::string loose_form(std::string_view name) {
    std::string loose;
    for (const char c : lower_case(trim(name.substr(name.starts_with('#') ? 1 : 0)))) {
        const bool gap = is_space(c) || c == '_' || c == '-';
        if (!gap || !loose.ends_with(' ')) {
            loose += gap ? ' ' : c;
        }
    }
    return loose;
}

/// The cells that name the column: those spelled exactly so, or else loosely, or else with a unit added.
std::vector<std::size_t> matching_cells(const std::vector<CsvCell>& cells, const std::string& name) {
    const std::string loose = loose_form(name);
    std::array<std::vector<std::size_t>, 3> found;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        if (cells[i].text == name) {
            found[0].push_back(i);
        } else if (loose_form(cells[i].text) == loose) {
            found[1].push_back(i);
        } else if (loose_form(split_heading(cells[i].text).first) == loose) {
            found[2].push_back(i);
        }
    }
    return found[0].empty() ? found[found[1].empty() ? 2 : 1] : found[0];
}

/// Where blanks separate the columns, "time (s) F (kN)" is still two of them.
std::vector<CsvCell> with_units_joined(const std::vector<CsvCell>& words) {
    std::vector<CsvCell> cells;
    bool open = false;
    for (const CsvCell& word : words) {
        open = open || (!cells.empty() && (word.text.starts_with('(') || word.text.starts_with('[')));
        if (open) {
            cells.back().text += ' ' + word.text;
        } else {
            cells.push_back(word);
        }
        open = open && !word.text.ends_with(')') && !word.text.ends_with(']');
    }
    return cells;
}

} // namespace

bool CsvRows::next() {
    while (at_ < text_.size()) {
        cells.clear();
        for (bool more = true; more; ++at_) {
            read_cell();
            more = at_ < text_.size() && text_[at_] != '\n';
        }
        width_ = cells.size();
        while (!cells.empty() && cells.back().text.empty()) {
            cells.pop_back();
        }
        if (!cells.empty()) {
            return true;
        }
    }
    return false;
}

bool CsvRows::is_comment() const {
    return text_.substr(cells[0].offset).starts_with("# ") || cells[0].text == "```";
}

CsvCell CsvRows::cell(std::size_t index) const {
    return index < cells.size() ? cells[index] : CsvCell{"", cells.back().offset};
}

bool CsvRows::ends_cell(char c) const {
    return c == '\n' || c == delimiter_ || (delimiter_ == ' ' && c == '\t');
}

void CsvRows::read_quoted(std::string& text) {
    for (++at_; at_ < text_.size(); text += text_[at_++]) {
        if (text_[at_] == '"') {
            ++at_;
            if (!text_.substr(at_).starts_with('"')) { // doubled, it is text
                return;
            }
        }
    }
}

void CsvRows::read_cell() {
    while (at_ < text_.size() && (text_[at_] == ' ' || (delimiter_ != '\t' && text_[at_] == '\t'))) {
        ++at_;
    }
    CsvCell cell{"", at_};
    at_ += text_.substr(at_).starts_with("=\"") ? 1 : 0; // how Excel keeps a number as text
    if (text_.substr(at_).starts_with('"')) {
        read_quoted(cell.text);
    }
    const std::size_t begin = at_;
    while (at_ < text_.size() && !ends_cell(text_[at_])) {
        ++at_;
    }
    cell.text += text_.substr(begin, at_ - begin);
    if (std::ranges::any_of(cell.text, [](char c) { return (c & 0x80) != 0; })) {
        cell.text = plain_text(cell.text);
    }
    const std::string_view trimmed = trim(cell.text);
    cell.text = std::string(trimmed.substr(trimmed.starts_with('\'') ? 1 : 0));
    if (cells.size() < cell_limit) {
        cells.push_back(std::move(cell));
    }
}

std::pair<std::string_view, std::string_view> split_heading(std::string_view heading) {
    const std::size_t open = heading.find_first_of("([");
    if (open == std::string_view::npos || !(heading.ends_with(')') || heading.ends_with(']'))) {
        return {heading, ""};
    }
    return {heading.substr(0, open), heading.substr(open + 1, heading.size() - open - 2)};
}

bool is_whole_heading(std::string_view heading, std::string_view name) {
    return loose_form(heading) == loose_form(name);
}

std::optional<CsvHeader> find_header(CsvRows rows, const std::string& name) {
    std::optional<CsvHeader> header;
    std::vector<CsvCell> previous;
    for (std::size_t row = 0; row < header_search_rows && rows.next(); ++row) {
        if (header && DecimalEvidence().add(rows.cell(header->matches[0]).text)) {
            break;
        }
        if (rows.delimiter() == ' ' && rows.cells[0].text == "#") { // as NumPy writes a header
            rows.cells.erase(rows.cells.begin());
        }
        if (rows.delimiter() == ' ') {
            rows.cells = with_units_joined(rows.cells);
        }
        if (std::vector<std::size_t> matches = matching_cells(rows.cells, name); !matches.empty()) {
            const CsvCell above = matches[0] < previous.size() ? previous[matches[0]] : CsvCell{};
            header = {rows, std::move(matches), above};
        }
        previous = rows.cells;
    }
    return header;
}

} // namespace stepwell::model
