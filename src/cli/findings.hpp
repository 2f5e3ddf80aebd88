// What compare, converge, stability and advise share in showing their results.
#pragma once

#include "analysis/compare/gauge.hpp"
#include "cli/console.hpp"
#include "cli/job.hpp"
#include "report/json.hpp"
#include "report/table.hpp"

#include <span>
#include <string>
#include <vector>

namespace stepwell::cli {

/// Paragraphs, tables and code, for the terminal and for Markdown at once.
class Page {
public:
    /// A paragraph, unless empty.
    void say(std::string_view sentences);
    void list(std::span<const std::string> items);
    void table(const report::Table& rows);
    void code(std::string_view language, std::string_view lines);
    /// Only Markdown shows these.
    void section(std::string_view title);
    void picture(std::string_view caption, std::string_view file);

    [[nodiscard]] const std::string& text() const { return text_; }
    [[nodiscard]] const std::string& markdown() const { return markdown_; }

private:
    void add(std::string_view text, std::string_view markdown);

    std::string text_;
    std::string markdown_;
};

/// Throws `model::InputError` if one of these files couldn't be written there, or is an input. Touches
/// nothing.
void check_folder_of_results(const std::filesystem::path& folder, std::span<const std::string> files,
                             const Job& job);

/// Throws `Interrupted` after Ctrl-C.
analysis::Pulse pulse_of(Progress& progress);

/// "0.1 s", "rtol 1e-8"
std::string pace_text(const engine::Settings& settings, const model::Model& model);
/// "rk4, step 0.1 s"
std::string legend_text(std::string_view method, const engine::Settings& settings, const model::Model& model);
/// "104.109 px"; "< 2e-12 px" if the reference can't tell it from its own error; "unknown".
std::string error_text(double value, double doubt, const model::Unit& unit, int digits = 4);

/// The groups of the states that aren't held.
std::vector<std::size_t> moving_states(const model::Model& model);
/// "Reference: the exact solution.", with its own error if it is numerical.
std::string reference_text(const analysis::Truth& truth, const model::Model& model);

/// {NAME: number} for each group, in its own unit.
report::Json by_group(const model::Model& model, const std::function<double(std::size_t group)>& value_in_si,
                      model::Measure measure = model::Measure::difference);
/// reference, reference_error, trusted_until and notes.
report::Json reference_json(const analysis::Truth& truth, const model::Model& model);
/// {PARAMETER: number} of one member, in the parameters' own units.
report::Json member_json(const analysis::SweepPlan& plan, std::uint64_t member);

} // namespace stepwell::cli
