#include "report/files.hpp"

#include "model/method/own_method.hpp"
#include "model/random.hpp"
#include "platform/files.hpp"
#include "platform/process.hpp"
#include "report/output_checks.hpp"
#include "report/sweep_rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <fstream>

namespace stepwell::report {
namespace {

namespace fs = std::filesystem;

constexpr int resume_format = 1;

std::string settings_fingerprint(const engine::Settings& s, double rtol) {
    std::vector<double> atol = s.atol; // format 1 writes one that isn't given as 1e-10
    std::ranges::replace_if(atol, [](double each) { return std::signbit(each); }, 1e-10);
    return fmt::format("{} {} {} {} {} {} {} [{}] {} {} {}\n",
                       s.method != nullptr ? s.method->name : "automatic", static_cast<int>(s.precision),
                       s.start, s.duration, s.step, s.fixed, rtol, fmt::join(atol, " "), s.first_step,
                       s.largest_step, s.max_steps);
}

std::string member_fingerprint(const analysis::Sweep& sweep, std::uint64_t member) {
    try {
        return settings_fingerprint(sweep.settings_of(member), sweep.asked_rtol);
    } catch (const model::InputError&) {
        return "refused\n";
    }
}

/// A pipe or a device.
class SweepStream final : public api::SweepRecorder {
public:
    SweepStream(const std::string& name, const analysis::Sweep& sweep) : file_(name) {
        file_.write(sweep_header(sweep.layout));
    }

    void add_rows(std::string_view rows) override { file_.write(rows); }
    void finish(bool /*complete*/) override { file_.commit(); }

private:
    platform::OutputFile file_;
};

/// Rows grow in FILE.partial, which takes FILE's name on `finish`, so an earlier result survives a failure.
/// FILE.resume says which inputs and build they are from.
class SweepFile final : public api::SweepRecorder {
public:
    SweepFile(const fs::path& file, const analysis::Sweep& sweep, bool resume, const api::Host& host);

    void open(const Keep& keep) override;
    void add_rows(std::string_view rows) override;
    /// Unless it is `complete`, it can still be resumed, and replaces no earlier FILE.
    void finish(bool complete) override;

private:
    /// What FILE.resume holds.
    struct Notes {
        std::uint64_t inputs = 0;
        std::string build;
        std::uint64_t committed = 0; ///< if not 0, the rows have moved to FILE and fill this many bytes
    };

    [[nodiscard]] Notes read_notes() const;
    void write_notes(std::uint64_t committed);
    void find_earlier_rows();
    [[nodiscard]] std::uint64_t read_rows(const Keep& keep) const;

