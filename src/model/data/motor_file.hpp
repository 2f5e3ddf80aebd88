// A rocket motor's thrust curve in the RASP format (.eng): ';' comments, a line that describes the motor,
// then a time in seconds and a thrust in newtons on each line.
#pragma once

#include "model/data/csv.hpp"

#include <array>

namespace stepwell::model {

/// The times and the thrusts, from the (0, 0) that the format leaves out. Throws InputError.
std::array<CsvColumn, 2> read_motor_file(const Source& file);

} // namespace stepwell::model
