// [method.NAME], in a scenario or in a file of its own.
#pragma once

#include "model/method/own_method.hpp"
#include "model/model.hpp"

namespace stepwell::model {

/// The methods of a text that has only these sections. One that reads the scenario's parameters runs only in
/// a model that has it among its `methods`. Messages call the text `name`. Throws InputError.
OwnMethods load_methods(std::string_view bytes, const std::string& name, const Model& scenario);
OwnMethods load_method_file(const std::string& path, const Model& scenario);

class Fields;
class Loader;
// For the loader. These throw Mistake.
OwnMethods read_own_methods(Loader& loader, const Model& scenario, const std::string& file);
Update read_update(const Loader& loader, const Fields& fields, const Model& scenario);

} // namespace stepwell::model
