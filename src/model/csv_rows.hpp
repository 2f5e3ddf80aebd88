// The rows and cells of a CSV file, and its header.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stepwell::model {

struct CsvCell {
    std::string text; ///< unquoted and trimmed, in plain characters
    std::size_t offset = 0;
};

/// The rows that hold something, one at a time. The delimiter ' ' stands for any run of blanks.
class CsvRows {
public:
    CsvRows(std::string_view text, char delimiter) : text_(text), delimiter_(delimiter) {}

    bool next();

    [[nodiscard]] char delimiter() const { return delimiter_; }
    [[nodiscard]] bool is_comment() const;
    [[nodiscard]] CsvCell cell(std::size_t index) const;
    /// The number of cells, with the empty ones at the end.
    [[nodiscard]] std::size_t width() const { return width_; }

    std::vector<CsvCell> cells; ///< without the empty ones at the end

private:
    [[nodiscard]] bool ends_cell(char c) const;
    void read_quoted(std::string& text);
    void read_cell();

    std::string_view text_;
    char delimiter_;
    std::size_t at_ = 0;
    std::size_t width_ = 0;
};

struct CsvHeader {
    CsvRows rows; ///< standing on the header
    std::vector<std::size_t> matches;
    CsvCell above; ///< the cell over the first match, if any
};

/// The last row that names the column before its numbers begin: a title above it may hold the name too.
std::optional<CsvHeader> find_header(CsvRows rows, const std::string& name);

/// "F (kN)" or "F [kN]" as its name and its unit.
std::pair<std::string_view, std::string_view> split_heading(std::string_view heading);
/// Whether the name is all of the heading, in any letter case.
bool is_whole_heading(std::string_view heading, std::string_view name);

} // namespace stepwell::model
