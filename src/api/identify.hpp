// Which method each of some programs implements, from what they printed.
#pragma once

#include "analysis/identify/identify.hpp"
#include "api/job.hpp"

namespace stepwell::api {

struct ProgramOutput {
    std::string name;
    /// Its bytes. An `InputError` from here makes only this one unreadable. Any thread may call it.
    std::function<std::string()> text;
};

struct IdentifyResult {
    Job job;
    const MethodInfo* expected = nullptr;
    std::vector<std::string> names;
    std::vector<analysis::Identified> files; ///< one for each name
    std::optional<double> observed_order;

    [[nodiscard]] std::size_t count(analysis::Identified::Status status) const;
    /// The model's groups whose error is known in some file.
    [[nodiscard]] std::vector<std::size_t> measured_groups() const;
};

/// Reads the choices "expect", "columns", "step", "start", "set" and "threads". Throws `InputError` if they
/// are bad, and may throw `Cancelled`.
IdentifyResult identify(const Request& request, std::span<const ProgramOutput> outputs, const Host& host);

} // namespace stepwell::api
