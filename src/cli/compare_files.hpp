// The CSV files and plots of `compare --out`.
#pragma once

#include "analysis/compare/compare.hpp"
#include "cli/job.hpp"
#include "draw/run_plots.hpp"
#include "report/run_report.hpp"

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace stepwell::cli {

/// Files take their names only in `finish`, so earlier results survive a failure or Ctrl-C.
class CompareFiles {
public:
    /// Throws `model::InputError` if anything couldn't be written, before touching the folder.
    CompareFiles(const Job& job, std::filesystem::path folder, std::span<const engine::Settings> runs,
                 bool has_reference);
    CompareFiles(const CompareFiles&) = delete;
    CompareFiles& operator=(const CompareFiles&) = delete;
    ~CompareFiles();

    /// What to hand to the comparison of this member.
    analysis::ComparisonWatch watch(std::uint64_t member, const analysis::Problem& problem);
    /// Returns the files' names.
    std::vector<std::string> finish(analysis::ReferenceKind kind);

private:
    class Sheet;

    [[nodiscard]] std::string run_file(std::size_t run, std::uint64_t member) const;
    [[nodiscard]] std::string member_suffix(std::uint64_t member) const;
    [[nodiscard]] std::string label(std::string_view method, const engine::Settings& run,
                                    std::uint64_t member) const;
    Sheet& open(const std::string& name);
    analysis::GaugedRun::Observer watch_run(std::size_t run, std::uint64_t member,
                                            const analysis::Problem& problem);
    void watch_reference(std::uint64_t member, const analysis::Problem& problem,
                         analysis::ComparisonWatch& watch);

    const Job& job_;
    std::filesystem::path folder_;
    std::span<const engine::Settings> runs_;
    bool has_reference_;
    report::RunColumns columns_;
    draw::RunPlots plots_;
    std::vector<std::string> plot_files_;
    std::vector<std::unique_ptr<Sheet>> sheets_;
    std::vector<std::unique_ptr<analysis::Follower>> samplers_;
};

} // namespace stepwell::cli
