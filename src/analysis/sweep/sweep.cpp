#include "analysis/sweep/sweep.hpp"

#include "model/error.hpp"
#include "platform/threads.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

namespace stepwell::analysis {
namespace {

engine::MemberRunner member_runner(const Sweep& sweep, const engine::Settings& settings) {
    std::vector<std::size_t> parameters(sweep.plan.varied().size());
    std::ranges::transform(sweep.plan.varied(), parameters.begin(), &Varied::parameter);
    return {sweep.problem.compiled, settings, std::move(parameters), sweep.problem.overrides};
}

/// One thread's means of running chunks.
class ChunkRunner {
public:
    ChunkRunner(const Sweep& sweep, const std::atomic<bool>& abandoned)
        : sweep_(&sweep), runner_(member_runner(sweep, sweep.settings)),
          watch_{.cancelled = [&abandoned] { return abandoned.load(); }} {}

    /// Nothing if it was abandoned.
    std::optional<Chunk> run(MemberRange members) {
        const SweepPlan& plan = sweep_->plan;
        const std::size_t varied = plan.varied().size();
        values_.resize(members.count * varied);
        const std::size_t width = sweep_->layout.width();
        Chunk chunk{.members = members, .records = std::vector<double>(members.count * width)};
        for (std::size_t i = 0; i < members.count; ++i) {
            for (std::size_t which = 0; which < varied; ++which) {
                const double shown = plan.shown(which, members.first + i);
                chunk.records[(i * width) + SweepLayout::first_varied + which] = shown;
                values_[(i * varied) + which] = plan.value(which, members.first + i, shown);
            }
        }
        results_.resize(members.count);
        if (!(sweep_->member_settings ? run_one_by_one(members) : runner_.run(values_, results_, watch_)))
            return std::nullopt;
        for (std::size_t i = 0; i < members.count; ++i) {
            const std::span record = std::span(chunk.records).subspan(i * width, width);
            sweep_->layout.fill(results_[i], record);
            if (chunk.first_failure.empty() && SweepLayout::status(record) == engine::RunStatus::failed)
                chunk.first_failure = results_[i].message;
        }
        return chunk;
    }

private:
    bool run_one_by_one(MemberRange members) {
        const std::size_t varied = sweep_->plan.varied().size();
        for (std::size_t i = 0; i < members.count; ++i) {
            try {
                engine::MemberRunner alone = member_runner(*sweep_, sweep_->settings_of(members.first + i));
                const std::span values = std::span(values_).subspan(i * varied, varied);
                if (watch_.cancelled() || !alone.run(values, std::span(&results_[i], 1), watch_))
                    return false;
            } catch (const model::InputError& error) {
                results_[i] = {.status = engine::RunStatus::refused,
                               .t = sweep_->settings.start,
                               .message = error.what()};
            }
        }
        return true;
    }

    const Sweep* sweep_;
    engine::MemberRunner runner_;
    engine::MemberWatch watch_;
    std::vector<double> values_;
    std::vector<engine::MemberResult> results_;
};

/// The calling thread stays free to fold, show progress and talk to other ranks.
class ThreadWorkers final : public ChunkWorkers {
public:
    ThreadWorkers(const Sweep& sweep, unsigned threads, std::function<void(Chunk&)> write_text)
        : threads_(threads), write_text_(std::move(write_text)), first_runner_(sweep, abandoned_),
          launch_(platform::thread_pool(threads)) {}

    ~ThreadWorkers() override {
        abandoned_ = true;
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return unfinished_ == 0; });
    }

    /// Some wait their turn, so that no thread is idle while a chunk is handed over.
    [[nodiscard]] std::size_t capacity() const override { return threads_ + 1 + (threads_ / 4); }
    [[nodiscard]] std::size_t threads() const override { return threads_; }

    void start(MemberRange members) override {
        ++unfinished_;
        launch_([this, members] { work(members); });
    }

