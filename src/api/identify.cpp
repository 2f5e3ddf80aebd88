#include "api/identify.hpp"

#include "analysis/identify/mistakes.hpp"
#include "api/method_words.hpp"
#include "engine/run/refusals.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

namespace stepwell::api {
namespace {

/// Of a tie, the first is named: so the scenario's own lead, and the mistakes come last.
std::vector<const MethodInfo*> candidates_for(const model::Model& model) {
    std::vector<const MethodInfo*> all = model::all_methods(model.methods);
    for (const auto& mistake : analysis::known_mistakes(model))
        if (model::find_method(mistake->name, model.methods) == nullptr)
            all.push_back(mistake.get());
    std::erase_if(
        all, [&](const MethodInfo* method) { return engine::method_refusal(model, *method).has_value(); });
    return all;
}

const MethodInfo* expected_method(std::string typed, const model::Model& model) {
    if (names_a_method_file(typed)) {
        const std::vector<const MethodInfo*> named = methods_named(typed, model, "expect");
        if (named.size() > 1)
            throw InputError(worded("<expect>: that file has {} methods; choose one, as in <expect {}>",
                                    named.size(), method_word(*named.front())));
        typed = named.front()->name;
    }
    model::OwnMethods own = model.methods;
    std::ranges::copy(analysis::known_mistakes(model), std::back_inserter(own));
    const MethodInfo* method = model::find_method(typed, own);
    if (method == nullptr)
        throw InputError(worded("<expect>: there is no method {}{}\nSee: <command methods>",
                                model::in_quotes(typed), model::method_hint(typed, own)));
    if (const auto refusal = engine::method_refusal(model, *method))
        throw InputError(worded("<expect>: {}", *refusal));
    return method;
}

analysis::Exercise exercise_of(const Job& job, const Choices& choices) {
    const model::Model& model = *job.model;
    if (model.integrated.size() > analysis::most_scalars_to_identify)
        throw InputError(fmt::format("identify takes at most {} scalar state variables; this model has {}",
                                     analysis::most_scalars_to_identify, model.integrated.size()));
    if (choices.has("step") && job.steps.size() > 1)
        throw InputError(worded("identify takes one <step>; a file with a column of times needs none"));
    job.require_a_start(every_method({.start = job.settings.start}));
    analysis::Exercise exercise{.problem = analysis::without_stops(job),
                                .hints = {.start = job.settings.start,
                                          .direction = job.settings.duration < 0 ? -1.0 : 1.0,
                                          .steps = job.steps,
                                          .given = choices.has("step")},
                                .candidates = candidates_for(model)};
    if (const auto columns = choices.value("columns"))
        exercise.columns = analysis::parse_columns(model, *columns);
    if (const auto expected = choices.value("expect"))
        exercise.expected = expected_method(*expected, model);
    return exercise;
}

} // namespace

std::size_t IdentifyResult::count(analysis::Identified::Status status) const {
    return static_cast<std::size_t>(std::ranges::count(files, status, &analysis::Identified::status));
}

std::vector<std::size_t> IdentifyResult::measured_groups() const {
    std::vector<std::size_t> groups;
    for (std::size_t group = 0; group < job.model->groups.size(); ++group)
        if (std::ranges::any_of(files, [&](const auto& file) { return file.max_error(group).has_value(); }))
            groups.push_back(group);
    return groups;
}

IdentifyResult identify(const Request& request, std::span<const ProgramOutput> outputs, const Host& host) {
    Host quiet = host; // about the scenario's own methods and steps, which aren't run here
    quiet.warn = [](std::string_view) {};
    IdentifyResult result{resolve(request, Takes::all_with_no_run, quiet)};
    const analysis::Exercise exercise = exercise_of(result.job, request.choices);
    result.expected = exercise.expected;
    result.names.resize(outputs.size());
    std::ranges::transform(outputs, result.names.begin(), &ProgramOutput::name);
    result.files.resize(outputs.size());

    std::mutex one_at_a_time;
    std::atomic<std::size_t> done = 0;
    const analysis::Pulse pulse = [&, tell = host.pulse("identifying")](double /*fraction*/) {
        if (const std::unique_lock lock(one_at_a_time, std::try_to_lock); lock)
            tell(static_cast<double>(done) / static_cast<double>(outputs.size()));
    };
    platform::parallel_for(outputs.size(), host.threads(result.job.threads), [&](std::size_t i) {
        try {
            result.files[i] = analysis::identify(exercise, outputs[i].text(), pulse);
        } catch (const InputError& error) {
            result.files[i].findings = {error.what()};
        }
        ++done;
    });
    result.observed_order = analysis::observed_order(*result.job.model, result.files);
    return result;
}

} // namespace stepwell::api
