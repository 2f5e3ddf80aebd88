#include "model/data/csv.hpp"

#include "model/data/csv_layout.hpp"
#include "model/data/csv_number.hpp"
#include "model/data/csv_unit.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace stepwell::model {
namespace {

/// Text and no number: a note, a row of units, or the header again.
bool has_only_text(const CsvRows& row) {
    return std::ranges::none_of(row.cells, is_cell_number, &CsvCell::text) &&
           !std::ranges::all_of(row.cells, is_missing_sample, &CsvCell::text);
}

class ColumnReader {
public:
    ColumnReader(const Source& file, const CsvRequest& request)
        : file_(file), request_(request), layout_(find_column(file, request)),
          heading_(layout_.rows.cells.empty() ? CsvCell{} : layout_.rows.cell(layout_.index)),
          label_(request.number > 0 ? std::to_string(request.number) : in_quotes(request.name)) {}

    CsvColumn read() {
        CsvColumn column;
        check_units(column);
        const char decimal = request_.decimal != 0 ? request_.decimal : detect_decimal();
        for_each_cell([&](const CsvRows&, const CsvCell& cell) {
            column.values.push_back(is_missing_sample(cell.text) ? NAN : number(cell, decimal));
            column.offsets.push_back(static_cast<std::uint32_t>(cell.offset));
        });
        if (std::ranges::all_of(column.values, [](double value) { return std::isnan(value); })) {
            fail(heading_.offset, fmt::format("column {} has no numbers: the table has {} column{}", label_,
                                              layout_.width, layout_.width == 1 ? "" : "s"));
        }
        return column;
    }

private:
    [[noreturn]] void fail(std::size_t offset, std::string_view message) const {
        file_.fail(file_.place_of(offset), message);
    }

    /// In the heading, and in the rows above and under it.
    void check_units(CsvColumn& column) const {
        const auto report = [&](const CsvCell& cell, const std::optional<UnitDoubt>& doubt) {
            const std::string message = doubt ? fmt::format("column {} {}", label_, doubt->message) : "";
            if (doubt && doubt->refused)
                fail(cell.offset, message);
            if (doubt)
                column.warnings.push_back(file_.describe(file_.place_of(cell.offset), "warning: " + message));
        };
        report(heading_, doubt_of_heading(heading_.text, request_.name, request_.unit));
        report(layout_.above, doubt_of_cell_above(layout_.above.text, request_.unit));
        for (CsvRows rows = layout_.rows; rows.next();)
            if (const CsvCell cell = rows.cell(layout_.index); !is_passed_over(rows, cell))
                return report(cell, doubt_of_unit_cell(cell.text, request_.unit));
    }

    /// A comment, a note, or the header again.
    [[nodiscard]] bool is_passed_over(const CsvRows& row, const CsvCell& cell) const {
        return row.comment ||
               (is_missing_sample(cell.text) ? has_only_text(row) : cell.text == heading_.text);
    }

    template <class Visit>
    void for_each_cell(const Visit& visit) const {
        bool first = true;
        for (CsvRows rows = layout_.rows; rows.next();) {
            if (rows.open_quote) {
                fail(*rows.open_quote,
                     "this quote isn't closed on its line, so it would hide the rows below: "
                     "close it, or remove it");
            }
            const CsvCell cell = rows.cell(layout_.index);
            if (is_passed_over(rows, cell) || (std::exchange(first, false) && is_unit_cell(cell.text)))
                continue;
            if (!layout_.fits(rows))
                refuse_misfit(rows);
            visit(rows, cell);
        }
    }

    [[noreturn]] void refuse_misfit(const CsvRows& row) const {
        const std::string_view first =
            layout_.rows.cells.size() == layout_.width ? "the header" : "the first row";
        if (row.delimiter() == ' ') {
            fail(row.cells[0].offset, fmt::format("this row's cells don't match those of {}: separate the "
                                                  "columns with commas or tabs, and start a note with '# '",
                                                  first));
        }
        fail(row.cells[layout_.width].offset,
             fmt::format("this row has more cells than {}: give it as many, and if the numbers have decimal "
                         "commas, separate the columns with semicolons",
                         first));
    }

    /// From the column, or else from the other columns; 0 if no number tells.
    [[nodiscard]] char detect_decimal() const {
        DecimalEvidence own;
        for_each_cell([&](const CsvRows&, const CsvCell& cell) {
            own.add(cell.text);
            if (own.disagrees()) {
                fail(cell.offset,
                     fmt::format("column {} has both decimal points and decimal commas: use one", label_));
            }
        });
        if (own.mark() != 0)
            return own.mark();
        DecimalEvidence all;
        for_each_cell([&](const CsvRows& rows, const CsvCell&) {
            std::ranges::for_each(rows.cells, [&](const CsvCell& cell) { all.add(cell.text); });
        });
        return all.mark();
    }

    [[nodiscard]] double number(const CsvCell& cell, char decimal) const {
        // Spreadsheets separate with semicolons where the comma is the decimal mark.
        const char delimiter = layout_.rows.delimiter();
        const char usual = delimiter == ';' ? ',' : '.';
        const std::optional<double> value = cell_number(cell.text, decimal != 0 ? decimal : usual);
        if (!value) {
            fail(cell.offset, fmt::format("{} in column {} is not a number: leave a missing sample empty, "
                                          "start a note with '# ', and give the unit in the scenario",
                                          in_quotes(cell.text), label_));
        }
        // Between commas or blanks a point is a decimal point; tabs and semicolons go with either mark.
        const std::string_view doubtful = delimiter == ',' || delimiter == ' ' ? "," : ".,";
        if (decimal == 0 && cell.text.find_first_of(doubtful) != std::string::npos) {
            const double other = cell_number(cell.text, usual == '.' ? ',' : '.').value_or(*value);
            fail(cell.offset,
                 fmt::format(R"({} could be {} or {}: add decimal = "." or decimal = "," beside 'column' in )"
                             "the scenario",
                             in_quotes(cell.text), *value, other));
        }
        return *value;
    }

    const Source& file_;
    const CsvRequest& request_;
    CsvLayout layout_;
    CsvCell heading_;
    std::string label_; ///< of the column, in messages
};

} // namespace

std::vector<CsvHeading> read_csv_header(const Source& file) {
    // The last row of words over the numbers may be that of the units.
    const CsvRows last = find_column(file, {.number = 1}).rows;
    std::vector<CsvCell> above;
    for (CsvRows rows(file.text(), last.delimiter());
         !last.cells.empty() && rows.next() && rows.cells[0].offset < last.cells[0].offset;) {
        above = rows.comment ? above : rows.cells;
    }
    const auto is_unit = [](const CsvCell& cell) { return cell.text.empty() || is_unit_cell(cell.text); };
    const bool has_units =
        above.size() > 1 && above.size() >= last.cells.size() && std::ranges::all_of(last.cells, is_unit);
    std::vector<CsvHeading> headings;
    for (const CsvCell& cell : has_units ? above : last.cells) {
        auto [name, unit] = split_heading(cell.text);
        const std::string under = has_units ? last.cell(headings.size()).text : "";
        if (!under.empty())
            unit = under.ends_with(']') || under.starts_with('(') ? split_heading(under).second
                                                                  : std::string_view(under);
        headings.push_back(
            {std::string(trim(name.substr(name.starts_with('#') ? 1 : 0))), std::string(trim(unit))});
    }
    return headings;
}

CsvColumn read_csv_column(const Source& file, const CsvRequest& request) {
    return ColumnReader(file, request).read();
}

} // namespace stepwell::model
