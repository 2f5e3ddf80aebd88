#include "api/method_words.hpp"

#include "model/load/methods.hpp"
#include "model/load/values.hpp"
#include "model/method/xpbd.hpp"
#include "model/text.hpp"

#include <algorithm>

namespace stepwell::api {
namespace {

/// Either may be empty.
struct MethodWord {
    std::string file;
    std::string name;
};

/// No name has a point or a slash.
MethodWord split_word(const std::string& word) {
    const std::size_t mark = word.find_last_of("./");
    if (mark == std::string::npos)
        return {"", word};
    const std::size_t colon = word.find(':', mark);
    return {word.substr(0, colon), colon == std::string::npos ? "" : word.substr(colon + 1)};
}

model::OwnMethods methods_in(const std::string& file, const model::Model& model) {
    model::OwnMethods found = model.methods;
    std::erase_if(found, [&](const auto& method) { return method->definition().file != file; });
    return found;
}

} // namespace

bool names_a_method_file(const std::string& word) {
    return !split_word(word).file.empty();
}

std::shared_ptr<const model::Model> with_method_files(std::shared_ptr<const model::Model> model,
                                                      const Choices& choices) {
    const std::string option = choices.has("expect") ? "expect" : "method";
    if (!choices.has(option))
        return model;
    for (const std::string& word : model::split_list(*choices.value(option), model::setting(option))) {
        const std::string file = split_word(word).file;
        if (file.empty() || !methods_in(file, *model).empty())
            continue;
        auto larger = std::make_shared<model::Model>(*model);
        for (const auto& method : model::load_method_file(file, *model)) {
            if (model::find_method(method->name, model->methods) != nullptr)
                throw InputError(worded("{}: {} has a method named {}, and so has the scenario or an "
                                        "earlier file: rename one",
                                        model::setting(option), model::printable(file), method->name));
            larger->methods.push_back(method);
        }
        larger->files.emplace_back(file);
        model = std::move(larger);
    }
    return model;
}

std::vector<const MethodInfo*> methods_named(const std::string& word, const model::Model& model,
                                             const std::string& option) {
    const auto [file, name] = split_word(word);
    const model::OwnMethods own = file.empty() ? model.methods : methods_in(file, model);
    std::vector<const MethodInfo*> found = model::all_methods(own);
    if (!file.empty() && name.empty()) {
        found.resize(own.size());
        return found;
    }
    const MethodInfo* method = model::find_method(name, own);
    if (method == nullptr || (!file.empty() && model::as_own(*method) == nullptr))
        throw InputError(worded("{}: there is no method {}{}{}\nSee: <command methods>",
                                model::setting(option), model::in_quotes(name),
                                file.empty() ? "" : " in " + model::printable(file),
                                model::method_hint(name, own)));
    return {method};
}

const MethodInfo& built_in_method(const std::string& name) {
    if (const MethodInfo* method = find_method(name))
        return *method;
    if (model::find_xpbd(name) != nullptr)
        throw InputError(
            "xpbd acts on constraints, and has no update lines: without them it is semi-implicit-euler");
    throw InputError(worded("there is no built-in method {}{}\nSee: <command methods>",
                            model::in_quotes(name), model::method_hint(name, {})));
}

std::string method_word(const MethodInfo& method) {
    const model::OwnMethod* own = model::as_own(method);
    return own == nullptr || own->definition().file.empty()
               ? std::string(method.name)
               : fmt::format("{}:{}", own->definition().file, method.name);
}

} // namespace stepwell::api
