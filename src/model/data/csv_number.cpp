#include "model/data/csv_number.hpp"

#include "model/text.hpp"

#include <algorithm>
#include <string>

namespace stepwell::model {
namespace {

/// 1,234,567 or 1 234 or 1'234: one to three digits, not starting with 0, then threes.
bool is_grouped(std::string_view whole, char decimal) {
    const std::size_t first = whole.find_first_not_of("0123456789");
    const char separator = whole[first];
    if (first == 0 || first > 3 || whole[0] == '0' || (whole.size() - first) % 4 != 0 ||
        separator == decimal || std::string_view(".,' ").find(separator) == std::string_view::npos) {
        return false;
    }
    for (std::size_t i = first; i < whole.size(); ++i)
        if ((i - first) % 4 == 0 ? whole[i] != separator : !is_digit(whole[i]))
            return false;
    return true;
}

} // namespace

std::optional<double> cell_number(std::string_view cell, char decimal) {
    if (const std::optional<double> plain = to_number(cell);
        plain && (decimal == '.' || cell.find('.') == std::string_view::npos)) {
        return plain;
    }
    std::string text;
    if (cell.size() > 2 && cell.starts_with('(') && cell.ends_with(')')) { // an accountant's minus
        text = "-";
        cell = cell.substr(1, cell.size() - 2);
    } else if (cell.starts_with('-') || cell.starts_with('+')) {
        text = cell.front();
        cell.remove_prefix(1);
    }
    const std::string_view whole = cell.substr(0, std::min(cell.find(decimal), cell.find_first_of("eE")));
    if (!std::ranges::all_of(whole, is_digit) &&
        (!is_grouped(whole, decimal) || cell.find_first_of("eE") != std::string_view::npos)) {
        return std::nullopt;
    }
    std::ranges::copy_if(whole, std::back_inserter(text), is_digit);
    std::ranges::replace_copy(cell.substr(whole.size()), std::back_inserter(text), decimal, '.');
    return to_number(text);
}

bool is_cell_number(std::string_view cell) {
    return cell_number(cell, '.') || cell_number(cell, ',');
}

bool is_missing_sample(std::string_view cell) {
    cell.remove_prefix(cell.size() == 4 && cell[0] == '-' ? 1 : 0);
    return cell.empty() || (cell.size() == 3 && !is_digit(cell[2]) && lower_case(cell) == "nan");
}

void DecimalEvidence::add(std::string_view cell) {
    const bool with_point = cell_number(cell, '.').has_value();
    const bool with_comma = cell_number(cell, ',').has_value();
    point_ = point_ || (with_point && !with_comma);
    comma_ = comma_ || (with_comma && !with_point);
}

char DecimalEvidence::mark() const {
    if (point_ == comma_)
        return 0;
    return point_ ? '.' : ',';
}

} // namespace stepwell::model
