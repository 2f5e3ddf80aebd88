#include "cli/job.hpp"

#include "cli/console.hpp"
#include "cli/option_warnings.hpp"
#include "model/load/load.hpp"
#include "model/load/values.hpp"
#include "model/suggestions.hpp"
#include "report/format.hpp"

#include <fmt/format.h>
#include <tbb/info.h>

#include <algorithm>
#include <limits>
#include <set>

namespace stepwell::cli {
namespace {

using model::InputError;
using Overrides = std::vector<engine::Override>;

std::uint64_t positive_count(const Arguments& arguments, const std::string& option, std::uint64_t otherwise) {
    const auto text = arguments.value(option);
    const std::uint64_t count = text ? parse_count(*text, "--" + option) : otherwise;
    if (text && count == 0)
        throw InputError(fmt::format("--{} must be 1 or more", option));
    return count;
}

std::vector<std::string> listed(const Arguments& arguments, const std::string& option, Takes takes) {
    const std::vector<std::string> items = model::split_list(*arguments.value(option), "--" + option);
    if (takes == Takes::first && items.size() > 1)
        throw InputError(
            fmt::format("{} takes one {}, and the comma in '{}' makes {}; {}to see several side by "
                        "side, use: stepwell compare",
                        arguments.command(), option, *arguments.value(option), items.size(),
                        option == "step" ? "write decimals with a point, or " : ""));
    return items;
}

/// The file's list, as far as the command takes it.
template <class T>
std::vector<T> taken(std::vector<T> all, Takes takes) {
    if (takes != Takes::all)
        all.resize(std::min<std::size_t>(all.size(), takes == Takes::first ? 1 : 0));
    return all;
}

const MethodInfo* method_named(const std::string& name) {
    if (const MethodInfo* method = find_method(name))
        return method;
    std::vector<std::string_view> names(catalogue.size());
    std::ranges::transform(catalogue, names.begin(), &MethodInfo::name);
    throw InputError(fmt::format("--method: there is no method {}{}\nSee: stepwell methods",
                                 model::in_quotes(name), model::did_you_mean(name, names)));
}

std::vector<const MethodInfo*> read_methods(const Arguments& arguments, const model::Model& model,
                                            Takes takes) {
    std::vector<const MethodInfo*> methods;
    for (const std::string& name :
         arguments.has("method") ? listed(arguments, "method", takes) : taken(model.run.methods, takes)) {
        const MethodInfo* method = method_named(name);
        if (std::ranges::find(methods, method) != methods.end())
            throw InputError(fmt::format("--method: {} is named twice", method->name));
        methods.push_back(method);
    }
    return methods;
}

/// The settings that may read parameters.
struct RunTiming {
    std::vector<double> steps;
    std::optional<double> duration;
    double start = 0;
    std::optional<double> first_step;
    std::optional<double> largest_step;

    bool operator==(const RunTiming&) const = default;

