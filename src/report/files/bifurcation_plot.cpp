#include "report/files.hpp"

#include "analysis/sweep/firings.hpp"
#include "analysis/words.hpp"
#include "draw/palette.hpp"

namespace stepwell::report {
namespace {

using model::InputError;
using model::worded;

analysis::FiringChoice choose(const analysis::Sweep& sweep, const std::string& which, double after) {
    const model::Model& model = *sweep.problem.model;
    if (sweep.plan.varied().size() != 1)
        throw InputError(worded("<after> draws firings against one parameter, so give just one <vary>"));
    if (after < 0 || (!sweep.member_settings && after >= std::abs(sweep.settings.duration)))
        throw InputError(worded("<after> must be from 0 to less than the duration, which is {}",
                                analysis::interval(std::abs(sweep.settings.duration))));
    std::vector<std::string> names;
    for (const analysis::SweepBlock& block : std::span(sweep.layout.blocks()).subspan(1)) {
        if (!model.reaction(block.source).log)
            continue;
        for (std::size_t column = 0; column < model.columns.size(); ++column)
            if (names.emplace_back(block.event + '.' + model.columns[column].name()) == which ||
                which.empty())
                return {block.source, column, after};
    }
    if (names.empty())
        throw InputError(worded("<after> draws firings, so the scenario needs a named contact, or a named "
                                "event with log = true"));
    throw InputError(worded("<which>: with <after>, name an event's column, such as {}, not {}",
                            names.front(), model::in_quotes(which)));
}

class BifurcationPlot final : public api::SweepRecorder {
public:
    BifurcationPlot(const analysis::Sweep& sweep, std::string file, analysis::FiringChoice choice,
                    const api::Host& host)
        : sweep_(sweep), file_(std::move(file)), choice_(choice), host_(host) {}

    void finish(bool complete) override {
        if (!complete)
            return;
        const model::Model& model = *sweep_.problem.model;
        const model::Column& column = model.columns[choice_.column];
        const std::string& event = model.reaction(choice_.source).name;
        const analysis::Varied& varied = sweep_.plan.varied().front();
        draw::Series series{.style = draw::nth_style(0), .shape = draw::Shape::points};
        for (const auto& [member, values] :
             analysis::settled_firings(sweep_, choice_, host_.threads(host_.cores), host_.pulse("drawing")))
            for (const double value : values)
                series.points.push_back({sweep_.plan.shown(0, member), column.unit.shown(value)});
        if (series.points.empty())
            host_.warn(worded("the plot is empty: {} never fires after {}", model::printable(event),
                              analysis::interval(choice_.after)));
        write_figure(file_, {.name = "bifurcation",
                             .title = model.title,
                             .x = {.name = varied.name, .unit = varied.unit},
                             .y = {.name = column.name() + " at each " + event, .unit = column.unit.text},
                             .series = {std::move(series)}});
    }

private:
    const analysis::Sweep& sweep_;
    std::string file_;
    analysis::FiringChoice choice_;
    const api::Host& host_;
};

} // namespace

std::unique_ptr<api::SweepRecorder> bifurcation_plot(const analysis::Sweep& sweep, const std::string& file,
                                                     const std::string& which, double after,
                                                     const api::Host& host) {
    return std::make_unique<BifurcationPlot>(sweep, file, choose(sweep, which, after), host);
}

} // namespace stepwell::report
