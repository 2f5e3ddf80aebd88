// Which method a program really implements, from the rows that it printed.
#pragma once

#include "analysis/identify/timeline.hpp"
#include "analysis/problem.hpp"

namespace stepwell::analysis {

inline constexpr std::size_t most_scalars_to_identify = 10'000;

/// What is the same for every file.
struct Exercise {
    Problem problem;
    StepHints hints;
    std::vector<Meaning> columns;              ///< empty: as each file's header says
    std::vector<const MethodInfo*> candidates; ///< those that apply to the model, the likeliest first
    const MethodInfo* expected = nullptr;
};

struct Identified {
    enum class Status : std::uint8_t { ok, unexpected, unmatched, unreadable };

    Status status = Status::unreadable;
    std::vector<std::string> findings; ///< sentences
    Printout printout;
    std::vector<const MethodInfo*> matches;     ///< the expected one first, if it is among them
    std::optional<double> step;                 ///< of the first match; with none, what the times suggest
    std::optional<engine::Precision> precision; ///< if the digits tell
    std::vector<double> times;                  ///< of each row, without the rounding of print
    /// For each of the model's groups, each row's distance from the reference: empty if the file has none of
    /// its columns, and shorter than the file if the reference gave out.
    std::vector<std::vector<double>> errors;

    [[nodiscard]] std::string message() const;
    /// "float", "double", or empty.
    [[nodiscard]] std::string_view precision_name() const;
    [[nodiscard]] std::optional<double> max_error(std::size_t group) const;
};

std::string_view name_of(Identified::Status status);

/// Throws `model::InputError` if the file can't be read.
Identified identify(const Exercise& exercise, std::string_view bytes, const Pulse& pulse);

/// The slope of log error against log step over the time that the files share, if they may all be of one
/// method.
std::optional<double> observed_order(const model::Model& model, std::span<const Identified> files);

} // namespace stepwell::analysis
