// Where a column is in a CSV file: the delimiter, the header, and the first row of numbers.
#pragma once

#include "model/data/csv.hpp"
#include "model/data/csv_rows.hpp"

#include <cstddef>
#include <string_view>
#include <utility>

namespace stepwell::model {

struct CsvLayout {
    CsvRows rows;          ///< standing on the header, or at the start if there is none
    std::size_t index = 0; ///< of the column
    std::size_t width = 0; ///< of the header, or else of the first row
    CsvCell above{};       ///< the cell over a named heading, which may be its unit

    /// Whether the row has no cell too many; between blanks, none too few either. A note beside the table is
    /// harmless, unless it may be a cell that a stray delimiter pushed there.
    [[nodiscard]] bool fits(const CsvRows& row) const;
};

/// With the delimiter that makes the most sense of the file's numbers. Throws InputError.
CsvLayout find_column(const Source& file, const CsvRequest& request);

/// "F (kN)", "F [kN]" or "F, kN" as its name and its unit.
std::pair<std::string_view, std::string_view> split_heading(std::string_view heading);
/// Whether the name is all of the heading, in any letter case.
bool is_whole_heading(std::string_view heading, std::string_view name);

} // namespace stepwell::model
