#include "report/csv.hpp"

#include "report/format.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>

namespace stepwell::report {
namespace {

constexpr std::size_t longest_number = 32;

std::string csv_cell(std::string_view value) {
    std::string cell = printable(value);
    if (cell.find_first_of("=+-@\t") == 0)
        cell.insert(0, 1, '\'');
    if (cell.find_first_of(",;\"\n\t") == std::string::npos)
        return cell;
    std::string quoted = "\"";
    for (const char c : cell)
        quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"';
}

} // namespace

char* Csv::room_for(std::size_t bytes) {
    if (size_ + bytes + 1 > buffer_.size())
        buffer_.resize(2 * (size_ + bytes + 1));
    return buffer_.data() + size_;
}

Csv& Csv::end_cell(char* end) {
    *end = ',';
    size_ = static_cast<std::size_t>(end + 1 - buffer_.data());
    return *this;
}

Csv& Csv::number(double value) {
    if (std::isnan(value)) // its sign depends on the instruction that made it
        return text("nan");
    return end_cell(fmt::format_to(room_for(longest_number), FMT_COMPILE("{}"), value));
}

Csv& Csv::integer(std::uint64_t value) {
    return end_cell(fmt::format_to(room_for(longest_number), FMT_COMPILE("{}"), value));
}

Csv& Csv::text(std::string_view value) {
    const auto plain = [](char c) { return c >= 'a' && c <= 'z'; };
    if (std::ranges::all_of(value, plain))
        return end_cell(std::ranges::copy(value, room_for(value.size())).out);
    const std::string cell = csv_cell(value);
    return end_cell(std::ranges::copy(cell, room_for(cell.size())).out);
}

Csv& Csv::blank() {
    return end_cell(room_for(0));
}

void Csv::end_row() {
    buffer_[size_ - 1] = '\n';
}

} // namespace stepwell::report
