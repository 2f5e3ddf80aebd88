// stepwell advise: the cheapest method and step that keep within a budget of errors.
#include "cli/advise_files.hpp"
#include "cli/outputs.hpp"
#include "cli/run_recorders.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace stepwell::cli {
namespace {

analysis::Question read_question(const Arguments& arguments, const Job& job) {
    analysis::Question question{.span = job.settings,
                                .budget = analysis::parse_budget(*job.model, arguments.values("within")),
                                .methods = job.methods,
                                .ticks = job.steps,
                                .rtol_is_given = arguments.has("rtol"),
                                .plan = job.plan,
                                .threads = job.threads};
    question.span.fixed = arguments.has("fixed") && job.settings.fixed;
    if (question.budget.empty() && job.steps.size() < 2)
        throw model::InputError(
            fmt::format("advise needs to know what matters: add a bound such as --within {}=1%, "
                        "or give several steps to see how the behaviour differs",
                        job.model->groups.front().name));
    if (question.budget.empty() && !job.plan.varied().empty())
        throw model::InputError("--vary needs a bound to hold over the range: add --within");
    if (question.rtol_is_given && (!job.steps.empty() || question.span.fixed))
        throw model::InputError(
            "--rtol is for error-controlled steps, so it can't go with --step or --fixed");
    if (job.settings.duration == 0)
        throw model::InputError("advise needs a duration other than 0");
    const double step = job.steps.empty() ? std::abs(job.settings.duration) : std::ranges::min(job.steps);
    const engine::Settings any_method = analysis::fixed_settings(job.settings, find_method("euler"), step);
    if (const auto refusal = engine::refusal(*job.compiled, any_method, job.overrides_for(0)))
        throw model::InputError(*refusal);
    return question;
}

std::string shell_word(std::string_view word) {
    const auto plain = [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               std::string_view("-_./=+,:").find(static_cast<char>(c)) != std::string_view::npos;
    };
    if (std::ranges::all_of(word, plain))
        return std::string(word);
    std::string quoted = "'";
    for (const char c : word)
        quoted += c == '\'' ? "'\\''" : std::string(1, c == '\n' ? ' ' : c);
    return quoted + "'";
}

std::string words_for_the_problem(const Arguments& arguments) {
    std::string words = shell_word(arguments.operands().front());
    for (const std::string_view option :
         {"set", "start", "duration", "precision", "largest-step", "first-step"})
        for (const std::string& value : arguments.values(option))
            words += fmt::format(" --{} {}", option, shell_word(value));
    return words;
}

/// For the methods that were named; otherwise for a game's usual one, and the best.
analysis::Comparison behaviour_at_ticks(const AdviceReport& found, const analysis::Pulse& pulse) {
    const Job& job = found.job;
    std::vector<const MethodInfo*> methods = job.methods;
    const analysis::Choice* best = found.advice.best ? &found.advice.choices[*found.advice.best] : nullptr;
    if (methods.empty()) {
        methods.push_back(find_method(job.model->positions > 0 ? "semi-implicit-euler" : "euler"));
        if (best != nullptr && best->settings.method != methods.front())
            methods.push_back(best->settings.method);
    }
    std::vector<engine::Settings> runs;
    for (const MethodInfo* method : methods)
        for (const double step : job.steps)
            runs.push_back(analysis::fixed_settings(job.settings, method, step));
    const analysis::Problem problem{job.model, job.compiled,
                                    job.overrides_for(best != nullptr ? best->verdict.worst_member : 0)};
    return analysis::compare(problem, {problem, job.settings}, runs, {}, pulse);
}

int advise_on_scenario(const Arguments& arguments) {
    const Job job = load_job(arguments, Takes::none);
    AdviceReport found{.job = job,
                       .question = read_question(arguments, job),
                       .shell_words = words_for_the_problem(arguments)};
    const Outputs outputs = checked_outputs(arguments, job);
    const std::optional<std::string> folder = arguments.value("out");
    if (folder)
        check_advice_folder(*folder, job);
    {
        Progress progress("searching");
        if (!found.question.budget.empty())
            found.advice = analysis::advise(problem_for(job), found.question, pulse_of(progress));
        if (job.steps.size() > 1)
            found.behaviour = behaviour_at_ticks(found, pulse_of(progress));
    }

    Page page;
    page.say(heading(job));
    write_advice(page, found);
    if (outputs.plot)
        outputs.write_plot(work_precision_figure(found));
    if (folder)
        page.say(
            fmt::format("Wrote to {}: {}", *folder, fmt::join(write_advice_files(*folder, found), ", ")));
    job.json ? print(advice_json(found)) : print(page.text() + outputs.written());
    std::ranges::for_each(found.advice.truth.notes, warn);
    const bool met = found.advice.best || found.question.budget.empty();
    if (!met && job.json)
        complain(found.advice.why_none);
    return met ? exit_done : exit_failed;
}

} // namespace

Command advise_command() {
    return {
        .name = "advise",
        .summary = "find the cheapest method and step that keep the errors within your bounds",
        .operands = {scenario_operand()},
        .options = shared_options(
            {"settings", "vary", "members", "seed", "threads", "json"},
            {{"within", "NAME=BOUND", "an error to keep within: x=1px, energy=0.1%, landing.t=1ms", true},
             {"plot", "FILE", "draw error against work, as .png or .svg"},
             {"out", "DIR", "write a Markdown report with its plots"}}),
        .examples = {{"stepwell advise spring --within x=1px", "any method, at any step"},
                     {"stepwell advise spring --within x=1px --step \"60 Hz\" --precision float",
                      "which method will do at a game's tick"},
                     {"stepwell advise projectile --within landing.r.x=1cm --vary drag=0..0.5:11",
                      "over a range of a parameter"},
                     {"stepwell advise spring --within x=1px --method rk4 --step 0.05",
                      "a check: exit status 0 if the budget holds, 1 if not"}},
        .action = advise_on_scenario,
    };
}

} // namespace stepwell::cli