    const analysis::Sweep& sweep_;
    const api::Host& host_;
    std::string name_;
    fs::path target_;
    fs::path partial_;
    fs::path notes_path_;
    Notes notes_;
    std::optional<fs::path> earlier_rows_;
    std::optional<platform::LockedFile> rows_;
    std::uint64_t bytes_ = 0;
};

SweepFile::SweepFile(const fs::path& file, const analysis::Sweep& sweep, bool resume, const api::Host& host)
    : sweep_(sweep), host_(host), name_(file.string()), target_(platform::link_target(file)),
      partial_(platform::partial_path(file)), notes_path_(name_ + ".resume"),
      notes_{.inputs = inputs_hash(sweep), .build = build_identity()} {
    check_output(partial_, *sweep.problem.model);
    check_output(notes_path_, *sweep.problem.model);
    if (resume && fs::exists(notes_path_))
        find_earlier_rows();
    else if (resume && fs::exists(target_))
        throw model::InputError(
            model::worded("<resume>: {0} has no {0}.resume beside it, so it is finished or isn't "
                          "from this sweep. To replace it, leave out <resume>",
                          name_));
}

SweepFile::Notes SweepFile::read_notes() const {
    std::ifstream file(notes_path_);
    std::string title;
    std::string label;
    int format = 0;
    Notes notes;
    file >> title >> format;
    if (title == "stepwell-resume" && format > resume_format)
        throw model::InputError(
            model::worded("<resume>: {} is in format {}, from a newer stepwell; this one reads "
                          "format {}",
                          notes_path_.string(), format, resume_format));
    file >> label >> notes.inputs >> label >> notes.build >> label >> notes.committed;
    if (!file || title != "stepwell-resume")
        throw model::InputError(model::worded("<resume>: {} is damaged. To start over, leave out <resume>",
                                              notes_path_.string()));
    return notes;
}

void SweepFile::write_notes(std::uint64_t committed) {
    platform::write_file(notes_path_, fmt::format("stepwell-resume {}\ninputs {}\nbuild {}\ncommitted {}\n",
                                                  resume_format, notes_.inputs, notes_.build, committed));
}

void SweepFile::find_earlier_rows() {
    const Notes earlier = read_notes();
    if (earlier.inputs != notes_.inputs)
        throw model::InputError(
            model::worded("<resume>: {} was started from other inputs (the scenario, its tables or "
                          "the options). Repeat those, or leave out <resume> to start over",
                          name_));
    std::error_code missing;
    if (fs::exists(partial_))
        earlier_rows_ = partial_;
    else if (earlier.committed > 0 && fs::file_size(target_, missing) == earlier.committed)
        earlier_rows_ = target_;
    else
        throw model::InputError(
            model::worded("<resume>: the rows of {} have been changed or removed since the sweep "
                          "stopped. To start over, leave out <resume>",
                          name_));
    if (earlier.build != notes_.build) {
        host_.warn(
            "another build of stepwell started this sweep: its rows are kept, but the last bits may differ "
            "from "
            "those of an uninterrupted one");
        notes_.build = "mixed";
    }
}

/// Returns the bytes up to the end of the last whole row.
std::uint64_t SweepFile::read_rows(const Keep& keep) const {
    std::ifstream file(*earlier_rows_, std::ios::binary);
    if (!file)
        throw model::InputError(model::worded("<resume>: can't read {}", earlier_rows_->string()));
    const std::string header = sweep_header(sweep_.layout);
    std::string line(header.size(), '\0');
    if (!file.read(line.data(), static_cast<std::streamsize>(line.size())))
        return 0;
    if (line != header)
        throw model::InputError(
            model::worded("<resume>: {} holds the columns of another sweep", earlier_rows_->string()));

    std::uint64_t bytes = header.size();
    std::vector<double> record(sweep_.layout.width());
    for (std::uint64_t member = 0; member < sweep_.plan.members(); ++member) {
        const bool whole = std::getline(file, line) && !file.eof();
        if (!whole || !read_sweep_row(line, member, record))
            break;
        keep(record);
        bytes += line.size() + 1;
    }
    return bytes;
}

// At every moment, FILE.resume either is absent or describes the rows that it would lead to.
void SweepFile::open(const Keep& keep) {
    if (!rows_.emplace(earlier_rows_.value_or(partial_), name_).lock())
        throw model::InputError(fmt::format("another sweep is writing {}", name_));
    if (earlier_rows_) {
        bytes_ = read_rows(keep);
        fs::rename(*earlier_rows_, partial_);
    } else if (fs::remove(notes_path_)) {
        host_.warn(
            model::worded("starting {} over; <resume> would have gone on from its unfinished sweep", name_));
    }
    rows_->truncate(bytes_);
    write_notes(0);
    if (bytes_ == 0)
        add_rows(sweep_header(sweep_.layout));
}

void SweepFile::add_rows(std::string_view rows) {
    try {
        rows_->append(rows);
    } catch (const platform::WriteError& error) {
        throw platform::WriteError(model::worded("{}. The rows so far are in {}: <resume> goes on from them",
                                                 error.what(), partial_.string()));
    }
    bytes_ += rows.size();
}

void SweepFile::finish(bool complete) {
    if (!complete && fs::exists(target_)) {
        host_.note("the earlier file stays, and the new rows are in " + partial_.string());
        return;
    }
    write_notes(bytes_);
    rows_->rename(partial_, target_);
    if (complete)
        fs::remove(notes_path_);
}

} // namespace

std::uint64_t inputs_hash(const analysis::Sweep& sweep) {
    const model::Model& model = *sweep.problem.model;
    std::string text = model.source.text() + sweep_header(sweep.layout);
    for (std::size_t i = 0; i < model.graph.table_count(); ++i)
        text += fmt::format("table {} / {}\n", fmt::join(model.graph.table(i).x, " "),
                            fmt::join(model.graph.table(i).y, " "));
    for (std::size_t i = 0; i < model.graph.data_count(); ++i)
        text = fmt::format("{} data {}\n", model::hash_text(text), fmt::join(*model.graph.data(i), " "));
    if (const MethodInfo* method = sweep.settings.method;
        method != nullptr && model::as_own(*method) != nullptr)
        text += model::as_own(*method)->definition().text;
    text += settings_fingerprint(sweep.settings, sweep.asked_rtol) + member_fingerprint(sweep, 0) +
            member_fingerprint(sweep, sweep.plan.members() - 1);
    text += fmt::format("parameters {}\n",
                        fmt::join(model::parameter_values(model, sweep.problem.overrides), " "));
    std::vector<std::size_t> overridden;
    for (const engine::Override& given : sweep.problem.overrides)
        overridden.insert(std::ranges::lower_bound(overridden, given.parameter), given.parameter);
    text += fmt::format("set {}\n", fmt::join(overridden, " "));
    for (const analysis::Varied& varied : sweep.plan.varied())
        text += fmt::format("vary {} {} {} {}\n", varied.name, static_cast<int>(varied.kind), varied.points,
                            fmt::join(varied.values, " "));
    return model::hash_text(text + fmt::format("{} {}", sweep.plan.members(), sweep.plan.seed()));
}

std::string build_identity() {
    return fmt::format("{}-{:016x}", STEPWELL_VERSION, model::hash_text(platform::program_fingerprint()));
}

std::unique_ptr<api::SweepRecorder> sweep_csv(const analysis::Sweep& sweep, const std::string& file,
                                              bool resume, const api::Host& host) {
    if (platform::is_stream(file))
        return std::make_unique<SweepStream>(file, sweep);
    return std::make_unique<SweepFile>(file, sweep, resume, host);
}

} // namespace stepwell::report
