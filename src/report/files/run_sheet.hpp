// A CSV file of a run's rows.
#pragma once

#include "platform/files.hpp"
#include "report/run_columns.hpp"

namespace stepwell::report {

class RunSheet {
public:
    /// The columns must outlive it.
    RunSheet(const std::filesystem::path& path, const RunColumns& columns)
        : name_(path.filename().string()), columns_(columns), file_(path) {
        columns_.write_header(csv_);
    }

    void add(std::uint64_t step, double t, std::span<const double> row, std::span<const double> reference) {
        columns_.write_row(csv_, step, t, row, reference);
        if (csv_.rows().size() > std::size_t{1} << 16U)
            flushed();
    }

    /// The file, with all the rows so far, to be committed.
    platform::OutputFile& flushed() {
        file_.write(csv_.rows());
        csv_.clear();
        return file_;
    }
    [[nodiscard]] const std::string& name() const { return name_; }

private:
    std::string name_;
    const RunColumns& columns_;
    Csv csv_;
    platform::OutputFile file_;
};

} // namespace stepwell::report
