// The numbers in the sentences that analyses hand back.
#pragma once

#include "model/model.hpp"

#include <string>

namespace stepwell::analysis {

/// An SI value in `unit`: "0.25 m".
std::string in_unit(double value, const model::Unit& unit, int digits = 3);
/// The same for a value rather than a difference, which matters in degC.
std::string value_in(double value, const model::Unit& unit, int digits = 6);
/// "t = 25.3 s"
std::string moment(const model::Model& model, double t, int digits = 6);
/// "13.8 ms", "0.316 s". In a file of plain numbers too, a step is given in seconds.
std::string interval(double seconds, int digits = 3);
/// "60 Hz"
std::string frequency(double seconds, int digits = 3);

/// `value` rounded to the nearest, towards zero, or away from it, to this many significant digits.
double round_nearest(double value, int digits);
double round_down(double value, int digits);
double round_up(double value, int digits);

} // namespace stepwell::analysis
