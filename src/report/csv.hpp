// CSV whose numbers read back to the same bits, in any locale.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace stepwell::report {

/// Builds rows in memory. Hand `rows()` to an `OutputFile` and `clear()` as often as you like.
class Csv {
public:
    Csv& number(double value);
    Csv& integer(std::uint64_t value);
    /// Quoted where needed, and never something that a spreadsheet would take for a formula.
    Csv& text(std::string_view value);
    Csv& blank();
    /// Ends a row of one cell or more.
    void end_row();

    [[nodiscard]] std::string_view rows() const { return {buffer_.data(), size_}; }
    void clear() { size_ = 0; }

private:
    char* room_for(std::size_t bytes);
    Csv& end_cell(char* end);

    std::string buffer_;
    std::size_t size_ = 0;
};

} // namespace stepwell::report
