#include "report/sweep_rows.hpp"

#include "model/system_text.hpp"
#include "report/csv.hpp"
#include "report/run_columns.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace stepwell::report {
namespace {

using analysis::SweepBlock;
using analysis::SweepLayout;

void write_sweep_row(Csv& csv, const SweepLayout& layout, std::uint64_t member,
                     std::span<const double> record) {
    const engine::RunStatus status = SweepLayout::status(record);
    csv.integer(member).text(status_name(status));
    for (std::size_t i = SweepLayout::first_varied; i < layout.blocks().front().first; ++i)
        csv.number(record[i]);
    for (const SweepBlock& block : layout.blocks()) {
        const bool is_event = !block.event.empty();
        if (is_event)
            csv.number(record[block.count_field()]);
        const bool may_be_absent =
            is_event ? std::isnan(record[block.first]) : status == engine::RunStatus::failed;
        for (const double value : record.subspan(block.first, block.width))
            if (may_be_absent && std::isnan(value))
                csv.blank();
            else
                csv.number(value);
    }
    csv.end_row();
}

bool read_cell(std::string_view cell, double& value) {
    const std::optional<double> number = model::to_double(cell);
    value = number.value_or(value);
    return number.has_value();
}

bool read_cell(std::string_view cell, std::uint64_t& value) {
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
    return error == std::errc{} && end == cell.data() + cell.size();
}

bool read_status(std::string_view cell, double& code) {
    using enum engine::RunStatus;
    return std::ranges::any_of(std::array{ok, stopped, failed}, [&](engine::RunStatus status) {
        code = SweepLayout::status_code(status);
        return cell == status_name(status);
    });
}

} // namespace

std::string sweep_header(const SweepLayout& layout) {
    Csv csv;
    csv.text("member");
    for (const analysis::SweepField& field : layout.fields())
        csv.text(field.name);
    csv.end_row();
    return std::string(csv.rows());
}

std::string sweep_rows(const SweepLayout& layout, const analysis::Chunk& chunk) {
    thread_local Csv csv; // growing a new one for each chunk cost a quarter of the time, in page faults
    csv.clear();
    for (std::size_t i = 0; i < chunk.members.count; ++i)
        write_sweep_row(csv, layout, chunk.members.first + i,
                        std::span(chunk.records).subspan(i * layout.width(), layout.width()));
    return std::string(csv.rows());
}

bool read_sweep_row(std::string_view line, std::uint64_t member, std::span<double> record) {
    if (static_cast<std::size_t>(std::ranges::count(line, ',')) != record.size())
        return false;
    const auto next_cell = [&line] {
        const std::string_view cell = line.substr(0, line.find(','));
        line.remove_prefix(std::min(cell.size() + 1, line.size()));
        return cell;
    };
    std::uint64_t written = 0;
    if (!read_cell(next_cell(), written) || written != member || !read_status(next_cell(), record[0]))
        return false;
    for (double& value : record.subspan(1)) {
        const std::string_view cell = next_cell();
        value = std::numeric_limits<double>::quiet_NaN();
        if (!cell.empty() && !read_cell(cell, value))
            return false;
    }
    return true;
}

} // namespace stepwell::report
