// stepwell examples: the built-in scenarios.
#include "cli/console.hpp"
#include "cli/job.hpp"
#include "model/load/load.hpp"
#include "report/table.hpp"

namespace stepwell::cli {
namespace {

int list_examples(const Arguments& arguments) {
    report::Table table({{"example"}, {"title"}});
    report::Json all = report::Json::Array();
    for (const model::Example& example : model::examples()) {
        const auto model = model::load_example(example.name);
        table.add_row({std::string(example.name), model->title});
        all.push(
            report::Json::Object{{"name", example.name}, {"title", model->title}, {"about", model->about}});
    }
    if (arguments.has("json"))
        print(report::Json().set("examples", all));
    else
        print(table.text() + "\nRun one: stepwell run NAME    Read it: stepwell new NAME -o -\n");
    return exit_done;
}

} // namespace

Command examples_command() {
    return {.name = "examples",
            .summary = "list the built-in scenarios",
            .options = shared_options({"json"}),
            .examples = {{"stepwell examples", "their names and titles"}},
            .action = list_examples};
}

} // namespace stepwell::cli
