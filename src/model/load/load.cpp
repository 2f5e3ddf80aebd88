#include "model/load/load.hpp"

#include "embedded/scenarios.hpp"
#include "model/expression/decimal_commas.hpp"
#include "model/file_text.hpp"
#include "model/load/loader.hpp"
#include "model/load/methods.hpp"
#include "model/load/values.hpp"
#include "model/suggestions.hpp"
#include "model/text.hpp"
#include "model/units/temperatures.hpp"
#include "model/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

namespace stepwell::model {
namespace {

constexpr std::size_t scenario_limit_mib = 4;
constexpr std::size_t table_limit_mib = 64;

/// People take 60 rpm for 1 Hz, but an angle has no dimension.
void warn_of_rpm_beside_hertz(Loader& loader) {
    std::optional<std::size_t> rpm;
    bool hertz = false;
    const auto note = [&](const Unit& unit, const Expression& value) {
        rpm = !rpm && unit.text == "rpm" ? value.syntax.begin : rpm;
        hertz = hertz || unit.text.ends_with("Hz");
    };
    for (const Parameter& parameter : loader.model.parameters)
        note(parameter.unit, parameter.value);
    for (const Definition& definition : loader.model.definitions)
        note(definition.unit, definition.value);
    if (rpm && hertz) {
        loader.lowering.warn(*rpm, "this file uses both rpm and Hz: 60 rpm is 2 pi/s and 1 Hz is 1/s, so "
                                   "multiply or divide by 2*pi between them");
    }
}

void keep_findings(Loader& loader) {
    Model& model = loader.model;
    Lowering& lowering = loader.lowering;
    model.draws = lowering.drew;
    model.functions.assign(std::move_iterator(lowering.functions.begin()),
                           std::move_iterator(lowering.functions.end()));
    for (const auto& [node, begin, end] : lowering.switches) {
        model.switches.emplace(
            node, Origin{printable(loader.text_between(begin, end, 80)), model.source.place_of(begin)});
    }
    for (const auto& [offset, message] : lowering.warnings) {
        if (model.warnings.size() < warning_limit) {
            model.warnings.push_back(
                model.source.describe(model.source.place_of(offset), "warning: " + message));
        }
    }
}

void read_document(Model& model, const std::filesystem::path& folder, const FileReader& read,
                   const Variant& variant) {
    const Item root = parse_document(model.source);
    check_format(root);
    const Fields file(root, file_section());
    if (file.find("method") != nullptr && root.items.size() == (file.find("format") != nullptr ? 2U : 1U)) {
        const std::string name = printable(model.source.name());
        throw OnlyMethods(worded("{} has only methods: name a scenario, and add <method {}>", name, name));
    }
    if (const std::span<const Item> states = file.entries("state"); states.size() > plain_scalar_limit)
        refuse_scalar_count(states[plain_scalar_limit]);
    model.title = trim(file.text("title")).empty() ? model.name : file.text("title");
    model.about = trim(file.text("about"));

    Loader loader(model, file);
    loader.folder = folder;
    loader.read = read;
    loader.variant = variant;
    loader.lowering.seed = model.seed;
    loader.declare_names();
    load_data(loader);
    load_time_unit(loader);
    load_tables(loader);
    loader.finish_parameters();
    if (variant.form == Variant::Form::only_parameters)
        return;
    place_contacts(loader);
    load_states(loader);
    load_constraints(loader);
    load_assignments(loader);
    finish_states(loader);
    load_events(loader);
    load_contacts(loader);
    model.methods = read_own_methods(loader, model, "");
    load_run(loader);
    load_plots(loader);
    load_scene(loader);
    derive_exact_columns(model);
    check_temperature_sums(model);
    warn_of_bare_times(loader);
    warn_of_rpm_beside_hertz(loader);
    for (const DoubtfulComma& comma : doubtful_commas(model.source, root))
        loader.lowering.warn(comma.offset, comma.message);
    keep_findings(loader);
}

std::string read_table_file(const std::filesystem::path& path) {
    std::error_code ignored;
    if (std::filesystem::is_other(path, ignored)) // a pipe could wait for ever
        throw InputError(fmt::format("cannot read {}: it is not an ordinary file", printable(path.string())));
    return read_file(path, table_limit_mib);
}

std::shared_ptr<Model> build_to_fit(std::string_view bytes, const std::string& name,
                                    const std::filesystem::path& folder, Sets sets) {
    try {
        return build_model(bytes, name, folder, read_table_file);
    } catch (const InputError&) {
        if (sets.empty())
            throw;
    }
    const auto parameters =
        build_model(bytes, name, folder, read_table_file, {.form = Variant::Form::only_parameters});
    return parameters->reload({parse_sets(*parameters, sets)});
}

} // namespace

void check_format(const Item& root) {
    const auto format = std::ranges::find(root.items, "format", &Item::key);
    if (format == root.items.end() || (format->kind == Item::Kind::number && format->number == 1))
        return;
    if (format->kind == Item::Kind::number && format->number >= 2) {
        throw Mistake(format->offset, fmt::format("this file is in format {}, but this version of stepwell "
                                                  "reads only format 1: it needs a newer one",
                                                  format->number));
    }
    throw Mistake(format->offset, "format must be the number 1");
}

std::shared_ptr<Model> build_model(std::string_view bytes, const std::string& name,
                                   const std::filesystem::path& folder, const FileReader& read,
                                   const Variant& variant) {
    if (bytes.size() > (scenario_limit_mib << 20)) {
        throw InputError(
            fmt::format("{} is larger than the limit of {} MiB", printable(name), scenario_limit_mib));
    }
    auto model = std::make_shared<Model>();
    model->name = std::filesystem::path(name).stem().string();
    model->seed = variant.seed;
    model->reload = [text = std::make_shared<const std::string>(bytes), name, folder,
                     read](const Variant& other) { return build_model(*text, name, folder, read, other); };
    model->source = Source(name, decode(bytes));
    try {
        model->source = Source(name, with_plain_punctuation(model->source.text()));
        read_document(*model, folder, read, variant);
    } catch (const Mistake& mistake) {
        model->source.fail(model->source.place_of(mistake.offset()), mistake.what());
    }
    return model;
}

std::shared_ptr<const Model> load_text(std::string_view bytes, const std::string& name,
                                       const std::filesystem::path& folder) {
    return build_model(bytes, name, folder, read_table_file);
}

std::shared_ptr<const Model> load_file(const std::filesystem::path& path, Sets sets) {
    const std::shared_ptr<Model> model =
        build_to_fit(read_file(path, scenario_limit_mib), path.string(), path.parent_path(), sets);
    model->files.insert(model->files.begin(), path);
    return model;
}

std::shared_ptr<const Model> load_example(std::string_view name) {
    const Example& example = find_example(name);
    const std::shared_ptr<Model> model =
        build_model(example.text, fmt::format("{}.toml", example.name), {}, read_table_file);
    model->built_in = true;
    return model;
}

std::shared_ptr<const Model> load_scenario(std::string_view scenario, Sets sets) {
    if (scenario == "-")
        return build_to_fit(read_stream(std::cin, "standard input", scenario_limit_mib), "stdin", {}, sets);
    if (scenario.find_first_of("/.") != std::string_view::npos)
        return load_file(scenario, sets);
    const std::filesystem::path local = fmt::format("{}.toml", scenario);
    std::error_code ignored;
    return std::filesystem::exists(std::filesystem::symlink_status(local, ignored)) ? load_file(local, sets)
                                                                                    : load_example(scenario);
}

std::shared_ptr<const Model> load_variant(const std::shared_ptr<const Model>& model,
                                          std::span<const Override> overrides, std::uint64_t seed) {
    const auto alters = [&](const Override& change) {
        const ParameterScalar& scalar = model->parameter_scalars[change.parameter];
        return scalar.fixed && scalar.value != change.value;
    };
    if (std::ranges::none_of(overrides, alters) && (!model->draws || seed == model->seed))
        return model;
    const std::shared_ptr<Model> variant = model->reload({overrides, seed});
    variant->built_in = model->built_in;
    variant->files = model->files;
    return variant;
}

std::shared_ptr<const Model> load_as_loops(const Model& model, std::span<const Override> overrides) {
    std::vector<Override> values(overrides.begin(), overrides.end());
    for (std::size_t i = 0; i < model.parameter_scalars.size(); ++i)
        if (model.parameter_scalars[i].fixed)
            values.push_back({i, model.parameter_scalars[i].value});
    return model.reload({values, model.seed, Variant::Form::as_loops});
}

std::span<const Example> examples() {
    static const std::vector<Example> all = [] {
        std::vector<Example> found;
        for (const auto& [name, bytes] : embedded::scenarios())
            found.push_back({name.substr(0, name.rfind('.')), bytes});
        std::ranges::sort(found, {}, &Example::name);
        return found;
    }();
    return all;
}

const Example& find_example(std::string_view name) {
    const auto found = std::ranges::find(examples(), keyword_form(name), &Example::name);
    if (found == examples().end()) {
        std::vector<std::string_view> known(examples().size());
        std::ranges::transform(examples(), known.begin(), &Example::name);
        const std::string hint = did_you_mean(name, known);
        throw InputError(
            fmt::format("there is no built-in example {}, and no file {} here{}", in_quotes(name),
                        in_quotes(std::string(name) + ".toml"),
                        hint.empty() ? worded("; `<command examples>` lists the examples") : hint));
    }
    return *found;
}

} // namespace stepwell::model
