#include "report/identify.hpp"

#include "report/text/phrases.hpp"

#include <algorithm>

namespace stepwell::report {
namespace {

using analysis::Identified;

std::string verdict(const Identified& file) {
    if (file.matches.empty())
        return file.status == Identified::Status::unreadable ? "unreadable" : "none";
    const std::size_t others = file.matches.size() - 1;
    return std::string(file.matches[0]->name) + (others > 0 ? fmt::format(" (or {} more)", others) : "");
}

TextTable files_table(const api::IdentifyResult& result) {
    const model::Model& model = *result.job.model;
    std::vector<Heading> headings{
        {"file"}, {"method"}, {"step", Align::right}, {"precision"}, {"rows", Align::right}};
    std::vector<std::size_t> groups = result.measured_groups();
    groups.resize(std::min<std::size_t>(groups.size(), 2));
    for (const std::size_t group : groups)
        headings.push_back({"max error " + model.groups[group].name, Align::right});
    TextTable table(headings);
    for (std::size_t i = 0; i < result.files.size(); ++i) {
        const Identified& file = result.files[i];
        std::vector<std::string> cells{result.names[i], verdict(file)};
        if (file.status != Identified::Status::unreadable) {
            cells.insert(cells.end(), {file.step ? quantity(*file.step, model.time_unit.text) : "",
                                       std::string(file.precision_name()), count(file.printout.rows())});
            for (const std::size_t group : groups) {
                const model::Unit& unit = model.groups[group].unit;
                const std::optional<double> error = file.max_error(group);
                cells.push_back(error ? quantity(*error / unit.factor, unit.text, 4) : "");
            }
        }
        table.add_row(std::move(cells));
    }
    return table;
}

/// Files of which the same is to be said share a line.
std::vector<std::string> remarks(const api::IdentifyResult& result) {
    std::vector<std::string> messages;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < result.files.size(); ++i) {
        const std::string message = result.files[i].message();
        if (const auto same = std::ranges::find(messages, message); same != messages.end()) {
            names[same - messages.begin()] += ", " + result.names[i];
        } else if (!message.empty()) {
            messages.push_back(message);
            names.push_back(result.names[i]);
        }
    }
    for (std::size_t i = 0; i < messages.size(); ++i)
        messages[i] = one_line(names[i] + ": " + messages[i]);
    return messages;
}

} // namespace

Page page_of(const api::IdentifyResult& result) {
    Page page;
    page.say(heading(result.job));
    page.table(files_table(result));
    page.list(remarks(result));
    if (result.observed_order)
        page.say(
            fmt::format("Observed order, from the files' steps and errors: {:.2f}.", *result.observed_order));
    if (result.expected != nullptr)
        page.say(fmt::format("Files that match {}: {} of {}.", result.expected->name,
                             result.count(Identified::Status::ok), result.files.size()));
    return page;
}

} // namespace stepwell::report