    std::optional<Chunk> take(std::chrono::microseconds longest_wait) override {
        std::unique_lock lock(mutex_);
        if (!changed_.wait_for(lock, longest_wait, [this] { return error_ || !finished_.empty(); }))
            return std::nullopt;
        if (error_)
            std::rethrow_exception(error_);
        Chunk chunk = std::move(finished_.front());
        finished_.pop_front();
        return chunk;
    }

private:
    std::unique_ptr<ChunkRunner> idle_runner() {
        const std::lock_guard lock(mutex_);
        if (idle_.empty())
            return std::make_unique<ChunkRunner>(first_runner_);
        std::unique_ptr<ChunkRunner> runner = std::move(idle_.back());
        idle_.pop_back();
        return runner;
    }

    void work(MemberRange members) {
        std::unique_ptr<ChunkRunner> runner;
        std::optional<Chunk> chunk;
        std::exception_ptr error;
        try {
            runner = idle_runner();
            chunk = abandoned_ ? std::nullopt : runner->run(members);
            if (chunk && write_text_)
                write_text_(*chunk);
        } catch (...) {
            error = std::current_exception();
        }
        const std::lock_guard lock(mutex_);
        if (error)
            error_ = error;
        else
            idle_.push_back(std::move(runner));
        if (chunk && !error)
            finished_.push_back(std::move(*chunk));
        --unfinished_;
        changed_.notify_one();
    }

    std::size_t threads_;
    std::function<void(Chunk&)> write_text_;
    std::atomic<bool> abandoned_ = false;
    std::atomic<std::size_t> unfinished_ = 0;
    ChunkRunner first_runner_; ///< to copy the others from
    platform::Launcher launch_;

    std::mutex mutex_; ///< guards the rest
    std::condition_variable changed_;
    std::deque<Chunk> finished_;
    std::exception_ptr error_;
    std::vector<std::unique_ptr<ChunkRunner>> idle_;
};

/// Enough to keep the lanes full, few enough that every thread gets several chunks and that wide records
/// stay small. No result depends on it.
std::uint64_t members_a_chunk(const Sweep& sweep, std::size_t threads) {
    constexpr std::uint64_t block = 128;
    constexpr std::uint64_t most_numbers = std::uint64_t{1} << 18U;
    const std::uint64_t share = sweep.plan.members() / (threads == 1 ? 1 : 4 * threads);
    std::uint64_t wanted = std::clamp<std::uint64_t>(share / 16, 1, 64);
    if (runs_in_lanes(sweep)) { // with contacts, they may all run alone even so
        wanted = sweep.problem.model->contacts.empty() ? std::clamp(share / block * block, block, 16 * block)
                                                       : std::clamp<std::uint64_t>(share, 1, 4 * block);
    }
    return std::clamp<std::uint64_t>(most_numbers / sweep.layout.width(), 1, wanted);
}

} // namespace

std::unique_ptr<ChunkWorkers> thread_workers(const Sweep& sweep, unsigned threads,
                                             std::function<void(Chunk&)> write_text) {
    return std::make_unique<ThreadWorkers>(sweep, threads, std::move(write_text));
}

bool runs_in_lanes(const Sweep& sweep) {
    return !sweep.member_settings && member_runner(sweep, sweep.settings).uses_lanes();
}

bool run_chunks(const Sweep& sweep, ChunkWorkers& workers, std::uint64_t first,
                const std::function<void(const Chunk&)>& fold, const std::function<bool()>& go_on) {
    const std::uint64_t members = sweep.plan.members();
    const std::uint64_t size = members_a_chunk(sweep, workers.threads());
    const std::uint64_t furthest_ahead = 8 * workers.capacity() * size; // of a slow chunk: this bounds memory
    std::map<std::uint64_t, Chunk> waiting;
    std::uint64_t started = first;
    std::uint64_t folded = first;
    std::size_t out = 0;
    while (folded < members) {
        if (!go_on())
            return false;
        for (; out < workers.capacity() && started < members && started - folded < furthest_ahead; ++out) {
            const std::uint64_t count = std::min(size, members - started);
            workers.start({.first = started, .count = count});
            started += count;
        }
        if (const auto next = waiting.extract(folded)) {
            fold(next.mapped());
            folded += next.mapped().members.count;
        } else if (std::optional<Chunk> chunk = workers.take(std::chrono::milliseconds(20))) {
            const std::uint64_t position = chunk->members.first;
            waiting.emplace(position, std::move(*chunk));
            --out;
        }
    }
    return true;
}

} // namespace stepwell::analysis
