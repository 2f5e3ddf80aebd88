// degC and degF are absolute: "5 degC" is 278.15 K. These rules keep that offset out of differences.
#pragma once

#include "model/expression/syntax.hpp"

namespace stepwell::model {

struct Model;

/// Whether it is a number in degC or degF.
bool is_absolute_temperature(const Syntax& syntax);

/// Makes -5[degC] one number, and throws Mistake where such a number is scaled or added to something.
void fold_temperatures(Syntax& formula);

/// For a tolerance, a bound or a spread: "5 degC" becomes 5 K.
void read_as_difference(Syntax& formula);

/// Throws Mistake where absolute temperatures are added up, or their difference is taken for one.
void check_temperature_sums(const Model& model);

} // namespace stepwell::model
