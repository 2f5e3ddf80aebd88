// The rows and cells of a CSV file.
#pragma once

#include <boost/token_functions.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::model {

struct CsvCell {
    std::string text; ///< unquoted and trimmed, in plain characters
    std::size_t offset = 0;
};

/// The rows that hold something, one at a time. The delimiter ' ' stands for any run of blanks.
class CsvRows {
public:
    CsvRows(std::string_view text, char delimiter);

    bool next();

    [[nodiscard]] char delimiter() const { return delimiter_; }
    [[nodiscard]] CsvCell cell(std::size_t index) const;

    std::vector<CsvCell> cells;            ///< without the empty ones at the end
    std::size_t width = 0;                 ///< with them
    bool comment = false;                  ///< the row starts with "# "
    std::optional<std::size_t> open_quote; ///< the offset of a quote that would swallow later rows

private:
    using Splitter = boost::escaped_list_separator<char>;

    /// Whether another cell follows in the row.
    bool read_cell();
    [[nodiscard]] bool holds_rows(std::string_view cell) const;

    std::string_view text_;
    char delimiter_;
    Splitter quoted_;
    Splitter plain_; ///< a quote within a cell is text, as in 5" pipe
    std::size_t at_ = 0;
};

} // namespace stepwell::model
