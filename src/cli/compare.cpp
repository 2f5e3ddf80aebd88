// stepwell compare: each method at each step, beside the reference.
#include "cli/compare_files.hpp"
#include "cli/compare_report.hpp"
#include "cli/run_recorders.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace stepwell::cli {
namespace {

/// An error-controlled method runs once, however many steps there are.
std::vector<engine::Settings> runs_to_compare(const Job& job) {
    if (job.methods.empty())
        return {job.settings};
    std::vector<engine::Settings> runs;
    for (const MethodInfo* method : job.methods) {
        if (job.steps.empty() || job.settings_for(method, 0).error_controlled()) {
            runs.push_back(job.settings_for(method, 0));
            continue;
        }
        for (const double step : job.steps)
            runs.push_back(job.settings_for(method, step));
    }
    return runs;
}

/// A method that doesn't apply is a row of the table; what no method could run is bad input.
void check_comparison(const Arguments& arguments, const Job& job, std::span<const engine::Settings> runs) {
    constexpr std::uint64_t most_members = 12;
    if (job.plan.members() > most_members)
        throw model::InputError(
            fmt::format("compare sets at most {} members side by side, and --vary makes {}; "
                        "for more, use stepwell sweep or stepwell advise",
                        most_members, job.plan.members()));
    for (const double step : job.steps)
        if (std::ranges::count(job.steps, step) > 1)
            throw model::InputError(fmt::format("--step: {:g} is given twice", step));
    for (const std::string_view option : {"every", "columns"})
        if (arguments.has(option) && !arguments.has("out"))
            warn(fmt::format("--{} has no effect without --out", option));
    for (const engine::Settings& run : runs) {
        engine::Settings any_method = run;
        any_method.method = run.error_controlled() ? nullptr : find_method("euler");
        const auto refusal = engine::refusal(*job.compiled, any_method, job.overrides_for(0));
        if (!refusal || (run.method != nullptr && run.error_controlled() && job.model->depends_on_step()))
            return;
    }
    throw model::InputError(
        engine::refusal(*job.compiled, runs.front(), job.overrides_for(0)).value_or("no run can start"));
}

analysis::Problem member_problem(const Job& job, std::uint64_t member) {
    return {job.model, job.compiled, job.overrides_for(member)};
}

int compare_scenario(const Arguments& arguments) {
    const Job job = load_job(arguments, Takes::all);
    const std::vector<engine::Settings> runs = runs_to_compare(job);
    check_comparison(arguments, job, runs);
    const analysis::Reference first(member_problem(job, 0), job.settings);
    std::optional<CompareFiles> files;
    if (const auto folder = arguments.value("out"))
        files.emplace(job, *folder, runs, first.kind() != analysis::ReferenceKind::none);

    std::vector<ComparedMember> members;
    for (std::uint64_t member = 0; member < job.plan.members(); ++member) {
        Progress progress("comparing");
        const analysis::Pulse pulse = pulse_of(progress);
        const analysis::Problem problem = member_problem(job, member);
        const analysis::Reference reference =
            member == 0 ? first : analysis::Reference(problem, job.settings);
        const analysis::ComparisonWatch watch =
            files ? files->watch(member, problem) : analysis::ComparisonWatch{};
        members.push_back({.comparison = analysis::compare(problem, reference, runs, watch, pulse)});
        if (member > 0)
            members.back().change = analysis::model_change(*job.model, first, reference, job.settings, pulse);
    }

    Page page;
    page.say(heading(job) + (job.settings.precision == engine::Precision::float32 ? ", in float" : ""));
    write_comparison(page, job, members);
    if (files)
        page.say(fmt::format("Wrote to {}: {}", *arguments.value("out"),
                             fmt::join(files->finish(members.front().comparison.truth.kind), ", ")));
    job.json ? print(comparison_json(job, members)) : print(page.text());
    for (std::size_t i = 0; i < members.size(); ++i)
        for (const std::string& remark : members[i].comparison.truth.notes)
            warn(job.plan.varied().empty() ? remark
                                           : fmt::format("with {}, {}", job.plan.describe(i), remark));
    return exit_done;
}

} // namespace

Command compare_command() {
    return {
        .name = "compare",
        .summary = "run each method at each step, and measure it against the reference",
        .operands = {scenario_operand()},
        .options =
            shared_options({"settings", "every", "columns", "json", "vary", "members", "seed"},
                           {{"out", "DIR", "write each run and the reference as CSV, and each plot as PNG"}}),
        .examples = {{"stepwell compare spring --out results",
                      "the file's methods, with CSV files and plots"},
                     {"stepwell compare orbit --method verlet,rk4 --step 10,60", "two methods at two steps"},
                     {"stepwell compare projectile --vary drag=0,0.2",
                      "a change of model beside the methods' errors"}},
        .action = compare_scenario,
    };
}

} // namespace stepwell::cli
