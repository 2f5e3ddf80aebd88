// From a name, a file or text to a checked model. Everything here throws InputError for bad input.
#pragma once

#include "model/model.hpp"

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace stepwell::model {

/// The text is not a scenario, but a file of methods.
class OnlyMethods : public InputError {
public:
    using InputError::InputError;
};

/// What `set` will be given, each "NAME=VALUE". A file that can't be loaded with its own values, such as a
/// size that is over a limit, is loaded with these.
using Sets = std::span<const std::string>;

/// The command's SCENARIO: "-" is standard input, and anything with a / or a . is a path. A plain NAME is
/// NAME.toml in the current folder if there is one, else a built-in example (see Model::built_in).
std::shared_ptr<const Model> load_scenario(std::string_view scenario, Sets sets = {});

std::shared_ptr<const Model> load_file(const std::filesystem::path& path, Sets sets = {});
std::shared_ptr<const Model> load_example(std::string_view name);
/// `bytes` as a file would hold them. Messages call it `name`; tables' files are looked for in `folder`.
std::shared_ptr<const Model> load_text(std::string_view bytes, const std::string& name = "scenario.toml",
                                       const std::filesystem::path& folder = {});

/// The model with these sizes and this seed: itself, unless they differ from those that it was loaded with.
std::shared_ptr<const Model> load_variant(const std::shared_ptr<const Model>& model,
                                          std::span<const Override> overrides, std::uint64_t seed);

/// The model with one event or contact for each `for`, which has its `domain`. It can be exported, but not
/// run.
std::shared_ptr<const Model> load_as_loops(const Model& model, std::span<const Override> overrides);

struct Example {
    std::string_view name;
    std::string_view text;
};

/// The files of scenarios/, sorted by name.
std::span<const Example> examples();
/// Letter case and _ for - don't matter. An unknown name gets an error with a suggestion.
const Example& find_example(std::string_view name);

/// The JSON Schema of scenario files.
std::string json_schema();

} // namespace stepwell::model
