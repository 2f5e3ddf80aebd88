#include "viewer/save_csv.hpp"

#include "report/csv.hpp"
#include "report/output.hpp"
#include "report/run_report.hpp"

namespace stepwell::viewer {

void save_csv(const Setup& setup, const engine::Settings& lane, const std::filesystem::path& path,
              const std::function<bool(double)>& progress) {
    report::check_output(path, setup.model().files);
    engine::Simulation run(setup.problem.compiled, lane, setup.problem.overrides);
    if (run.status() == engine::RunStatus::refused) {
        throw model::InputError(run.message());
    }
    const report::RunColumns columns(setup.model(), {});
    report::OutputFile file(path);
    report::Csv csv;
    columns.write_header(csv);
    do {
        columns.write_row(csv, run.steps(), run.time(), run.row());
        file.write(csv.rows());
        csv.clear();
        run.take_firings();
        if (run.steps() % 256 == 255 && !progress((run.time() - lane.start) / lane.duration)) {
            return;
        }
    } while (run.step());
    file.commit();
}

} // namespace stepwell::viewer
