// Prints a digest of a sweep of every example with every method, on the given number of threads and on
// however many ranks it was launched with. Starting the command for each would take minutes.
#include "analysis/sweep/sweep.hpp"
#include "cli/cluster.hpp"
#include "engine/example_runs.hpp"
#include "model/random.hpp"
#include "report/json.hpp"
#include "report/sweep_rows.hpp"

#include <fmt/format.h>

#include <deque>

namespace {

using namespace stepwell;
using analysis::Chunk;
using analysis::MemberRange;

/// A cluster runs one sweep, so these are laid end to end: each has this many member numbers.
constexpr std::uint64_t numbers_a_sweep = 1000;

std::deque<analysis::Sweep> every_sweep() {
    std::deque<analysis::Sweep> sweeps;
    for (const engine::ExampleRun& run : engine::example_runs(100)) {
        std::vector<analysis::Varied> varied;
        if (!run.values.empty()) {
            analysis::Varied& first = varied.emplace_back();
            first.name = run.model->parameter_scalars.front().name;
            first.kind = analysis::Varied::Kind::uniform;
            first.values = {run.values[0], run.values[1]};
        }
        const analysis::SweepPlan few(varied, 4, 0);
        analysis::Sweep& sweep = sweeps.emplace_back(
            analysis::Sweep{.problem = {run.model, run.compiled},
                            .settings = run.settings,
                            .plan = few,
                            .layout = analysis::SweepLayout(*run.model, few, run.all_columns())});
        // Enough for several chunks, of which the last is short.
        sweep.plan = analysis::runs_in_lanes(sweep) ? analysis::SweepPlan(varied, 260, 0) : few;
    }
    return sweeps;
}

/// One rank's threads, turning to whichever sweep a range belongs to.
class AllSweeps final : public analysis::ChunkWorkers {
public:
    AllSweeps(const std::deque<analysis::Sweep>& sweeps, unsigned threads)
        : sweeps_(&sweeps), threads_(threads) {
        turn_to(0);
    }

    [[nodiscard]] std::size_t capacity() const override { return workers_->capacity(); }
    [[nodiscard]] std::size_t threads() const override { return threads_; }
    void start(MemberRange members) override {
        if (members.first / numbers_a_sweep != current_)
            turn_to(members.first / numbers_a_sweep);
        workers_->start({members.first % numbers_a_sweep, members.count});
    }
    std::optional<Chunk> take(std::chrono::microseconds longest_wait) override {
        return workers_->take(longest_wait);
    }

private:
    void turn_to(std::uint64_t index) {
        const analysis::Sweep& sweep = (*sweeps_)[current_ = index];
        workers_ = analysis::thread_workers(sweep, threads_, [&sweep](Chunk& chunk) {
            chunk.text = report::sweep_rows(sweep.layout, chunk);
        });
    }

    const std::deque<analysis::Sweep>* sweeps_;
    unsigned threads_;
    std::uint64_t current_ = 0;
    std::unique_ptr<ChunkWorkers> workers_;
};

/// The whole cluster, as one of the sweeps sees it.
class OneSweep final : public analysis::ChunkWorkers {
public:
    OneSweep(ChunkWorkers& all, std::uint64_t index) : all_(&all), offset_(index * numbers_a_sweep) {}

    [[nodiscard]] std::size_t capacity() const override { return all_->capacity(); }
    [[nodiscard]] std::size_t threads() const override { return all_->threads(); }
    void start(MemberRange members) override { all_->start({offset_ + members.first, members.count}); }
    std::optional<Chunk> take(std::chrono::microseconds longest_wait) override {
        return all_->take(longest_wait);
    }

private:
    ChunkWorkers* all_;
    std::uint64_t offset_;
};

void print_digest(const analysis::Sweep& sweep, OneSweep workers) {
    analysis::SweepTally tally(sweep.layout);
    std::string rows;
    const auto fold = [&](const Chunk& chunk) {
        rows += chunk.text;
        for (std::size_t i = 0; i < chunk.members.count; ++i)
            tally.add(std::span(chunk.records).subspan(i * sweep.layout.width(), sweep.layout.width()));
    };
    analysis::run_chunks(sweep, workers, 0, fold, [] { return true; });
    fmt::print("{} {} {} {:x}\n", sweep.problem.model->name, sweep.settings.method->name,
               tally.failed == 0 ? "ok" : "failed",
               model::hash_text(rows + report::json(api::SweepResult{.sweep = sweep, .tally = tally})));
}

} // namespace

int main(int count, char** arguments) {
    cli::Cluster cluster;
    const std::deque<analysis::Sweep> sweeps = every_sweep();
    auto local =
        std::make_unique<AllSweeps>(sweeps, count > 1 ? static_cast<unsigned>(std::stoul(arguments[1])) : 1);
    if (cluster.rank() != 0) {
        cluster.serve(*local, 1);
        return 0;
    }
    const auto all = cluster.lead(std::move(local), 1);
    fmt::print(stderr, "{} threads\n", all->threads());
    for (std::size_t i = 0; i < sweeps.size(); ++i)
        print_digest(sweeps[i], OneSweep(*all, i));
}
