#include "viewer/core/save_csv.hpp"

#include "analysis/reference/reference.hpp"
#include "analysis/time_grid.hpp"
#include "report/csv.hpp"
#include "report/output.hpp"
#include "report/run_report.hpp"

namespace stepwell::viewer {
namespace {

/// Writes one run's rows. Its work goes in small pieces, so that it can be cancelled.
class RowWriter {
public:
    RowWriter(const Setup& setup, const engine::Settings& lane, const std::filesystem::path& path,
              const std::function<bool(double)>& progress)
        : lane_(lane), progress_(progress), run_(setup.problem.start(lane)),
          every_(model::run_defaults(setup.model(), setup.problem.overrides).every),
          samples_(lane, every_.value_or(0)), columns_(setup.model(), setup.model().run.columns),
          file_(path) {
        if (run_.status() == engine::RunStatus::refused) {
            throw model::InputError(run_.message());
        }
        if (columns_.need_reference()) {
            reference_.emplace(setup.problem, lane);
        }
    }

    void write_all() {
        columns_.write_header(csv_);
        write_row();
        while (run_.status() == engine::RunStatus::running && go_on()) {
            if (every_ ? reach_sample() : run_.step()) {
                write_row();
            }
            run_.take_firings();
        }
        if (written_ != std::pair(run_.steps(), run_.time())) {
            write_row();
        }
        if (!cancelled_) {
            file_.commit();
        }
    }

private:
    static constexpr std::uint64_t steps_a_piece = 16;

    bool go_on() {
        cancelled_ =
            cancelled_ || (++pieces_ % 256 == 0 && !progress_((run_.time() - lane_.start) / lane_.duration));
        return !cancelled_;
    }

    /// The end is left to the last row.
    bool reach_sample() {
        if (samples_.at_end()) {
            run_.step(steps_a_piece);
            return false;
        }
        return run_.advance_to(samples_.time(), steps_a_piece);
    }

    std::span<const double> truth() {
        while (reference_ && reference_->trusted() && go_on()) {
            if (reference_->advance_to(run_.time(), steps_a_piece)) {
                return reference_->row();
            }
        }
        return {};
    }

    void write_row() {
        columns_.write_row(csv_, run_.steps(), run_.time(), run_.row(), truth());
        file_.write(csv_.rows());
        csv_.clear();
        written_ = {run_.steps(), run_.time()};
        samples_.advance();
    }

    const engine::Settings& lane_;
    const std::function<bool(double)>& progress_;
    engine::Simulation run_;
    std::optional<double> every_;
    analysis::TimeGrid samples_;
    report::RunColumns columns_;
    std::optional<analysis::Reference> reference_;
    report::OutputFile file_;
    report::Csv csv_;
    std::pair<std::uint64_t, double> written_; ///< the last row's step and time
    std::uint64_t pieces_ = 0;
    bool cancelled_ = false;
};

} // namespace

void save_csv(const Setup& setup, const engine::Settings& lane, const std::filesystem::path& path,
              const std::function<bool(double)>& progress) {
    report::check_output(path, setup.model().files);
    RowWriter(setup, lane, path, progress).write_all();
}

} // namespace stepwell::viewer
