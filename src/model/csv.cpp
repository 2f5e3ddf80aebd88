#include "model/csv.hpp"

#include "model/csv_number.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

namespace stepwell::model {
namespace {

constexpr std::size_t header_search_rows = 200;
constexpr std::size_t cell_limit = 16'384; // a spreadsheet's width

struct CsvCell {
    std::string text; ///< unquoted and trimmed, in plain characters
    std::size_t offset = 0;
};

/// The rows that hold something, one at a time. The delimiter ' ' stands for any run of blanks.
class CsvRows {
public:
    CsvRows(std::string_view text, char delimiter) : text_(text), delimiter_(delimiter) {}

    bool next() {
        while (at_ < text_.size()) {
            cells.clear();
            for (bool more = true; more; ++at_) {
                read_cell();
                more = at_ < text_.size() && text_[at_] != '\n';
            }
            while (!cells.empty() && cells.back().text.empty()) {
                cells.pop_back();
            }
            if (!cells.empty()) {
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] char delimiter() const { return delimiter_; }
    [[nodiscard]] bool is_comment() const {
        return text_.substr(cells[0].offset).starts_with("# ") || cells[0].text == "```";
    }
    [[nodiscard]] CsvCell cell(std::size_t index) const {
        return index < cells.size() ? cells[index] : CsvCell{"", cells.back().offset};
    }

    std::vector<CsvCell> cells; ///< without the empty ones at the end

private:
    [[nodiscard]] bool ends_cell(char c) const {
        return c == '\n' || c == delimiter_ || (delimiter_ == ' ' && c == '\t');
    }

    void read_quoted(std::string& text) {
        for (++at_; at_ < text_.size(); text += text_[at_++]) {
            if (text_[at_] == '"') {
                ++at_;
                if (!text_.substr(at_).starts_with('"')) { // doubled, it is text
                    return;
                }
            }
        }
    }

    void read_cell() {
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

    std::string_view text_;
    char delimiter_;
    std::size_t at_ = 0;
};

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

/// "F (kN)" or "F [kN]" as its name and its unit.
std::pair<std::string_view, std::string_view> split_heading(std::string_view heading) {
    const std::size_t open = heading.find_first_of("([");
    if (open == std::string_view::npos || !(heading.ends_with(')') || heading.ends_with(']'))) {
        return {heading, ""};
    }
    return {heading.substr(0, open), heading.substr(open + 1, heading.size() - open - 2)};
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

struct CsvHeader {
    CsvRows rows; ///< standing on the header
    std::vector<std::size_t> matches;
};

/// The last row that names the column before its numbers begin: a title above it may hold the name too.
std::optional<CsvHeader> find_header(CsvRows rows, const std::string& name) {
    std::optional<CsvHeader> header;
    for (std::size_t row = 0; row < header_search_rows && rows.next(); ++row) {
        if (header && DecimalEvidence().add(rows.cell(header->matches[0]).text)) {
            break;
        }
        if (rows.delimiter() == ' ' && rows.cells[0].text == "#") { // as NumPy writes a header
            rows.cells.erase(rows.cells.begin());
        }
        if (std::vector<std::size_t> matches = matching_cells(rows.cells, name); !matches.empty()) {
            header = {rows, std::move(matches)};
        }
    }
    return header;
}

class ColumnReader {
public:
    ColumnReader(const Source& file, const CsvRequest& request)
        : file_(file), request_(request), name_(trim(plain_text(request.column))), header_(choose_header()) {}

    CsvColumn read() {
        const CsvCell& heading = header_.rows.cells[header_.matches[0]];
        if (header_.matches.size() > 1) {
            fail(header_.rows.cells[header_.matches[1]],
                 fmt::format("two columns are called {}: rename one", in_quotes(name_)));
        }
        is_stated_unit(heading, split_heading(heading.text).second);
        const char decimal = request_.decimal != 0 ? request_.decimal : detect_decimal();
        CsvColumn column;
        for_each_cell([&](const CsvRows&, const CsvCell& cell) {
            column.values.push_back(number(cell, decimal));
            column.offsets.push_back(static_cast<std::uint32_t>(cell.offset));
        });
        return column;
    }

private:
    [[noreturn]] void fail(const CsvCell& cell, std::string_view message) const {
        file_.fail(file_.place_of(cell.offset), message);
    }

    /// With the delimiter that gives the header the most cells; blanks only if nothing else finds it.
    [[nodiscard]] CsvHeader choose_header() const {
        std::optional<CsvHeader> best;
        for (const char delimiter : std::string_view("\t;,| ")) {
            if ((delimiter == ' ' && best) ||
                (delimiter != '\t' && file_.text().find(delimiter) == std::string::npos)) {
                continue;
            }
            std::optional<CsvHeader> header = find_header({file_.text(), delimiter}, name_);
            if (header && (!best || header->rows.cells.size() > best->rows.cells.size())) {
                best = std::move(header);
            }
        }
        if (!best) {
            refuse_name();
        }
        return std::move(*best);
    }

    [[noreturn]] void refuse_name() const {
        if (file_.text().starts_with("PK\x03\x04")) {
            file_.fail({}, "this is a workbook, not text: save its sheet as CSV");
        }
        std::vector<CsvCell> widest;
        for (const char delimiter : std::string_view("\t;,|")) {
            CsvRows rows(file_.text(), delimiter);
            for (int row = 0; row < 20 && rows.next() && !DecimalEvidence().add(rows.cells[0].text); ++row) {
                widest = rows.cells.size() > widest.size() ? rows.cells : widest;
            }
        }
        if (widest.empty()) {
            fail({}, fmt::format("no column is called {}: the file needs a header row that names its columns",
                                 in_quotes(name_)));
        }
        std::vector<std::string> names;
        for (std::size_t i = 0; i < std::min<std::size_t>(widest.size(), 20); ++i) {
            names.push_back(in_quotes(widest[i].text));
        }
        fail(widest[0], fmt::format("no column is called {}: the header has {}", in_quotes(name_),
                                    list_of({names.begin(), names.end()}, "and")));
    }

    /// Whether the text is a unit; if so, it must be the scenario's.
    bool is_stated_unit(const CsvCell& cell, std::string_view text) const {
        Unit unit;
        try {
            unit = parse_unit(text);
        } catch (const InputError&) {
            return false;
        }
        const Unit& wanted = request_.unit;
        if (!wanted.text.empty() &&
            (unit.dimension != wanted.dimension || std::abs((unit.factor / wanted.factor) - 1) > 1e-12)) {
            fail(cell, fmt::format("column {} is in {}, but the scenario says unit = \"{}\": make them agree",
                                   in_quotes(name_), unit.text, wanted.text));
        }
        return true;
    }

    /// The column's cells under the header. It may end before the others do, but has no gaps.
    template <class Visit>
    void for_each_cell(const Visit& visit) const {
        const std::size_t index = header_.matches[0];
        std::optional<CsvCell> gap;
        bool first = true;
        for (CsvRows rows = header_.rows; rows.next();) {
            const CsvCell cell = rows.cell(index);
            if (rows.is_comment() || cell.text == header_.rows.cells[index].text ||
                (std::exchange(first, false) && is_unit_row(cell))) {
                continue;
            }
            expect_aligned(rows);
            if (cell.text.empty()) {
                gap = gap.value_or(cell);
            } else if (gap) {
                fail(*gap, fmt::format("this row has no value for {}: fill it in, or remove the row",
                                       in_quotes(name_)));
            } else {
                visit(rows, cell);
            }
        }
    }

    /// A note beside the table is harmless, unless it may be a cell that a stray delimiter pushed there.
    void expect_aligned(const CsvRows& rows) const {
        const std::size_t width = header_.rows.cells.size();
        if (rows.delimiter() == ' ' && rows.cells.size() != width) {
            fail(rows.cells[0],
                 "this row's cells don't match the header's: separate the columns with commas or tabs");
        }
        if (rows.cells.size() > width &&
            (rows.delimiter() == ',' ? !rows.cells[width].text.empty()
                                     : DecimalEvidence().add(rows.cells[width].text))) {
            fail(rows.cells[width],
                 "this row has more cells than the header: name every column, and if the numbers have "
                 "decimal commas, separate the columns with semicolons");
        }
    }

    [[nodiscard]] bool is_unit_row(const CsvCell& cell) const {
        const auto [before, inside] = split_heading(cell.text);
        const std::string_view unit = before.empty() ? inside : cell.text;
        return unit == "-" || (!DecimalEvidence().add(cell.text) && is_stated_unit(cell, unit));
    }

    /// From the column, or else from the other columns; 0 if no number tells.
    [[nodiscard]] char detect_decimal() const {
        DecimalEvidence own;
        for_each_cell([&](const CsvRows&, const CsvCell& cell) {
            own.add(cell.text);
            if (own.disagrees()) {
                fail(cell, fmt::format("column {} has both decimal points and decimal commas: use one",
                                       in_quotes(name_)));
            }
        });
        if (own.mark() != 0) {
            return own.mark();
        }
        DecimalEvidence all;
        for_each_cell([&](const CsvRows& rows, const CsvCell&) {
            std::ranges::for_each(rows.cells, [&](const CsvCell& cell) { all.add(cell.text); });
        });
        return all.mark();
    }

    [[nodiscard]] double number(const CsvCell& cell, char decimal) const {
        // Spreadsheets separate with semicolons where the comma is the decimal mark.
        const char usual = header_.rows.delimiter() == ';' ? ',' : '.';
        const char mark = decimal != 0 ? decimal : usual;
        const std::optional<double> value = cell_number(cell.text, mark);
        if (!value) {
            fail(cell, fmt::format("{} in column {} is not a number: keep only numbers under the header, and "
                                   "give their unit in the scenario",
                                   in_quotes(cell.text), in_quotes(name_)));
        }
        if (decimal == 0 && cell.text.find(usual == '.' ? ',' : '.') != std::string::npos) {
            fail(
                cell,
                fmt::format(
                    R"({} could be {} or {}: add decimal = "." or decimal = "," beside the column's name in the scenario)",
                    in_quotes(cell.text), *value, *value / 1000));
        }
        return *value;
    }

    const Source& file_;
    const CsvRequest& request_;
    std::string name_;
    CsvHeader header_;
};

} // namespace

CsvColumn read_csv_column(const Source& file, const CsvRequest& request) {
    return ColumnReader(file, request).read();
}

} // namespace stepwell::model
