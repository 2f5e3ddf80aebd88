// [run].
#include "model/load/loader.hpp"
#include "model/load/tolerances.hpp"
#include "model/load/values.hpp"
#include "model/method/own_method.hpp"
#include "model/suggestions.hpp"
#include "model/text.hpp"
#include "model/wording.hpp"

#include <stepwell/control/defaults.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace stepwell::model {
namespace {

/// The words of one string, or of a list of them, each of which may hold several between commas.
void for_each_word(const Fields& run, std::string_view key,
                   const std::function<void(const std::string&)>& take) {
    for (const Item& item : run.list(key)) {
        try {
            std::ranges::for_each(split_list(text_of(item), key), take);
        } catch (const InputError& error) {
            throw Mistake(item.offset, error.what());
        }
    }
}

void read_methods(const Fields& run, Model& model) {
    std::vector<std::string>& methods = model.run.methods;
    bool automatic = false;
    for_each_word(run, "method", [&](const std::string& word) {
        std::string name = keyword_form(word);
        std::ranges::replace(name, ' ', '-');
        const MethodInfo* method = find_method(name, model.methods);
        automatic = automatic || (method == nullptr && name == "automatic");
        if (automatic && (name != "automatic" || !methods.empty()))
            throw InputError("automatic stands for no named method, so it can't be listed with others");
        if (automatic)
            return;
        if (method == nullptr) {
            const std::string hint = method_hint(name, model.methods);
            throw InputError(fmt::format("unknown method {}{}", in_quotes(word),
                                         hint.empty() ? worded("; `<command methods>` lists them") : hint));
        }
        if (std::ranges::find(methods, method->name) != methods.end())
            throw InputError(fmt::format("{} is listed twice", method->name));
        methods.emplace_back(method->name);
    });
}

void read_columns(const Fields& run, Model& model) {
    for_each_word(run, "columns", [&](const std::string& word) {
        const std::string name = typed_name(word);
        const bool compared = name.ends_with(".reference") || name.ends_with(".error");
        const std::string stem = compared ? name.substr(0, name.rfind('.')) : name;
        if (name != "step" && name != "t" && !model.columns.find(stem)) {
            throw InputError(
                fmt::format("unknown column {}: expected step, t, a state, a velocity or an output{}",
                            in_quotes(name), model.column_hint(stem)));
        }
        model.run.columns.push_back(name);
    });
}

void read_atol(Loader& loader, const Item& atol) {
    Tolerances tolerances(loader.model);
    for (const Item& item :
         atol.kind == Item::Kind::table ? std::span<const Item>(atol.items) : std::span(&atol, 1)) {
        const auto read = [&](const Unit& unit) {
            return loader.constant(item, unit, "atol", Measure::difference);
        };
        try {
            &item == &atol ? tolerances.set_all(read) : tolerances.set(item.key, read);
        } catch (const InputError& error) {
            throw Mistake(item.key_offset, error.what());
        }
    }
    loader.model.run.atol = tolerances.values();
}

void read_run_times(Loader& loader, const Fields& run) {
    const auto read = [&](const std::string& key, bool interval) -> std::optional<Expression> {
        const Item* item = run.find(key);
        return item != nullptr ? std::optional(loader.time(*item, {key, reads::parameters}, interval))
                               : std::nullopt;
    };
    RunTimes& times = loader.model.run_times;
    for (const Item& item : run.list("step"))
        times.steps.push_back(loader.time(item, {"step", reads::parameters}, true));
    times.duration = read("duration", false);
    times.start = read("start", false);
    times.every = read("every", true);
    times.first_step = read("first_step", true);
    times.largest_step = read("largest_step", true);
}

double read_positive(Loader& loader, const Fields& run, const std::string& key, double otherwise) {
    const Item* item = run.find(key);
    const double value = item != nullptr ? loader.constant(*item, {}, key) : otherwise;
    if (item != nullptr && value <= 0)
        throw Mistake(item->offset, key + " must be positive");
    return value;
}

void read_rtol(Loader& loader, const Fields& fields) {
    RunDefaults& run = loader.model.run;
    const Item* item = fields.find("rtol");
    if (item == nullptr)
        return;
    run.rtol = read_positive(loader, fields, "rtol", 0);
    const bool controlled =
        run.methods.empty() || (!run.fixed && std::ranges::any_of(run.methods, [&](const std::string& name) {
            return find_method(name, loader.model.methods)->error_controlled();
        }));
    const bool single = run.single_precision && controlled;
    const double least = single ? detail::smallest_rtol<float> : detail::smallest_rtol<double>;
    if (*run.rtol < least) {
        throw Mistake(item->offset,
                      fmt::format("rtol {} is below what {} precision can give: write {} or more", *run.rtol,
                                  single ? "float" : "double", least));
    }
}

void warn_of_long_intervals(Loader& loader) {
    const Model& model = loader.model;
    const double length = std::abs(model.run.duration.value_or(0));
    const auto check = [&](const Expression& interval, std::string_view what) {
        if (const double value = loader.value_of(interval.node()); length > 0 && value > length) {
            loader.lowering.warn(
                interval.syntax.begin,
                fmt::format("{} ({:.6g} s) is longer than the run ({:.6g} s); a bare number is in seconds",
                            what, value, length));
        }
    };
    for (const Expression& step : model.run_times.steps)
        check(step, "the step");
    if (model.run_times.every)
        check(*model.run_times.every, "the interval between rows");
}

/// Fills in the time settings, given a way to compute a node.
void compute_times(const Model& model, RunDefaults& run, const std::function<double(NodeId)>& compute_node) {
    const auto value_of = [&](const Expression& expression, std::string_view key, bool positive) {
        const double value = compute_node(expression.node());
        if (!std::isfinite(value) || (positive && value <= 0)) {
            model.source.fail(expression.place, fmt::format("{} is {}, expected a {} time", key, value,
                                                            positive ? "positive, finite" : "finite"));
        }
        return value;
    };
    const auto optional = [&](const std::optional<Expression>& expression, std::string_view key,
                              bool positive) {
        return expression ? std::optional(value_of(*expression, key, positive)) : std::nullopt;
    };
    const RunTimes& times = model.run_times;
    run.steps.clear();
    for (const Expression& step : times.steps)
        run.steps.push_back(value_of(step, "step", true));
    run.duration = optional(times.duration, "duration", false);
    run.start = optional(times.start, "start", false).value_or(0);
    run.every = optional(times.every, "every", true);
    run.first_step = optional(times.first_step, "first_step", true);
    run.largest_step = optional(times.largest_step, "largest_step", true);
}

} // namespace

RunDefaults run_defaults(const Model& model, std::span<const Override> overrides) {
    const std::vector<double> parameters = parameter_values(model, overrides);
    RunDefaults run = model.run;
    compute_times(model, run, [&](NodeId node) {
        return evaluate(model.graph, {&node, 1}, {.parameters = parameters}).front();
    });
    return run;
}

void load_run(Loader& loader) {
    const std::optional<Fields> fields = loader.file.section("run");
    if (!fields)
        return;
    RunDefaults& run = loader.model.run;
    read_methods(*fields, loader.model);
    read_columns(*fields, loader.model);
    read_run_times(loader, *fields);
    compute_times(loader.model, run, [&](NodeId node) { return loader.value_of(node); });
    warn_of_long_intervals(loader);
    run.single_precision = fields->choice("precision") == 1;
    run.playback = read_positive(loader, *fields, "playback", run.playback);
    run.fixed = fields->flag("fixed");
    run.confirm = fields->flag("confirm", true);
    read_rtol(loader, *fields);
    if (const Item* atol = fields->find("atol"))
        read_atol(loader, *atol);
}

} // namespace stepwell::model
