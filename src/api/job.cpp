#include "api/job.hpp"

#include "api/choice_warnings.hpp"
#include "api/method_words.hpp"
#include "engine/run/refusals.hpp"
#include "model/load/load.hpp"
#include "model/load/values.hpp"
#include "model/method/own_method.hpp"
#include "model/text.hpp"

#include <algorithm>
#include <limits>
#include <set>

namespace stepwell::api {
namespace {

using model::setting;
using Overrides = std::vector<engine::Override>;

std::vector<std::string> listed(const Choices& choices, const std::string& option, Takes takes) {
    const std::string text = choices.value(option).value_or("");
    const std::vector<std::string> items = model::split_list(text, setting(option));
    if (takes == Takes::first && items.size() > 1)
        throw InputError(worded("there can be only one {} here, and the comma in '{}' makes {}; {}to see "
                                "several side by side, use: <command compare>",
                                option, text, items.size(),
                                option == "step" ? "write decimals with a point, or " : ""));
    return items;
}

/// The file's list, as far as the command takes it.
template <class T>
std::vector<T> taken(std::vector<T> all, Takes takes) {
    if (takes == Takes::first || takes == Takes::none)
        all.resize(std::min<std::size_t>(all.size(), takes == Takes::first ? 1 : 0));
    return all;
}

std::vector<const MethodInfo*> read_methods(const Choices& choices, const model::Model& model, Takes takes) {
    std::vector<const MethodInfo*> methods;
    if (choices.value("method") == "automatic" && model::find_method("automatic", model.methods) == nullptr)
        return methods;
    for (const std::string& word :
         choices.has("method") ? listed(choices, "method", takes) : taken(model.run.methods, takes)) {
        for (const MethodInfo* method : methods_named(word, model)) {
            if (std::ranges::find(methods, method) != methods.end())
                throw InputError(worded("<method>: {} is named twice", method->name));
            methods.push_back(method);
        }
    }
    if (takes == Takes::first && methods.size() > 1)
        throw InputError(worded("there can be only one method here, and that file has {}; choose one, as in "
                                "<method {}>, or use: <command compare>",
                                methods.size(), method_word(*methods.front())));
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

RunTiming read_timing(const Choices& choices, const model::Model& model, Takes takes,
                      const Overrides& overrides) {
    const model::RunDefaults file = model::run_defaults(model, overrides);
    const auto read = [&](const std::string& option, auto parse, std::optional<double> otherwise) {
        const auto text = choices.value(option);
        return text ? parse(model, *text, setting(option), overrides) : otherwise;
    };
    RunTiming timing{.steps = taken(file.steps, choices.has("step") ? Takes::none : takes),
                     .duration = read("duration", model::parse_time, file.duration),
                     .start = *read("start", model::parse_time, file.start),
                     .first_step = read("first-step", model::parse_interval, file.first_step),
                     .largest_step = read("largest-step", model::parse_interval, file.largest_step)};
    if (choices.has("step"))
        for (const std::string& step : listed(choices, "step", takes))
            timing.steps.push_back(model::parse_interval(model, step, setting("step"), overrides));
    return timing;
}

/// A NaN in each varied parameter finds any arithmetic on it, and a spread of members finds an `if`.
bool timing_varies(const Choices& choices, const Job& job, Takes takes, const RunTiming& plain) {
    if (job.plan.varied().empty())
        return false;
    Overrides poisoned = job.overrides;
    for (const analysis::Varied& varied : job.plan.varied())
        poisoned.push_back(
            {.parameter = varied.parameter, .value = std::numeric_limits<double>::quiet_NaN()});
    try {
        bool same = read_timing(choices, *job.model, takes, poisoned) == plain;
        const std::uint64_t last = job.plan.members() - 1;
        const std::uint64_t probes = std::clamp<std::uint64_t>(last, 1, 100);
        for (std::uint64_t i = 0; same && i <= probes; ++i)
            same = read_timing(choices, *job.model, takes, job.member(last * i / probes).overrides) == plain;
        return !same;
    } catch (const InputError&) {
        return true;
    }
}

bool read_choice(const Choices& choices, const std::string& option, std::string_view yes, std::string_view no,
                 bool otherwise) {
    const std::string text =
        model::lower_case(choices.value(option).value_or(std::string(otherwise ? yes : no)));
    if (text != yes && text != no)
        throw InputError(
            fmt::format("{}: expected {} or {}, not {}", setting(option), yes, no, model::in_quotes(text)));
    return text == yes;
}

/// All but the method and the times.
engine::Settings read_settings(const Choices& choices, const model::Model& model) {
    engine::Settings settings;
    const bool single = read_choice(choices, "precision", "float", "double", model.run.single_precision);
    if (single)
        settings.precision = engine::Precision::float32;
    settings.fixed = read_choice(choices, "fixed", "true", "false", model.run.fixed);
    settings.rtol = choices.has("rtol") ? model::parse_number(*choices.value("rtol"), setting("rtol"))
                                        : model::default_rtol(model, single);
    if (settings.rtol < 0)
        throw InputError(worded("<rtol> can't be negative"));
    settings.atol = choices.has("atol") ? model::parse_atol(model, *choices.value("atol")) : model.run.atol;
    settings.max_steps = choices.count("max-steps").value_or(0);
    return settings;
}

analysis::SweepPlan read_plan(const Choices& choices, const model::Model& model, const Host& host) {
    std::vector<analysis::Varied> varied;
    for (const std::string& text : choices.values("vary"))
        varied.push_back(analysis::parse_varied(model, text));
    const bool sampled = std::ranges::any_of(varied, &analysis::Varied::sampled);
    if (sampled && !choices.has("members"))
        throw InputError(
            worded("lognormal, uniform and normal need the number of samples, such as <members 1000>"));
    if (!sampled && choices.has("members"))
        throw InputError(worded("<members> counts the samples of <vary> \"NAME=uniform(LO,HI)\" or "
                                "\"NAME=normal(MEAN,SD)\"; a grid or a list has its own count"));
    if (!sampled && !model.draws && choices.has("seed"))
        host.warn(worded("<seed> has no effect: nothing is drawn from uniform, normal or lognormal"));
    return {std::move(varied), choices.count("members").value_or(1),
            parse_count(choices.value("seed").value_or("0"), setting("seed"))};
}

/// With the sizes and the seed that were chosen.
std::shared_ptr<const model::Model> sized_model(const Request& request) {
    if (!request.model->draws &&
        std::ranges::none_of(request.model->parameter_scalars, &model::ParameterScalar::fixed))
        return request.model;
    return model::load_variant(request.model,
                               model::parse_sets(*request.model, request.choices.values("set")),
                               parse_count(request.choices.value("seed").value_or("0"), setting("seed")));
}

void read_parameters(const Request& request, Job& job, const Host& host) {
    const Choices& choices = request.choices;
    job.plan = read_plan(choices, *job.model, host);
    job.overrides = model::parse_sets(*request.model, choices.values("set"), job.plan.overrides(0));
    std::set<std::size_t> seen;
    for (const analysis::Problem first = job.member(0); const engine::Override& given : first.overrides)
        if (!seen.insert(given.parameter).second)
            throw InputError(worded("{} is given more than once by <set> and <vary>",
                                    job.model->parameter_scalars[given.parameter].name));
}

/// Makes one member's values the job's own.
void choose_member(const Choices& choices, Job& job) {
    if (job.plan.varied().empty())
        throw InputError(worded("<member> repeats one member of a sweep, so it needs that sweep's <vary>"));
    const std::uint64_t member = parse_count(*choices.value("member"), setting("member"));
    if (member >= job.plan.members())
        throw InputError(
            worded("<member {}>: the members of this sweep go from 0 to {}", member, job.plan.members() - 1));
    job.overrides = job.member(member).overrides;
    job.origin += fmt::format("; member {}: {}", member, job.plan.describe(member));
    job.plan = {};
}

void read_run(const Choices& choices, Takes takes, Job& job, const Host& host) {
    const RunTiming timing = read_timing(choices, *job.model, takes, job.overrides);
    if (!timing.duration && takes != Takes::all_with_no_run)
        throw InputError(worded("no duration is given: add <duration 10>, or `duration = 10` under [run]"));
    job.methods = read_methods(choices, *job.model, takes);
    job.steps = timing.steps;
    job.settings = timing.laid_over(read_settings(choices, *job.model));
    job.settings.method = job.methods.empty() ? nullptr : job.methods.front();
    if (!timing_varies(choices, job, takes, timing))
        return;
    job.member_settings = [choices, takes, job](std::uint64_t member) {
        return read_timing(choices, *job.model, takes, job.member(member).overrides).laid_over(job.settings);
    };
    if (takes != Takes::first)
        host.warn(worded(
            "a time setting depends on what is varied; every member runs with its value without <vary>"));
}

void read_reporting(const Choices& choices, Job& job, const Host& host) {
    const model::Model& model = *job.model;
    job.every = choices.has("every")
                    ? model::parse_interval(model, *choices.value("every"), setting("every"), job.overrides)
                    : model::run_defaults(model, job.overrides).every;
    job.columns = choices.has("columns") ? listed(choices, "columns", Takes::all) : model.run.columns;
    job.playback = choices.has("playback")
                       ? model::parse_number(*choices.value("playback"), setting("playback"))
                       : model.run.playback;
    constexpr std::uint64_t most_threads = 4096;
    job.threads =
        static_cast<unsigned>(std::min(choices.count("threads").value_or(host.cores), most_threads));
    job.confirms = read_choice(choices, "confirm", "true", "false", model.run.confirm) &&
                   job.settings.error_controlled();
    job.chooses_rtol = job.confirms && !choices.has("rtol") && !model.run.rtol;
}

} // namespace

engine::Settings Job::settings_for(const MethodInfo* method, double step) const {
    engine::Settings chosen = settings;
    chosen.method = method;
    chosen.step = step;
    return chosen;
}

std::vector<engine::Settings> Job::runs() const {
    std::vector<engine::Settings> all;
    for (const MethodInfo* method : methods.empty() ? std::vector<const MethodInfo*>{nullptr} : methods) {
        const bool once = steps.empty() || settings_for(method, 0).error_controlled();
        for (const double step : once ? std::vector{0.0} : steps)
            all.push_back(settings_for(method, step));
    }
    return all;
}

analysis::Problem Job::member(std::uint64_t index) const {
    analysis::Problem problem{model, compiled, overrides};
    std::ranges::copy(plan.overrides(index), std::back_inserter(problem.overrides));
    return problem;
}

void Job::require_a_start(std::span<const engine::Settings> candidates) const {
    const auto refusal = [this](const engine::Settings& run) {
        return engine::refusal(*compiled, run, member(0).overrides);
    };
    if (std::ranges::all_of(candidates,
                            [&](const engine::Settings& run) { return refusal(run).has_value(); }))
        throw InputError(refusal(candidates.front()).value_or(""));
}

void Job::require_a_table(std::vector<engine::Settings> candidates) const {
    std::erase_if(candidates, [this](const engine::Settings& run) {
        return run.method != nullptr && (engine::method_refusal(*model, *run.method) ||
                                         (run.error_controlled() && model->depends_on_step()));
    });
    require_a_start(candidates.empty() ? every_method(settings) : candidates);
}

void Job::require_whole_steps() const {
    for (const engine::Settings& run : runs()) {
        const model::Update* update = run.method != nullptr ? model::update_of(*run.method) : nullptr;
        if (update == nullptr || !update->keeps || engine::refusal(*compiled, run, member(0).overrides) ||
            engine::has_whole_steps(run))
            continue;
        const double count = std::ceil(std::abs(run.duration) / run.step);
        throw InputError(
            worded("{} keeps values from step to step, so the duration must be a whole number of "
                   "steps, not {:.10g}; use <duration {}>, or <step {}>",
                   run.method->name, std::abs(run.duration) / run.step,
                   std::copysign(count * run.step, run.duration), std::abs(run.duration) / count));
    }
}

Job resolve(const Request& request, Takes takes, const Host& host) {
    const Choices& choices = request.choices;
    const std::shared_ptr<const model::Model> whole_model = with_method_files(sized_model(request), choices);
    const model::Model& model = *whole_model;
    Job job{{whole_model, whole_model == request.model ? request.compiled : engine::compile(whole_model)},
            choices};
    job.origin = model.source.name() == "stdin" ? "standard input" : model.source.name();
    if (model.built_in)
        job.origin = "built-in example " + model.name;
    std::ranges::for_each(model.warnings, host.note);

    read_parameters(request, job, host);
    if (choices.has("member")) {
        Job whole = job;
        read_run(choices, takes, whole, host);
        job.whole_sweep = std::make_shared<const Job>(std::move(whole));
        choose_member(choices, job);
    }
    read_run(choices, takes, job, host);
    read_reporting(choices, job, host);
    warn_of_decimal_commas(job, host);
    if (takes != Takes::none) {
        if (job.methods.empty() && job.settings.fixed)
            throw InputError(worded("fixed steps need a method, such as <method rk4>"));
        warn_of_unused_settings(job, host);
        warn_of_long_step(job, host);
    }
    return job;
}

std::vector<engine::Settings> every_method(const engine::Settings& span, double step) {
    std::vector<engine::Settings> all;
    all.reserve(catalogue.size());
    for (const MethodInfo& method : catalogue)
        all.push_back(analysis::fixed_settings(
            span, &method, step > 0 ? step : std::max(1.0, std::abs(span.start) + std::abs(span.duration))));
    return all;
}

} // namespace stepwell::api
