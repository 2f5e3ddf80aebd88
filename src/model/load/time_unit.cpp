// `time_unit` of [run].
#include "model/expression/parser.hpp"
#include "model/load/loader.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepwell::model {

void load_time_unit(Loader& loader) {
    Model& model = loader.model;
    const std::optional<Fields> run = loader.file.section("run");
    const Item* item = run ? run->find("time_unit") : nullptr;
    model.shown_time = item != nullptr ? loader.unit(*item) : model.time_unit;
    if (item != nullptr && model.shown_time.dimension != Dimension::time())
        throw Mistake(item->offset, R"(time_unit must be a unit of time, such as "ms" or "year")");
}

void warn_of_bare_times(Loader& loader) {
    const Model& model = loader.model;
    const auto check = [&](const Expression& time) {
        if (model.shown_time.factor != 1 && time.syntax.kind == Syntax::Kind::number &&
            !has_unit(time.syntax) && time.syntax.value != 0) {
            loader.lowering.warn(
                time.syntax.begin,
                fmt::format(R"(time_unit only sets how results are shown: write "{0} s" or "{0} {1}")",
                            time.syntax.value, model.shown_time.text));
        }
    };
    std::ranges::for_each(model.run_times.steps, check);
    for (const auto* time : {&model.run_times.duration, &model.run_times.start, &model.run_times.every})
        if (*time)
            check(**time);
    for (const Event& event : model.events)
        if (event.trigger == Event::Trigger::at || event.trigger == Event::Trigger::every)
            std::ranges::for_each(event.values, check);
}

} // namespace stepwell::model
