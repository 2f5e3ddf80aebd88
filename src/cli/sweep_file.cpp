#include "cli/sweep_file.hpp"

#include "cli/console.hpp"
#include "model/model.hpp"
#include "report/output.hpp"
#include "report/sweep_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>

#include <fcntl.h>
#include <link.h>
#include <sys/file.h>
#include <unistd.h>

namespace stepwell::cli {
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

/// The linker's build ID is in the notes of the first loaded object, which is the program itself.
int append_program_notes(dl_phdr_info* program, std::size_t /*size*/, void* text) {
    for (const auto& segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers
        const auto* bytes = reinterpret_cast<const char*>(program->dlpi_addr + segment.p_vaddr);
        if (segment.p_type == PT_NOTE)
            static_cast<std::string*>(text)->append(bytes, segment.p_memsz);
        else // without a build ID, the sizes of the code and data still tell most builds apart
            static_cast<std::string*>(text)->append(std::to_string(segment.p_memsz));
    }
    return 1;
}

} // namespace

std::uint64_t inputs_hash(const analysis::Sweep& sweep) {
    const model::Model& model = *sweep.problem.model;
    std::string text = model.source.text() + report::sweep_header(sweep.layout);
    for (std::size_t i = 0; i < model.graph.table_count(); ++i)
        text += fmt::format("table {} / {}\n", fmt::join(model.graph.table(i).x, " "),
                            fmt::join(model.graph.table(i).y, " "));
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
    return analysis::hash_text(text + fmt::format("{} {}", sweep.plan.members(), sweep.plan.seed()));
}

std::string build_identity() {
    std::string notes;
    ::dl_iterate_phdr(append_program_notes, &notes);
    return fmt::format("{}-{:016x}", STEPWELL_VERSION, analysis::hash_text(notes));
}

SweepFile::SweepFile(const fs::path& file, const analysis::Sweep& sweep, bool resume,
                     std::span<const fs::path> inputs)
    : sweep_(sweep), name_(file.string()), target_(report::link_target(file)),
      partial_(report::partial_path(file)), notes_path_(name_ + ".resume"),
      notes_{.inputs = inputs_hash(sweep), .build = build_identity()} {
    report::check_output(partial_, inputs);
    report::check_output(notes_path_, inputs);
    if (resume && fs::exists(notes_path_))
        find_earlier_rows();
    else if (resume && fs::exists(target_))
        throw model::InputError(
            fmt::format("--resume: {0} has no {0}.resume beside it, so it is finished or isn't "
                        "from this sweep. To replace it, leave out --resume",
                        name_));
}

SweepFile::~SweepFile() {
    if (descriptor_ >= 0)
        ::close(descriptor_);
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
            fmt::format("--resume: {} is in format {}, from a newer stepwell; this one reads "
                        "format {}",
                        notes_path_.string(), format, resume_format));
    file >> label >> notes.inputs >> label >> notes.build >> label >> notes.committed;
    if (!file || title != "stepwell-resume")
        throw model::InputError(
            fmt::format("--resume: {} is damaged. To start over, leave out --resume", notes_path_.string()));
    return notes;
}

void SweepFile::write_notes(std::uint64_t committed) {
    report::write_file(notes_path_, fmt::format("stepwell-resume {}\ninputs {}\nbuild {}\ncommitted {}\n",
                                                resume_format, notes_.inputs, notes_.build, committed));
}

void SweepFile::find_earlier_rows() {
    const Notes earlier = read_notes();
    if (earlier.inputs != notes_.inputs)
        throw model::InputError(
            fmt::format("--resume: {} was started from other inputs (the scenario, its tables or "
                        "the options). Repeat those, or leave out --resume to start over",
                        name_));
    std::error_code missing;
    if (fs::exists(partial_))
        earlier_rows_ = partial_;
    else if (earlier.committed > 0 && fs::file_size(target_, missing) == earlier.committed)
        earlier_rows_ = target_;
    else
        throw model::InputError(
            fmt::format("--resume: the rows of {} have been changed or removed since the sweep "
                        "stopped. To start over, leave out --resume",
                        name_));
    if (earlier.build != notes_.build) {
        warn("another build of stepwell started this sweep: its rows are kept, but the last bits may differ "
             "from "
             "those of an uninterrupted one");
        notes_.build = "mixed";
    }
}

void SweepFile::lock_rows() {
    constexpr mode_t mode = 0666;
    descriptor_ =
        ::open(earlier_rows_.value_or(partial_).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, mode);
    if (descriptor_ < 0)
        report::throw_write_error(name_);
    if (::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 &&
        errno == EWOULDBLOCK) // some file systems have no locks
        throw model::InputError(fmt::format("another sweep is writing {}", name_));
}

/// Returns the bytes up to the end of the last whole row.
std::uint64_t SweepFile::read_rows(const std::function<void(std::span<const double>)>& keep) const {
    std::ifstream file(*earlier_rows_, std::ios::binary);
    if (!file)
        throw model::InputError(fmt::format("--resume: can't read {}", earlier_rows_->string()));
    const std::string header = report::sweep_header(sweep_.layout);
    std::string line(header.size(), '\0');
    if (!file.read(line.data(), static_cast<std::streamsize>(line.size())))
        return 0;
    if (line != header)
        throw model::InputError(
            fmt::format("--resume: {} holds the columns of another sweep", earlier_rows_->string()));

    std::uint64_t bytes = header.size();
    std::vector<double> record(sweep_.layout.width());
    for (std::uint64_t member = 0; member < sweep_.plan.members(); ++member) {
        const bool whole = std::getline(file, line) && !file.eof();
        if (!whole || !report::read_sweep_row(line, member, record))
            break;
        keep(record);
        bytes += line.size() + 1;
    }
    return bytes;
}

// At every moment, FILE.resume either is absent or describes the rows that it would lead to.
void SweepFile::open(const std::function<void(std::span<const double>)>& keep) {
    lock_rows();
    if (earlier_rows_) {
        bytes_ = read_rows(keep);
        fs::rename(*earlier_rows_, partial_);
    } else if (fs::remove(notes_path_)) {
        warn(fmt::format("starting {} over; --resume would have gone on from its unfinished sweep", name_));
    }
    if (::ftruncate(descriptor_, static_cast<off_t>(bytes_)) != 0)
        report::throw_write_error(name_);
    write_notes(0);
    if (bytes_ == 0)
        append(report::sweep_header(sweep_.layout));
}

void SweepFile::append(std::string_view rows) {
    try {
        report::write_all(descriptor_, rows, name_);
    } catch (const report::WriteError& error) {
        throw report::WriteError(fmt::format("{}. The rows so far are in {}: --resume goes on from them",
                                             error.what(), partial_.string()));
    }
    bytes_ += rows.size();
}

void SweepFile::commit(bool complete) {
    if (!complete && fs::exists(target_)) {
        note("the earlier file stays, and the new rows are in " + partial_.string());
        return;
    }
    write_notes(bytes_);
    report::replace_file(descriptor_, partial_, target_);
    if (complete)
        fs::remove(notes_path_);
}

} // namespace stepwell::cli
