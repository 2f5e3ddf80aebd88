// The words of the "method" choice: NAME, FILE.toml for all of a file's methods, or FILE.toml:NAME for one.
#pragma once

#include "api/request.hpp"

namespace stepwell::api {

/// The model, or a copy that also has the methods of the files that the choices name.
std::shared_ptr<const model::Model> with_method_files(std::shared_ptr<const model::Model> model,
                                                      const Choices& choices);

/// One or more, of the catalogue or of a model from `with_method_files`. Throws `InputError`.
std::vector<const MethodInfo*> methods_named(const std::string& word, const model::Model& model,
                                             const std::string& option = "method");
bool names_a_method_file(const std::string& word);

/// Throws `InputError` if there is none.
const MethodInfo& built_in_method(const std::string& name);

/// The word that names just this method.
std::string method_word(const MethodInfo& method);

} // namespace stepwell::api
