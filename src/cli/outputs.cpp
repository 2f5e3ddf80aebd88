#include "cli/outputs.hpp"

#include "draw/render.hpp"
#include "model/error.hpp"
#include "platform/files.hpp"
#include "report/format.hpp"
#include "report/output_checks.hpp"

namespace stepwell::cli {
namespace {

std::filesystem::path resolved_output(const std::string& name) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(platform::link_target(name)));
}

void refuse_other_format(const std::string& csv) {
    const std::string extension = report::extension_of(csv);
    if (extension == ".png" || extension == ".svg" || extension == ".jpg" || extension == ".jpeg" ||
        extension == ".pdf")
        throw model::InputError("-o writes CSV; for a picture use --plot FILE.png or --plot FILE.svg");
    if (extension == ".json")
        throw model::InputError("-o writes CSV; for JSON use --json > " + csv);
}

} // namespace

std::string Outputs::written() const {
    if (!csv && !plot)
        return "";
    return report::one_line("wrote " + csv.value_or("") + (csv && plot ? " and " : "") + plot.value_or("")) +
           '\n';
}

Outputs checked_outputs(const Arguments& arguments, const model::Model& model) {
    Outputs outputs{.csv = arguments.value("output"),
                    .plot = arguments.value("plot"),
                    .which = arguments.value("which").value_or(""),
                    .json = arguments.has("json")};
    if (arguments.has("which") && !outputs.plot)
        throw model::InputError("--which chooses what --plot draws, so add --plot FILE.png");
    if (arguments.has("resume") && (!outputs.csv || platform::is_stream(*outputs.csv)))
        throw model::InputError("--resume finishes a file, so it needs -o FILE");
    if (outputs.csv_on_standard_output() && outputs.json)
        throw model::InputError("-o - and --json both want standard output; give -o a file");
    if (outputs.csv)
        report::check_output(*outputs.csv, model);
    if (outputs.plot) {
        draw::format_of(*outputs.plot);
        report::check_output(*outputs.plot, model);
    }
    if (outputs.csv && outputs.plot && !platform::is_stream(*outputs.csv) &&
        resolved_output(*outputs.csv) == resolved_output(*outputs.plot))
        throw model::InputError("-o and --plot name the same file");
    if (outputs.csv)
        refuse_other_format(*outputs.csv);
    return outputs;
}

} // namespace stepwell::cli
