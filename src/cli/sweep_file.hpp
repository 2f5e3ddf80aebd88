// A sweep's CSV file, kept so that a killed sweep can be finished.
#pragma once

#include "analysis/sweep/sweep.hpp"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace stepwell::cli {

/// A hash of all that a sweep's rows depend on, but for the build.
std::uint64_t inputs_hash(const analysis::Sweep& sweep);
/// Differs between any two builds of the command.
std::string build_identity();

/// Rows grow in FILE.partial, which takes FILE's name on `commit`, so an earlier result survives a failure.
/// FILE.resume says which inputs and build they are from.
class SweepFile {
public:
    /// Touches nothing. Throws `model::InputError` if `resume` finds a sweep of other inputs.
    SweepFile(const std::filesystem::path& file, const analysis::Sweep& sweep, bool resume,
              std::span<const std::filesystem::path> inputs);
    SweepFile(const SweepFile&) = delete;
    SweepFile& operator=(const SweepFile&) = delete;
    ~SweepFile();

    /// Starts the file, or gives `keep` the record of each member that it already has.
    void open(const std::function<void(std::span<const double>)>& keep);
    void append(std::string_view rows);
    /// Unless it is `complete`, it can still be resumed, and replaces no earlier FILE.
    void commit(bool complete);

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
    void lock_rows();
    [[nodiscard]] std::uint64_t read_rows(const std::function<void(std::span<const double>)>& keep) const;

    const analysis::Sweep& sweep_;
    std::string name_;
    std::filesystem::path target_;
    std::filesystem::path partial_;
    std::filesystem::path notes_path_;
    Notes notes_;
    std::optional<std::filesystem::path> earlier_rows_;
    int descriptor_ = -1;
    std::uint64_t bytes_ = 0;
};

} // namespace stepwell::cli
