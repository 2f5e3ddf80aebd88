#include "report/text/text_table.hpp"

#include "model/text.hpp"
#include "report/format.hpp"

#include <algorithm>
#include <utility>

namespace stepwell::report {

TextTable::TextTable(std::vector<Heading> headings) : headings_(std::move(headings)) {}

void TextTable::add_row(std::vector<std::string> cells) {
    cells.resize(headings_.size());
    rows_.push_back({.cells = std::move(cells), .runs_on = false});
}

void TextTable::add_remark(std::vector<std::string> cells) {
    cells.resize(std::min(cells.size(), headings_.size()));
    rows_.push_back({.cells = std::move(cells), .runs_on = true});
}

TextTable::Row TextTable::heading_row() const {
    Row row;
    for (const Heading& heading : headings_)
        row.cells.push_back(heading.text);
    return row;
}

std::string TextTable::text(int indent) const {
    std::vector<Row> lines = rows_;
    if (std::ranges::any_of(headings_, [](const Heading& heading) { return !heading.text.empty(); }))
        lines.insert(lines.begin(), heading_row());

    std::vector<std::size_t> widths(headings_.size());
    for (Row& line : lines) {
        for (std::size_t i = 0; i < line.cells.size(); ++i) {
            line.cells[i] = one_line(line.cells[i]);
            if (!line.runs_on_from(i))
                widths[i] = std::max(widths[i], model::display_width(line.cells[i]));
        }
    }

    std::string text;
    for (const Row& line : lines) {
        std::string shown(static_cast<std::size_t>(indent), ' ');
        for (std::size_t i = 0; i < line.cells.size(); ++i) {
            const std::string& cell = line.cells[i];
            const std::string padding(line.runs_on_from(i) ? 0 : widths[i] - model::display_width(cell), ' ');
            shown += headings_[i].align == Align::right ? padding + cell : cell + padding;
            if (widths[i] > 0)
                shown += "  ";
        }
        shown.erase(shown.find_last_not_of(' ') + 1);
        text += shown + '\n';
    }
    return text;
}

std::string TextTable::markdown() const {
    const auto line_of = [this](const Row& row) {
        std::string line = "|";
        for (std::size_t i = 0; i < headings_.size(); ++i)
            line += ' ' + (i < row.cells.size() ? markdown_text(row.cells[i]) : "") + " |";
        return line + '\n';
    };
    std::string text = line_of(heading_row()) + '|';
    for (const Heading& heading : headings_)
        text += heading.align == Align::right ? "--:|" : "---|";
    text += '\n';
    for (const Row& row : rows_)
        text += line_of(row);
    return text;
}

} // namespace stepwell::report
