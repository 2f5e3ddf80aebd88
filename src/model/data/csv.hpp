// A column of numbers from a CSV file, as spreadsheets and instruments save it.
#pragma once

#include "model/source.hpp"
#include "model/units/units.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace stepwell::model {

struct CsvRequest {
    std::string name;       ///< in the header, in plain characters
    std::size_t number = 0; ///< from 1, in place of a name
    Unit unit;              ///< a unit that the file states for the column must be this one
    char decimal = 0;       ///< '.' or ','; 0: tell from the numbers
};

struct CsvColumn {
    std::vector<double> values;         ///< as written, one a row; NaN for a missing sample
    std::vector<std::uint32_t> offsets; ///< of each in the file
    std::vector<std::string> warnings;  ///< ready to print
};

struct CsvHeading {
    std::string name;
    std::string unit; ///< from "F (kN)", or from a row of units under it
};

/// None if the file has no header. Throws InputError.
std::vector<CsvHeading> read_csv_header(const Source& file);

/// Throws InputError, pointing into the file.
CsvColumn read_csv_column(const Source& file, const CsvRequest& request);

} // namespace stepwell::model
