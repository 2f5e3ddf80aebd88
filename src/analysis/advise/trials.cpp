#include "analysis/advise/trials.hpp"

#include "analysis/cost.hpp"
#include "engine/lanes/members.hpp"
#include "model/work.hpp"
#include "platform/threads.hpp"

#include <algorithm>
#include <mutex>

namespace stepwell::analysis {

namespace {

/// Bounds the memory of the references that are kept, which grows with the model's size.
constexpr std::size_t nodes_kept = 400'000;

/// The part of a bound that a rough reference may take from it.
constexpr double rough_share = 0.01;

/// A bound that is a part of a magnitude may yet grow.
bool is_too_rough(const Truth& so_far, const Budget& budget) {
    return std::ranges::any_of(budget, [&](const Bound& bound) {
        return !bound.source && !bound.relative && bound.slice &&
               length(so_far.own_error, *bound.slice) > rough_share * bound.value;
    });
}

/// One member's rows from a run in lanes, played back past its reference.
class Replay : public ReferenceReader {
public:
    Replay(ErrorMeter errors, std::size_t columns) : meter(std::move(errors)), width_(columns + 1) {}

    void record(double t, Row row) {
        rows_.push_back(t);
        rows_.insert(rows_.end(), row.begin(), row.end());
    }

    [[nodiscard]] std::optional<double> next_time() const override {
        return next_ < rows_.size() ? std::optional(rows_[next_]) : std::nullopt;
    }

    void see(const Reference& reference, bool known) override {
        meter.add(rows_[next_], Row(rows_).subspan(next_ + 1, width_ - 1), reference, known);
        next_ += width_;
    }

