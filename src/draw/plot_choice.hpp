// Which plots a scenario has.
#pragma once

#include "model/model.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace stepwell::draw {

/// Those that suit the model: `path` (of vector states), `values`, one named after each scalar output,
/// `phase`, and given a reference `error`. An indexed scalar has `profile` and `field` before these, and
/// each other such group has one under its name.
std::vector<model::Plot> default_plots(const model::Model& model, bool has_reference);

/// Of an indexed scalar group: its profile, or with several indices its field.
model::Plot plot_across(const model::Model& model, std::size_t group);

/// The file's plots, then the default ones whose names they leave free.
std::vector<model::Plot> all_plots(const model::Model& model, bool has_reference);

/// The one named `which`; without a name, the file's plots if it has any, else the default ones.
std::vector<model::Plot> chosen_plots(const model::Model& model, bool has_reference, std::string_view which);

/// "(shows 4 of 200 states)", for a default plot of states that leaves some out; else the plot's own note.
std::string omission_from(const model::Model& model, const model::Plot& plot);

/// The state whose error is shown unless another is asked for: an index into `Model::groups`.
std::size_t leading_group(const model::Model& model);

} // namespace stepwell::draw
