// The table of numbers in a program's output, among its title, header and closing remarks.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::analysis {

struct Sheet {
    using Cells = std::vector<std::string>;

    std::vector<Cells> headers; ///< each row that could be the header
    std::vector<Cells> rows;    ///< of one width
    std::vector<std::uint32_t> lines;
    char decimal = '.';
};

/// Empty, or any C library's spelling of NaN or infinity.
bool is_no_value(std::string_view cell);

/// Throws `model::InputError` if there is no table.
Sheet read_sheet(std::string_view bytes);

} // namespace stepwell::analysis
