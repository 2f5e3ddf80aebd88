#include "model/data/csv_rows.hpp"

#include "model/data/csv_number.hpp"
#include "model/text.hpp"

#include <algorithm>

namespace stepwell::model {
namespace {

constexpr std::size_t cell_limit = 16'384; // a spreadsheet's width

std::string cell_ends(char delimiter) {
    return {'\n', delimiter, delimiter == ' ' ? '\t' : delimiter};
}

} // namespace

CsvRows::CsvRows(std::string_view text, char delimiter)
    : text_(text), delimiter_(delimiter), quoted_("", cell_ends(delimiter), "\""),
      plain_("", cell_ends(delimiter), "") {}

bool CsvRows::next() {
    for (cells.clear(); cells.empty() && at_ < text_.size();) {
        open_quote.reset();
        while (read_cell()) {
        }
        width = cells.size();
        while (!cells.empty() && cells.back().text.empty())
            cells.pop_back();
    }
    return !cells.empty();
}

CsvCell CsvRows::cell(std::size_t index) const {
    return index < cells.size() ? cells[index] : CsvCell{"", cells.back().offset};
}

bool CsvRows::read_cell() {
    at_ = std::min(text_.find_first_not_of(delimiter_ == '\t' ? " " : " \t", at_), text_.size());
    CsvCell cell{"", at_};
    std::string_view rest = text_.substr(at_);
    comment = cells.empty() ? rest.starts_with("# ") || rest.starts_with("```") : comment;
    rest.remove_prefix(rest.starts_with("=\"") ? 1 : 0); // how Excel keeps a number as text
    const auto split = [&](Splitter& splitter) {
        const char* end = rest.data();
        splitter(end, rest.data() + rest.size(), cell.text);
        at_ = static_cast<std::size_t>(end - text_.data());
    };
    split(rest.starts_with('"') && !comment ? quoted_ : plain_);
    if (holds_rows(cell.text)) {
        open_quote = cell.offset;
        split(plain_);
    }
    const std::string plain = plain_text(cell.text);
    cell.text = trim(plain).substr(trim(plain).starts_with('\'') ? 1 : 0);
    if (cells.size() < cell_limit)
        cells.push_back(std::move(cell));
    return at_ < text_.size() && text_[at_ - 1] != '\n';
}

/// A note may have several lines, but not lines with a number between delimiters.
bool CsvRows::holds_rows(std::string_view cell) const {
    if (cell.find('\n') == std::string_view::npos)
        return false;
    Splitter splitter = plain_;
    std::string piece;
    for (const char* at = cell.data(); splitter(at, cell.data() + cell.size(), piece);)
        if (is_cell_number(trim(piece)))
            return cell.find_first_of(cell_ends(delimiter_).substr(1)) != std::string_view::npos;
    return false;
}

} // namespace stepwell::model
