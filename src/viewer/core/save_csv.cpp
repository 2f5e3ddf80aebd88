#include "viewer/core/save_csv.hpp"

#include "report/files.hpp"
#include "report/output_checks.hpp"

namespace stepwell::viewer {

void save_csv(const Setup& setup, const engine::Settings& run, const std::filesystem::path& path,
              const std::function<bool(double)>& progress) {
    report::check_output(path, setup.model());
    Choices choices = setup.job.choices.without({"step"}).under(api::method_and_pace(run));
    choices.set("confirm", "false");
    const api::Host host{.go_on = [&progress](std::string_view, double fraction) {
        return progress(fraction) ? true : throw api::Cancelled{}; // which keeps none of the rows
    }};
    const auto recorders = [&](const api::Job& job) {
        api::RunRecorders all;
        all.push_back(report::run_csv(job, path.string(), host));
        return all;
    };
    try {
        api::run({setup.job.model, choices, setup.job.compiled}, host, {recorders});
    } catch (const api::Cancelled&) { // NOLINT(bugprone-empty-catch): the user asked for it
    }
}

} // namespace stepwell::viewer
