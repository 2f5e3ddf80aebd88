#include "cli/findings.hpp"

#include "analysis/compare/worst_groups.hpp"
#include "analysis/words.hpp"
#include "report/format.hpp"
#include "report/output.hpp"
#include "report/run_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace stepwell::cli {

namespace {

std::string wrapped(std::string_view sentences, std::string_view indent) {
    constexpr std::size_t width = 100;
    std::string lines;
    std::size_t used = 0;
    while (!sentences.empty()) {
        const std::string_view word = sentences.substr(0, sentences.find(' '));
        sentences.remove_prefix(std::min(sentences.size(), word.size() + 1));
        const bool breaks = used > 0 && used + 1 + word.size() > width;
        if (used > 0)
            lines += breaks ? "\n" + std::string(indent) : " ";
        used = (breaks ? indent.size() : used + 1) + word.size();
        lines += word;
    }
    return lines + '\n';
}

} // namespace

void Page::add(std::string_view text, std::string_view markdown) {
    if (!text.empty())
        text_ += (text_.empty() ? "" : "\n") + std::string(text);
    markdown_ += (markdown_.empty() ? "" : "\n") + std::string(markdown);
}

void Page::say(std::string_view sentences) {
    if (!sentences.empty())
        add(wrapped(report::one_line(sentences), ""), report::markdown_text(sentences) + '\n');
}

void Page::list(std::span<const std::string> items) {
    std::string text;
    std::string markdown;
    for (const std::string& item : items) {
        text += wrapped(report::one_line(item), "  ");
        markdown += "- " + report::markdown_text(item) + '\n';
    }
    if (!items.empty())
        add(text, markdown);
}

void Page::table(const report::Table& rows) {
    if (!rows.empty())
        add(rows.text(), rows.markdown());
}

void Page::code(std::string_view language, std::string_view lines) {
    std::string indented = "    ";
    for (const char c : lines)
        indented += c == '\n' ? "\n    " : std::string(1, c);
    add(indented + '\n', fmt::format("```{}\n{}\n```\n", language, lines));
}

void Page::section(std::string_view title) {
    add("", fmt::format("## {}\n", title));
}

void Page::picture(std::string_view caption, std::string_view file) {
    add("", fmt::format("![{}]({})\n", caption, file));
}

void check_folder_of_results(const std::filesystem::path& folder, std::span<const std::string> files,
                             const Job& job) {
    report::check_output_folder(folder);
    if (std::error_code ignored; std::filesystem::is_directory(folder, ignored))
        for (const std::string& file : files)
            report::check_output(folder / file, job.inputs);
}

analysis::Pulse pulse_of(Progress& progress) {
    return [&progress](double fraction) { progress.update_or_throw(fraction); };
}

std::string pace_text(const engine::Settings& settings, const model::Model& model) {
    return settings.error_controlled() ? "rtol " + report::number(settings.rtol)
                                       : report::quantity(settings.step, model.time_unit.text);
}

std::string legend_text(std::string_view method, const engine::Settings& settings,
                        const model::Model& model) {
    return fmt::format("{}{}, {}{}", method, settings.method == nullptr ? ", chosen automatically" : "",
                       settings.error_controlled() ? "" : "step ", pace_text(settings, model));
}

std::string error_text(double value, double doubt, const model::Unit& unit, int digits) {
    if (std::isnan(value))
        return "unknown";
    if (analysis::is_unresolved(value, doubt))
        return "< " + report::quantity(analysis::round_up((value + doubt) / unit.factor, 1), unit.text);
    // No more digits than the reference vouches for.
    const double sound = doubt > 0 ? std::floor(std::log10(value / doubt)) + 1 : digits;
    return report::quantity(value / unit.factor, unit.text,
                            static_cast<int>(std::min<double>(digits, sound)));
}

std::vector<std::size_t> moving_states(const model::Model& model) {
    std::vector<std::size_t> shown;
    for (std::size_t g = 0; g < model.groups.size(); ++g)
        if (model.groups[g].kind == model::Group::Kind::state && !model.groups[g].held)
            shown.push_back(g);
    return shown;
}

std::string reference_text(const analysis::Truth& truth, const model::Model& model) {
    std::string text = "Reference: " + truth.description;
    if (truth.trusted_until)
        text += ", known only until " + analysis::moment(model, *truth.trusted_until, 4);
    std::vector<std::string> own;
    std::vector<double> errors;
    errors.reserve(model.groups.size());
    for (const model::Group& group : model.groups)
        errors.push_back(analysis::length(truth.own_error, group));
    for (const std::size_t g : analysis::worst_groups(model, truth, moving_states(model), {&errors, 1}, 3)) {
        const model::Group& group = model.groups[g];
        const double error = errors[g] / group.unit.factor;
        if (truth.kind == analysis::ReferenceKind::numerical && !std::isnan(error))
            own.push_back(report::quantity(error, group.unit.text, 1) + " in " + group.name);
    }
    return own.empty() ? text + "." : fmt::format("{}. Its own error: about {}.", text, fmt::join(own, ", "));
}

report::Json by_group(const model::Model& model, const std::function<double(std::size_t group)>& value_in_si,
                      model::Measure measure) {
    report::Json::Object values;
    for (std::size_t g = 0; g < model.groups.size(); ++g) {
        const model::Unit& unit = model.groups[g].unit;
        values.emplace_back(model.groups[g].name, measure == model::Measure::value
                                                      ? unit.shown(value_in_si(g))
                                                      : value_in_si(g) / unit.factor);
    }
    return values;
}

report::Json reference_json(const analysis::Truth& truth, const model::Model& model) {
    return report::Json::Object{
        {"reference", analysis::name_of(truth.kind)},
        {"reference_error",
         by_group(model, [&](std::size_t g) { return analysis::length(truth.own_error, model.groups[g]); })},
        {"trusted_until", report::time_json(model, truth.trusted_until)},
        {"notes", report::Json::Array(truth.notes.begin(), truth.notes.end())}};
}

report::Json member_json(const analysis::SweepPlan& plan, std::uint64_t member) {
    report::Json::Object values;
    for (std::size_t i = 0; i < plan.varied().size(); ++i)
        values.emplace_back(plan.varied()[i].name, plan.varied()[i].scale.shown(plan.value(i, member)));
    return values;
}

} // namespace stepwell::cli
