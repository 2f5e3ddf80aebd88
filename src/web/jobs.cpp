#include "web/jobs.hpp"

#include "export/header.hpp"
#include "model/load/values.hpp"
#include "platform/files.hpp"
#include "report/files.hpp"
#include "report/identify.hpp"
#include "report/json.hpp"
#include "report/sweep_rows.hpp"
#include "report/text.hpp"
#include "web/stage.hpp"

#include <emscripten.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace stepwell::web {
namespace {

constexpr const char* output_file = "/output";
constexpr std::size_t printout_limit_mib = 64;
constexpr double milliseconds_between_news = 50;

std::vector<draw::Figure> figures;

/// A job while it is done.
struct Task {
    val job;
    api::Request request;
    api::Host host;
    std::string output = text_in(job, "output"); ///< "csv", "json" or "hpp"; empty for a report to read
    report::Page page{};
    val more = val::object(); ///< the report's other properties

    [[nodiscard]] bool draws() const { return output.empty(); }
    void warn(const std::vector<std::string>& warnings) const { std::ranges::for_each(warnings, host.warn); }
    void offer_json(auto& result) const {
        if (output == "json")
            platform::write_file(output_file, report::json(result));
    }
};

class SweepCsv final : public api::SweepRecorder {
public:
    explicit SweepCsv(const analysis::Sweep& sweep) { file_.write(report::sweep_header(sweep.layout)); }
    void add_rows(std::string_view text) override { file_.write(text); }
    void finish(bool /*complete*/) override { file_.commit(); }

private:
    platform::OutputFile file_{output_file};
};

void do_run(Task& task) {
    const auto recorders = [&](const api::Job& job) {
        api::RunRecorders all;
        if (task.output == "csv")
            all.push_back(report::run_csv(job, output_file, task.host));
        if (task.draws())
            all.push_back(
                report::run_plot(job, "", task.request.choices.value("which").value_or(""), task.host));
        return all;
    };
    api::RunResult result =
        api::run(task.request, task.host, {.recorders = recorders, .all_firings = task.output == "json"});
    task.page = report::page_of(result);
    task.warn(result.warnings);
    if (result.run.status() == engine::RunStatus::failed)
        task.host.warn(result.message);
    task.offer_json(result);
}

void do_compare(Task& task) {
    api::CompareResult result =
        api::compare(task.request, task.host, [&](const api::Job& job, bool has_reference) {
            return task.draws() ? report::compare_files(job, std::nullopt, has_reference, task.host)
                                : nullptr;
        });
    report::write_comparison(task.page, result);
    task.warn(result.warnings);
    task.offer_json(result);
}

void do_converge(Task& task) {
    const api::ConvergeResult result = api::converge(task.request, task.host);
    task.page = report::page_of(result);
    figures.push_back(report::convergence_figure(result));
    task.warn(result.truth.notes);
    task.warn(result.notes);
    task.offer_json(result);
}

void do_stability(Task& task) {
    const api::StabilityResult result = api::stability(task.request, task.host);
    task.page = report::page_of(result);
    if (task.draws())
        figures.push_back(report::stability_figure(result, task.host));
    task.offer_json(result);
}

void do_advise(Task& task) {
    const api::AdviseResult found = api::advise(task.request, task.host);
    task.page.say(report::heading(found.job));
    report::write_advice(task.page, found, {});
    if (found.advice.best)
        task.more.set("best", choices_to_js(found.best));
    if (!found.question.budget.empty())
        figures.push_back(report::work_precision_figure(found));
    task.warn(found.advice.truth.notes);
    task.offer_json(found);
}

std::unique_ptr<api::SweepRecorder> sweep_figure(const Task& task, const analysis::Sweep& sweep) {
    const std::string which = task.request.choices.value("which").value_or("");
    const std::optional<std::string> after = task.request.choices.value("after");
    if (!after)
        return report::sweep_plot(sweep, "", which);
    return report::bifurcation_plot(
        sweep, "", which, model::parse_time(*task.request.model, *after, "after", sweep.problem.overrides),
        task.host);
}

void do_sweep(Task& task) {
    const auto all_columns = [](const model::Model& model) {
        std::vector<std::size_t> columns(model.columns.size());
        std::iota(columns.begin(), columns.end(), 0);
        return columns;
    };
    api::SweepOutputs outputs{.columns = all_columns,
                              .rows = task.output == "csv" ? report::sweep_rows : nullptr};
    outputs.recorders = [&](const analysis::Sweep& sweep) {
        api::SweepRecorders all;
        if (task.output == "csv")
            all.push_back(std::make_unique<SweepCsv>(sweep));
        if (task.draws())
            all.push_back(sweep_figure(task, sweep));
        return all;
    };
    const api::SweepResult result = api::sweep(task.request, task.host, outputs);
    const analysis::SweepLayout& layout = result.sweep.layout;
    const std::span results = std::span(layout.fields()).subspan(layout.blocks().front().first);
    task.page = report::page_of(result, 1);
    task.more.set("results", array_of(results.first(std::min(results.size(), longest_list)),
                                      &analysis::SweepField::name));
    task.warn(result.warnings);
    task.warn(report::odd_members(result));
    task.offer_json(result);
}

void do_identify(Task& task) {
    std::vector<api::ProgramOutput> printouts;
    for (const val& file : emscripten::vecFromJSArray<val>(task.job["printouts"])) {
        printouts.push_back({text_in(file, "name"), [file] {
                                 if (index_in(file["bytes"], "length") > printout_limit_mib << 20U)
                                     throw model::InputError(fmt::format(
                                         "it is larger than the limit of {} MiB", printout_limit_mib));
                                 return text_in(file, "bytes");
                             }});
    }
    const api::IdentifyResult result = api::identify(task.request, printouts, task.host);
    task.page = report::page_of(result);
    if (task.draws() && result.count(analysis::Identified::Status::unreadable) < result.files.size())
        figures.push_back(report::identify_figure(result, "", task.host));
    if (task.output == "csv")
        platform::write_file(output_file, report::grades_csv(result));
    task.offer_json(result);
}

void do_export(Task& task) {
    const auto [job, settings] = api::prepare_export(task.request, task.host);
    platform::write_file(output_file, exporter::write_header(*job.model, settings, job.overrides).text);
}

val table_to_js(const report::TextTable& table) {
    const auto heading = [](const report::Heading& one) {
        return object({{"text", one.text}, {"right", one.align == report::Align::right}});
    };
    const auto row = [](const report::TextTable::Row& one) {
        return object({{"cells", one.cells}, {"runsOn", one.runs_on}});
    };
    return object({{"headings", array_of(table.headings(), heading)}, {"rows", array_of(table.rows(), row)}});
}

val block_to_js(const report::Page::Block& block) {
    constexpr std::array kinds{"lines", "list", "table", "code"};
    return object({{"kind", kinds.at(static_cast<std::size_t>(block.kind))},
                   {"texts", block.texts},
                   {"table", table_to_js(block.table)}});
}

val figure_to_js(const draw::Figure& figure) {
    return object(
        {{"name", figure.name}, {"title", figure.title}, {"width", figure.width}, {"height", figure.height}});
}

const auto& commands() {
    static const std::map<std::string_view, void (*)(Task&)> all{
        {"run", do_run},           {"compare", do_compare},
        {"converge", do_converge}, {"stability", do_stability},
        {"advise", do_advise},     {"sweep", do_sweep},
        {"identify", do_identify}, {"export", do_export}};
    return all;
}

} // namespace

bool has_job(std::string_view command) {
    return commands().contains(command);
}

val do_job(const val& job, const val& progress) {
    std::vector<std::string> notes;
    double next_news = 0;
    const auto go_on = [&](std::string_view doing, double fraction) {
        if (const double now = emscripten_get_now(); now >= next_news) {
            next_news = now + milliseconds_between_news;
            progress(std::string(doing), fraction);
        }
        return true;
    };
    Task task{.job = job,
              .request = {load(job), choices_in(job)},
              .host = {.go_on = go_on, .warn = [&](std::string_view note) { notes.emplace_back(note); }}};
    figures.clear();
    commands().at(text_in(job, "command"))(task);
    task.more.set("blocks", array_of(task.page.blocks(), block_to_js));
    task.more.set("figures", array_of(figures, figure_to_js));
    task.more.set("notes", to_js(notes));
    return task.more;
}

const draw::Figure& job_figure(std::size_t index) {
    return figures.at(index);
}

} // namespace stepwell::web

void stepwell::report::write_figure(const std::string& /*file*/, const draw::Figure& figure) {
    web::figures.push_back(figure);
}