    [[nodiscard]] engine::Settings laid_over(engine::Settings settings) const {
        settings.step = steps.empty() ? 0 : steps.front();
        settings.duration = duration.value_or(0);
        settings.start = start;
        settings.first_step = first_step.value_or(0);
        settings.largest_step = largest_step.value_or(0);
        return settings;
    }
};

RunTiming read_timing(const Arguments& arguments, const model::Model& model, Takes takes,
                      const Overrides& overrides) {
    const model::RunDefaults file = model::run_defaults(model, overrides);
    const auto read = [&](const std::string& option, auto parse, std::optional<double> otherwise) {
        const auto text = arguments.value(option);
        return text ? parse(model, *text, "--" + option, overrides) : otherwise;
    };
    RunTiming timing{.steps = taken(file.steps, arguments.has("step") ? Takes::none : takes),
                     .duration = read("duration", model::parse_time, file.duration),
                     .start = *read("start", model::parse_time, file.start),
                     .first_step = read("first-step", model::parse_interval, file.first_step),
                     .largest_step = read("largest-step", model::parse_interval, file.largest_step)};
    if (arguments.has("step"))
        for (const std::string& step : listed(arguments, "step", takes))
            timing.steps.push_back(model::parse_interval(model, step, "--step", overrides));
    return timing;
}

/// A NaN in each varied parameter finds any arithmetic on it, and a spread of members finds an `if`.
bool timing_varies(const Arguments& arguments, const Job& job, Takes takes, const RunTiming& plain) {
    if (job.plan.varied().empty())
        return false;
    Overrides poisoned = job.overrides;
    for (const analysis::Varied& varied : job.plan.varied())
        poisoned.push_back(
            {.parameter = varied.parameter, .value = std::numeric_limits<double>::quiet_NaN()});
    try {
        bool same = read_timing(arguments, *job.model, takes, poisoned) == plain;
        const std::uint64_t last = job.plan.members() - 1;
        const std::uint64_t probes = std::clamp<std::uint64_t>(last, 1, 100);
        for (std::uint64_t i = 0; same && i <= probes; ++i)
            same = read_timing(arguments, *job.model, takes, job.overrides_for(last * i / probes)) == plain;
        return !same;
    } catch (const InputError&) {
        return true;
    }
}

bool read_choice(const Arguments& arguments, const std::string& option, std::string_view yes,
                 std::string_view no, bool otherwise) {
    std::string text = arguments.value(option).value_or(std::string(otherwise ? yes : no));
    for (char& c : text)
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    if (text != yes && text != no)
        throw InputError(
            fmt::format("--{}: expected {} or {}, not {}", option, yes, no, model::in_quotes(text)));
    return text == yes;
}

/// All but the method and the times.
engine::Settings read_settings(const Arguments& arguments, const model::Model& model) {
    engine::Settings settings;
    const bool single = read_choice(arguments, "precision", "float", "double", model.run.single_precision);
    if (single)
        settings.precision = engine::Precision::float32;
    settings.fixed = read_choice(arguments, "fixed", "true", "false", model.run.fixed);
    settings.rtol = arguments.has("rtol") ? parse_number(*arguments.value("rtol"), "--rtol")
                                          : model::default_rtol(model, single);
    if (settings.rtol < 0)
        throw InputError("--rtol can't be negative");
    settings.atol =
        arguments.has("atol") ? model::parse_atol(model, *arguments.value("atol")) : model.run.atol;
    settings.max_steps = positive_count(arguments, "max-steps", 0);
    return settings;
}

analysis::SweepPlan read_plan(const Arguments& arguments, const model::Model& model) {
    std::vector<analysis::Varied> varied;
    for (const std::string& text : arguments.values("vary"))
        varied.push_back(analysis::parse_varied(model, text));
    const bool sampled = std::ranges::any_of(varied, &analysis::Varied::sampled);
    if (sampled && !arguments.has("members"))
        throw InputError("uniform and normal need the number of samples, such as --members 1000");
    if (!sampled && arguments.has("members"))
        throw InputError("--members counts the samples of --vary \"NAME=uniform(LO,HI)\" or "
                         "\"NAME=normal(MEAN,SD)\"; a grid or a list has its own count");
    if (!sampled && arguments.has("seed"))
        warn("--seed has no effect: nothing is drawn from uniform or normal");
    return {std::move(varied), positive_count(arguments, "members", 1),
            parse_count(arguments.value("seed").value_or("0"), "--seed")};
}

void read_parameters(const Arguments& arguments, Job& job) {
    job.plan = read_plan(arguments, *job.model);
    job.overrides = model::parse_sets(*job.model, arguments.values("set"), job.plan.overrides(0));
    std::set<std::size_t> seen;
    for (const engine::Override& given : job.overrides_for(0))
        if (!seen.insert(given.parameter).second)
            throw InputError(fmt::format("{} is given more than once by --set and --vary",
                                         job.model->parameter_scalars[given.parameter].name));
}

/// `run --member` makes one member's values the job's own.
void choose_member(const Arguments& arguments, Job& job) {
    if (job.plan.varied().empty())
        throw InputError("--member repeats one member of a sweep, so it needs that sweep's --vary");
    const std::uint64_t member = parse_count(*arguments.value("member"), "--member");
    if (member >= job.plan.members())
        throw InputError(fmt::format("--member {}: the members of this sweep go from 0 to {}", member,
                                     job.plan.members() - 1));
    job.overrides = job.overrides_for(member);
    job.origin += fmt::format("; member {}: {}", member, job.plan.describe(member));
    job.plan = {};
}

void read_run(const Arguments& arguments, Takes takes, Job& job) {
    const RunTiming timing = read_timing(arguments, *job.model, takes, job.overrides);
    if (!timing.duration && arguments.accepts("duration"))
        throw InputError("no duration is given: add --duration 10, or `duration = 10` under [run]");
    job.methods = read_methods(arguments, *job.model, takes);
    job.steps = timing.steps;
    job.settings = timing.laid_over(read_settings(arguments, *job.model));
    job.settings.method = job.methods.empty() ? nullptr : job.methods.front();
    if (!timing_varies(arguments, job, takes, timing))
        return;
    job.member_settings = [arguments, takes, job](std::uint64_t member) {
        return read_timing(arguments, *job.model, takes, job.overrides_for(member)).laid_over(job.settings);
    };
    if (takes != Takes::first)
        warn("a time setting depends on what is varied; every member runs with its value without --vary");
}

void read_reporting(const Arguments& arguments, Job& job) {
    const model::Model& model = *job.model;
    job.every = arguments.has("every")
                    ? model::parse_interval(model, *arguments.value("every"), "--every", job.overrides)
                    : model::run_defaults(model, job.overrides).every;
    job.columns = arguments.has("columns") ? listed(arguments, "columns", Takes::all) : model.run.columns;
    job.playback = arguments.has("playback") ? parse_number(*arguments.value("playback"), "--playback")
                                             : model.run.playback;
    constexpr std::uint64_t most_threads = 4096;
    const auto cores = static_cast<std::uint64_t>(tbb::info::default_concurrency());
    job.threads = static_cast<unsigned>(std::min(positive_count(arguments, "threads", cores), most_threads));
    job.json = arguments.has("json");
    job.confirms = read_choice(arguments, "confirm", "true", "false", model.run.confirm) &&
                   job.settings.error_controlled();
    job.chooses_rtol = job.confirms && !arguments.has("rtol") && !model.run.rtol;
}

} // namespace

engine::Settings Job::settings_for(const MethodInfo* method, double step) const {
    engine::Settings chosen = settings;
    chosen.method = method;
    chosen.step = step;
    return chosen;
}

Overrides Job::overrides_for(std::uint64_t member) const {
    Overrides all = overrides;
    std::ranges::copy(plan.overrides(member), std::back_inserter(all));
    return all;
}

Job load_job(const Arguments& arguments, Takes takes) {
    const std::string& scenario = arguments.operands().at(0);
    Job job;
    job.model = model::load_scenario(scenario);
    job.inputs = job.model->files;
    if (job.model->built_in) {
        job.origin = "built-in example " + job.model->name;
    } else if (scenario == "-") {
        job.origin = "standard input";
        job.inputs.emplace_back("/dev/stdin");
    } else {
        job.file = job.inputs.front();
        job.origin = job.file.string();
    }
    std::ranges::for_each(job.model->warnings, note);

    read_parameters(arguments, job);
    job.compiled = engine::compile(job.model);
    if (arguments.has("member")) {
        Job whole = job;
        read_run(arguments, takes, whole);
        job.whole_sweep = std::make_shared<const Job>(std::move(whole));
        choose_member(arguments, job);
    }
    read_run(arguments, takes, job);
    read_reporting(arguments, job);
    warn_of_decimal_commas(arguments, job);
    if (takes != Takes::none) {
        warn_of_unused_settings(arguments, job);
        warn_of_long_step(arguments, job);
    }
    return job;
}

std::string describe_settings(const Job& job, const MethodInfo& chosen) {
    const engine::Settings& settings = job.settings;
    const std::string pace = settings.error_controlled()
                                 ? "rtol " + report::number(settings.rtol)
                                 : "step " + report::quantity(settings.step, job.model->time_unit.text);
    return fmt::format("{}{}, {}{}", chosen.name, settings.method == nullptr ? " (chosen automatically)" : "",
                       pace, settings.precision == engine::Precision::float32 ? ", in float" : "");
}

std::string heading(const Job& job) {
    return report::one_line(fmt::format("{} ({})", job.model->title, job.origin));
}

} // namespace stepwell::cli
