#include "report/files.hpp"

#include "draw/sweep_plot.hpp"
#include "model/suggestions.hpp"

#include <algorithm>
#include <limits>

namespace stepwell::report {
namespace {

using analysis::SweepLayout;

/// One field against what is varied.
class OutcomePlot final : public api::SweepRecorder {
public:
    OutcomePlot(const analysis::Sweep& sweep, std::string file, const std::string& which)
        : file_(std::move(file)), title_(sweep.problem.model->title), field_(find_field(sweep.layout, which)),
          varied_(sweep.plan.varied().size()),
          plot_(outcome_axis(sweep.layout), varied_axes(sweep.plan),
                std::ranges::any_of(sweep.plan.varied(), &analysis::Varied::sampled)) {}

    void add_record(std::span<const double> record) override {
        const bool failed = SweepLayout::status(record) == engine::RunStatus::failed;
        plot_.add(record.subspan(SweepLayout::first_varied, varied_),
                  failed ? std::numeric_limits<double>::quiet_NaN() : record[field_]);
    }

    void finish(bool complete) override {
        if (complete)
            write_figure(file_, plot_.figure(title_));
    }

private:
    static std::size_t find_field(const SweepLayout& layout, const std::string& which) {
        const analysis::SweepBlock& end = layout.blocks().front();
        if (which.empty())
            return end.width > 1 ? end.first + 1 : end.first;
        std::vector<std::string_view> names;
        for (std::size_t i = end.first; i < layout.width(); ++i)
            if (names.emplace_back(layout.fields()[i].name) == which)
                return i;
        throw model::InputError(model::worded("<which>: the sweep has no result called {}{}",
                                              model::in_quotes(which), model::did_you_mean(which, names)));
    }

    [[nodiscard]] draw::Axis outcome_axis(const SweepLayout& layout) const {
        const analysis::SweepField& field = layout.fields()[field_];
        return {.name = field.name == field.key ? "final " + field.name : field.name, .unit = field.unit};
    }

    static std::vector<draw::Axis> varied_axes(const analysis::SweepPlan& plan) {
        std::vector<draw::Axis> axes;
        axes.reserve(plan.varied().size());
        for (const analysis::Varied& varied : plan.varied())
            axes.push_back({.name = varied.name, .unit = varied.unit});
        return axes;
    }

    std::string file_;
    std::string title_;
    std::size_t field_;
    std::size_t varied_;
    draw::SweepPlot plot_;
};

} // namespace

std::unique_ptr<api::SweepRecorder> sweep_plot(const analysis::Sweep& sweep, const std::string& file,
                                               const std::string& which) {
    return std::make_unique<OutcomePlot>(sweep, file, which);
}

} // namespace stepwell::report