    ErrorMeter meter;
    std::vector<engine::Firing> firings;
    Verdict verdict;

private:
    std::size_t width_;
    std::vector<double> rows_; ///< each after its time
    std::size_t next_ = 0;
};

std::vector<Replay> record_members(engine::MemberRunner runner, std::span<const double> values,
                                   std::vector<Replay> replays) {
    std::vector<engine::MemberResult> results(replays.size());
    const engine::MemberWatch watch{
        .on_row = [&](std::size_t member, double t, Row row) { replays[member].record(t, row); },
        .on_firing = [&](std::size_t member,
                         const engine::Firing& firing) { replays[member].firings.push_back(firing); }};
    [[maybe_unused]] const bool finished = runner.run(values, results, watch); // nothing cancels it
    for (std::size_t i = 0; i < replays.size(); ++i) {
        replays[i].verdict = {.status = results[i].status,
                              .fault = results[i].message,
                              .steps = results[i].steps,
                              .evaluations = results[i].evaluations};
    }
    return replays;
}

} // namespace

struct Trials::ChunkResult {
    std::vector<Verdict> verdicts;
    std::optional<std::uint64_t> unsupported; ///< a member whose reference can't decide the budget
};

Trials::Trials(const Problem& problem, const SweepPlan& plan, const engine::Settings& span,
               const Budget& budget, unsigned threads, const Pulse& pulse)
    : problem_(problem), plan_(plan), span_(span), budget_(budget), threads_(threads), pulse_(pulse),
      references_(std::min<std::uint64_t>(
          plan.members(), nodes_kept / static_cast<std::uint64_t>(model::work_of(*problem.model) + 100))) {
    for (std::size_t g = 0; g < problem.model->groups.size(); ++g) {
        const model::Group& group = problem.model->groups[g];
        if (group.kind == model::Group::Kind::state &&
            std::ranges::count(budget, group.name, &Bound::name) == 0)
            free_.push_back(g);
    }
}

Reference Trials::reference_of(std::uint64_t member) const {
    if (member >= references_.size())
        return {problem_of(member), span_};
    if (!references_[member])
        references_[member].emplace(problem_of(member), span_);
    return *references_[member];
}

Problem Trials::problem_of(std::uint64_t member) const {
    Problem problem = problem_;
    std::ranges::copy(plan_.overrides(member), std::back_inserter(problem.overrides));
    return problem;
}

/// Nothing if a rough reference won't do.
std::optional<Yardstick> Trials::survey_member(std::uint64_t member, Reference::Grade grade) const {
    const model::Model& model = *problem_.model;
    const Problem problem = problem_of(member);
    Yardstick made{member, problem, Reference(problem, span_, SIZE_MAX, grade), {}};
    const bool rough = grade == Reference::Grade::rough && made.reference.kind() != ReferenceKind::none;
    Reference reference = made.reference;
    const auto tape = std::make_shared<Tape>(model, budget_, free_, span_);
    Horizon horizon{.last = span_.start};
    bool too_rough = false;
    Survey look(model, reference, span_, pulse_, [&](std::uint64_t, double t, const Reference&) {
        horizon.see(t, look.so_far(), budget_, model);
        too_rough = rough && is_too_rough(look.so_far(), budget_);
        if (too_rough) {
            look.abandon();
            tape->drop();
        }
    });
    const std::array<ReferenceReader*, 2> readers{&look, tape.get()};
    play_reference(reference, span_, readers, pulse_);
    made.truth = look.finish(reference);
    if (too_rough || (rough && !supports(made.truth, budget_, model, rough_share)))
        return std::nullopt;
    require_support(budget_, model, made.reference, made.truth, horizon, span_, pulse_);
    made.tape = tape->serves(made.truth) ? tape : nullptr;
    return made;
}

Yardstick Trials::yardstick(std::uint64_t member) const {
    try {
        std::optional<Yardstick> made;
        for (bool rough = has_many_scalars(*problem_.model); !made; rough = false)
            made = survey_member(member, rough ? Reference::Grade::rough : Reference::Grade::fine);
        return std::move(*made);
    } catch (const NoAdvice& why) {
        if (plan_.varied().empty())
            throw;
        throw NoAdvice("with " + plan_.describe(member) + ", " + why.what(), why.holds_until);
    }
}

MeasuredRun Trials::start(const Yardstick& member, const Trial& trial) const {
    const std::span free = free_states().first(trial.measures_free_states ? free_.size() : 0);
    MeasuredRun run(member.problem, trial.settings, meter_for(budget_, *problem_.model, &member.truth, free));
    run.give_up_at = trial.give_up_at;
    run.keeps_extent = false;
    return run;
}

Verdict Trials::verdict_of(const Yardstick& member, const MeasuredRun& measured) const {
    const engine::Simulation& run = measured.run;
    Verdict verdict{.status = run.status(), .fault = run.message(), .worst_member = member.member};
    if (run.status() != engine::RunStatus::refused) {
        verdict.steps = run.steps();
        verdict.evaluations = run.evaluations();
    }
    judge(verdict, budget_, *problem_.model, member.truth, measured.meter, measured.firings);
    return verdict;
}

std::vector<Verdict> Trials::beside_reference(const Yardstick& member, std::span<const Trial> trials) const {
    std::vector<MeasuredRun> runs;
    std::vector<ReferenceReader*> readers;
    runs.reserve(trials.size());
    readers.reserve(trials.size());
    for (const Trial& trial : trials)
        readers.push_back(&runs.emplace_back(start(member, trial)));
    Reference reference = member.reference;
    play_reference(reference, span_, readers, pulse_);
    std::vector<Verdict> verdicts(runs.size());
    std::ranges::transform(runs, verdicts.begin(),
                           std::bind_front(&Trials::verdict_of, this, std::cref(member)));
    return verdicts;
}

std::vector<Verdict> Trials::on_tape(const Yardstick& member, std::span<const Trial> trials) const {
    const std::vector<double> doubts = member.tape->doubts(member.truth);
    std::vector<Verdict> verdicts(trials.size());
    std::mutex mutex; // of the pulse
    platform::parallel_for(trials.size(), threads_, [&](std::size_t i) {
        MeasuredRun measured = start(member, trials[i]);
        std::vector truth(problem_.model->columns.size(), unknown);
        for (std::uint64_t row = 0; measured.next_time(); ++row) {
            member.tape->read(measured.run.time(), measured.meter.errors().size(), truth);
            measured.see_row(truth, doubts);
            if (row % 64 == 0) {
                const std::lock_guard lock(mutex);
                pulse_(-1);
            }
        }
        verdicts[i] = verdict_of(member, measured);
    });
    return verdicts;
}

std::vector<Verdict> Trials::on(std::span<const Yardstick> members, std::span<const Trial> trials) const {
    std::vector<Verdict> verdicts(trials.size());
    for (const Yardstick& member : members) {
        const std::vector<Verdict> own =
            member.tape ? on_tape(member, trials) : beside_reference(member, trials);
        for (std::size_t i = 0; i < own.size(); ++i)
            verdicts[i].merge(own[i]);
    }
    return verdicts;
}

Trials::ChunkResult Trials::run_chunk(std::span<const Trial> trials, std::uint64_t first,
                                      std::size_t count) const {
    const model::Model& model = *problem_.model;
    std::vector<std::size_t> varied;
    for (const Varied& each : plan_.varied())
        varied.push_back(each.parameter);
    std::vector<double> values(count * varied.size());
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = plan_.value(i % varied.size(), first + (i / varied.size()));
    const std::vector<Replay> blank(count, Replay(meter_for(budget_, model, nullptr), model.columns.size()));
    std::vector<std::vector<Replay>> replays;
    for (const Trial& trial : trials) {
        replays.push_back(
            record_members({problem_.compiled, trial.settings, varied, problem_.overrides}, values, blank));
    }

    const bool needs_magnitudes =
        std::ranges::any_of(budget_, [](const Bound& bound) { return bound.relative && !bound.source; });
    ChunkResult result{std::vector<Verdict>(trials.size()), {}};
    for (std::size_t i = 0; i < count && !result.unsupported; ++i) {
        Reference reference = reference_of(first + i);
        Survey look(model, reference, span_, {}, {},
                    needs_magnitudes ? std::nullopt : std::optional<std::uint64_t>(1));
        std::vector<ReferenceReader*> readers{&look};
        for (std::vector<Replay>& trial : replays)
            readers.push_back(&trial[i]);
        play_reference(reference, span_, readers, {});
        const Truth truth = look.finish(reference);
        result.unsupported = supports(truth, budget_, model) ? std::nullopt : std::optional(first + i);
        for (std::size_t k = 0; k < trials.size(); ++k) {
            Replay& replay = replays[k][i];
            replay.verdict.worst_member = first + i;
            judge(replay.verdict, budget_, model, truth, replay.meter, replay.firings);
            result.verdicts[k].merge(replay.verdict);
        }
    }
    return result;
}

std::vector<Verdict> Trials::on_all(std::span<const Trial> trials, double steps) const {
    constexpr double numbers_a_chunk = 2e6;
    const double numbers_a_member = (steps + 1) * static_cast<double>(problem_.model->columns.size() + 1);
    const auto chunk = static_cast<std::uint64_t>(std::clamp(numbers_a_chunk / numbers_a_member, 1.0, 128.0));
    std::vector<Verdict> verdicts(trials.size());
    for (std::uint64_t first = 0; first < plan_.members(); first += chunk * threads_) {
        const std::uint64_t left = plan_.members() - first;
        std::vector<ChunkResult> results(std::min<std::uint64_t>(threads_, (left + chunk - 1) / chunk));
        platform::parallel_for(results.size(), threads_, [&](std::size_t k) {
            results[k] = run_chunk(trials, first + (k * chunk), std::min(chunk, left - (k * chunk)));
        });
        for (const ChunkResult& result : results) {
            if (result.unsupported) {
                const Yardstick closer = yardstick(*result.unsupported); // throws, with the whole reason
                throw NoAdvice("the reference can't decide the budget with " + plan_.describe(closer.member));
            }
            for (std::size_t k = 0; k < trials.size(); ++k)
                verdicts[k].merge(result.verdicts[k]);
        }
        if (pulse_)
            pulse_(static_cast<double>(first) / static_cast<double>(plan_.members()));
    }
    return verdicts;
}

} // namespace stepwell::analysis
