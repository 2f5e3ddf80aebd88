// Each command's result as files. One takes its name only once it is whole, so earlier results survive a
// failure.
#pragma once

#include "api/commands.hpp"
#include "draw/figure.hpp"

#include <filesystem>

namespace stepwell::report {

// The recorders throw `model::InputError` before touching anything. The host must outlive them.

std::unique_ptr<api::RunRecorder> run_csv(const api::Job& job, const std::string& file,
                                          const api::Host& host);
/// `which` names the plot; empty means the first.
std::unique_ptr<api::RunRecorder> run_plot(const api::Job& job, const std::string& file,
                                           const std::string& which, const api::Host& host);

/// Each run and the reference as CSV, and each plot as PNG. With no folder, only the plots are made.
std::unique_ptr<api::CompareRecorder> compare_files(const api::Job& job,
                                                    const std::optional<std::filesystem::path>& folder,
                                                    bool has_reference, const api::Host& host);

/// With `resume`, it goes on from the rows of an unfinished sweep of the same inputs.
std::unique_ptr<api::SweepRecorder> sweep_csv(const analysis::Sweep& sweep, const std::string& file,
                                              bool resume, const api::Host& host);
std::unique_ptr<api::SweepRecorder> sweep_plot(const analysis::Sweep& sweep, const std::string& file,
                                               const std::string& which);
/// `which`, an EVENT.COLUMN, at every firing once a member has run for `after`. Empty means the first.
std::unique_ptr<api::SweepRecorder> bifurcation_plot(const analysis::Sweep& sweep, const std::string& file,
                                                     const std::string& which, double after,
                                                     const api::Host& host);
/// A hash of all that a sweep's rows depend on, but for the build.
std::uint64_t inputs_hash(const analysis::Sweep& sweep);
/// Differs between any two builds of the command.
std::string build_identity();

/// Throws `model::InputError` if the report couldn't be written there.
void check_advice_folder(const std::filesystem::path& folder, const model::Model& model,
                         const api::Host& host);
/// Returns the files' names.
std::vector<std::string> write_advice_files(const std::filesystem::path& folder,
                                            const api::AdviseResult& found, const std::string& export_line);

draw::Figure work_precision_figure(const api::AdviseResult& found);
draw::Figure convergence_figure(const api::ConvergeResult& result);
/// Each method's region, with the model's modes at each step.
draw::Figure stability_figure(const api::StabilityResult& result, const api::Host& host);
/// As PNG or SVG, by the file's extension.
void write_figure(const std::string& file, const draw::Figure& figure);

} // namespace stepwell::report
