// Values typed on the command line or into the viewer. Each may be a number, a quantity ("16ms", "1/60 s") or
// an expression ("pi/4"), and comes back in SI units, finite. A mistake throws InputError, whose message
// starts with `what`, the option's name.
#pragma once

#include "model/model.hpp"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell::model {

/// Splits at the commas outside brackets, and trims the items. An empty item is an error.
std::vector<std::string> split_list(std::string_view text, std::string_view what);

/// A number with no dimension: rtol, playback.
double parse_number(std::string_view text, std::string_view what);

/// A duration or a start, of either sign. A bare number is seconds. It may read parameters.
double parse_time(const Model& model, std::string_view text, std::string_view what,
                  std::span<const Override> overrides = {});
/// A step or another positive interval, which may also be a frequency: "60 Hz".
double parse_interval(const Model& model, std::string_view text, std::string_view what,
                      std::span<const Override> overrides = {});

/// A tolerance or a bound of the same dimension as `unit` (a column's, a group's, or Model::time_unit
/// itself). A bare number is SI.
double parse_value(const Model& model, std::string_view text, const Unit& unit, std::string_view what);

/// The parameter scalar called `name` ("k", "wind.x"), or an error with a suggestion.
std::size_t find_parameter(const Model& model, std::string_view name, std::string_view what);
/// A value for that scalar. A bare number other than 0 is refused where the file doesn't use the SI unit.
double parse_parameter_value(const Model& model, std::size_t scalar, std::string_view text,
                             std::string_view what, Measure measure = Measure::value);
/// `--set NAME=VALUE`: one override, or one for each component of "wind=[1, 2]".
std::vector<Override> parse_set(const Model& model, std::string_view assignment);
/// Every `--set`. A value may read parameters as the others set them, but none of the `varied` scalars.
std::vector<Override> parse_sets(const Model& model, std::span<const std::string> assignments,
                                 std::span<const Override> varied = {});

/// `--atol 1e-9` or `--atol r=1m,r'=1mm/s`: one tolerance for each integrated scalar. A state's tolerance,
/// per second, is also its velocity's unless that is named. States that aren't named keep the file's.
std::vector<double> parse_atol(const Model& model, std::string_view text);

/// The file's, or else the library's default for the precision.
double default_rtol(const Model& model, bool single_precision);

/// The shortest text that reads back to the same bits, in any locale.
std::string format_number(double value);

} // namespace stepwell::model
