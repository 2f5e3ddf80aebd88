#include "model/csv.hpp"

#include "model/csv_number.hpp"
#include "model/csv_rows.hpp"
#include "model/csv_unit.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace stepwell::model {
namespace {

constexpr std::string_view settle_decimal =
    R"(add decimal = "." or decimal = "," beside the column's name in the scenario)";

bool is_whole_number(std::string_view cell) {
    cell.remove_prefix(cell.starts_with('-') ? 1 : 0);
    return !cell.empty() && std::ranges::all_of(cell, is_digit);
}

/// Whether a cell up to `last` and the next could be the halves of 1,250 or 8,5.
bool may_hold_split_number(const std::vector<CsvCell>& cells, std::size_t last) {
    for (std::size_t i = 0; i <= last && i + 1 < cells.size(); ++i) {
        const CsvCell& next = cells[i + 1];
        if (is_whole_number(cells[i].text) && !next.text.empty() && is_digit(next.text[0]) &&
            next.offset == cells[i].offset + cells[i].text.size() + 1) {
            return true;
        }
    }
    return false;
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
        CsvColumn column;
        check_units(heading, column);
        const char decimal = request_.decimal != 0 ? request_.decimal : detect_decimal();
        std::size_t narrowest = header_.rows.cells.size();
        for_each_cell([&](const CsvRows& rows, const CsvCell& cell) {
            narrowest = std::min(narrowest, rows.width());
            column.values.push_back(number(cell, decimal));
            column.offsets.push_back(static_cast<std::uint32_t>(cell.offset));
        });
        if (decimal == 0) {
            warn_of_grouping_points(column);
        }
        if (header_.rows.delimiter() == ',' && narrowest < header_.rows.cells.size()) {
            warn_of_split_numbers(column, narrowest);
        }
        return column;
    }

private:
    [[noreturn]] void fail(const CsvCell& cell, std::string_view message) const {
        file_.fail(file_.place_of(cell.offset), message);
    }

    void warn(CsvColumn& column, const CsvCell& cell, const std::string& message) const {
        column.warnings.push_back(file_.describe(file_.place_of(cell.offset), "warning: " + message));
    }

    /// With the delimiter that gives the header the most cells; blanks only if nothing else divides it.
    [[nodiscard]] CsvHeader choose_header() const {
        std::optional<CsvHeader> best;
        for (const char delimiter : std::string_view("\t;,| ")) {
            if ((delimiter == ' ' && best && best->rows.cells.size() > 1) ||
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

    /// In the heading, and in the rows above and under it.
    void check_units(const CsvCell& heading, CsvColumn& column) const {
        const auto report = [&](const CsvCell& cell, const std::optional<UnitDoubt>& doubt) {
            if (doubt && doubt->refused) {
                fail(cell, doubt->message);
            }
            if (doubt) {
                warn(column, cell, doubt->message);
            }
        };
        report(heading, doubt_of_heading(heading.text, name_, request_.unit));
        report(header_.above, doubt_of_cell_above(header_.above.text, name_, request_.unit));
        for (CsvRows rows = header_.rows; rows.next();) {
            if (const CsvCell cell = rows.cell(header_.matches[0]); !is_passed_over(rows, cell)) {
                return report(cell, is_unit_cell(cell.text)
                                        ? doubt_of_unit_cell(cell.text, name_, request_.unit)
                                        : std::nullopt);
            }
        }
    }

    /// A comment, or the header again.
    [[nodiscard]] bool is_passed_over(const CsvRows& rows, const CsvCell& cell) const {
        return rows.is_comment() || cell.text == header_.rows.cells[header_.matches[0]].text;
    }

    /// The column's cells under the header. It may end before the others do, but has no gaps.
    template <class Visit>
    void for_each_cell(const Visit& visit) const {
        const std::size_t index = header_.matches[0];
        std::optional<CsvCell> gap;
        bool first = true;
        for (CsvRows rows = header_.rows; rows.next();) {
            const CsvCell cell = rows.cell(index);
            if (is_passed_over(rows, cell) || (std::exchange(first, false) && is_unit_cell(cell.text))) {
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

    /// Under a header with a column to spare, 1,250 makes a row longer than the others, but not too long.
    void warn_of_split_numbers(CsvColumn& column, std::size_t narrowest) const {
        bool warned = false;
        for_each_cell([&](const CsvRows& rows, const CsvCell&) {
            if (!warned && to_number(rows.cell(narrowest).text) &&
                may_hold_split_number(rows.cells, header_.matches[0])) {
                warned = true;
                warn(
                    column, rows.cells[narrowest],
                    "this row has more cells than others, so a comma may have split a number: write 1250 for "
                    "1,250 and 8.5 for 8,5, or else give every row the same number of commas");
            }
        });
    }

    /// Whatever writes 900 would write 1.25, so 1.250 beside it may be 1250.
    void warn_of_grouping_points(CsvColumn& column) const {
        std::optional<CsvCell> padded;
        bool whole = false;
        for_each_cell([&](const CsvRows&, const CsvCell& cell) {
            whole = whole || (is_whole_number(cell.text) && cell.text != "0");
            if (!padded && cell.text.ends_with('0') && cell.text.find('.') != std::string::npos) {
                padded = cell;
            }
        });
        if (padded && whole) {
            warn(column, *padded,
                 fmt::format("{} is read as {}, but the point may separate thousands: {}",
                             in_quotes(padded->text), number(*padded, '.'), settle_decimal));
        }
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
        const char delimiter = header_.rows.delimiter();
        const char usual = delimiter == ';' ? ',' : '.';
        const std::optional<double> value = cell_number(cell.text, decimal != 0 ? decimal : usual);
        if (!value) {
            fail(cell, fmt::format("{} in column {} is not a number: keep only numbers under the header, and "
                                   "give their unit in the scenario",
                                   in_quotes(cell.text), in_quotes(name_)));
        }
        // Between commas or blanks a point is a decimal point; tabs and semicolons go with either mark.
        const std::string_view doubtful = delimiter == ',' || delimiter == ' ' ? "," : ".,";
        if (decimal == 0 && cell.text.find_first_of(doubtful) != std::string::npos) {
            const double other = cell_number(cell.text, usual == '.' ? ',' : '.').value_or(*value);
            fail(cell, fmt::format("{} could be {} or {}: {}", in_quotes(cell.text), *value, other,
                                   settle_decimal));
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
