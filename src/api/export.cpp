#include "api/commands.hpp"

#include "api/automatic.hpp"

namespace stepwell::api {

ExportResult prepare_export(const Request& request, const Host& host) {
    Job job = resolve(request, Takes::first, host);
    job.require_a_start({&job.settings, 1});
    for (const model::Peak& peak : job.model->peaks) {
        host.warn(fmt::format("`peak` isn't exported: the header's rows have no {0}.max or {0}.min",
                              job.model->columns[peak.column].name()));
    }
    for (const model::Constraint& constraint : job.model->constraints) {
        if (constraint.multipliers) {
            host.warn(fmt::format("multipliers aren't exported: the header has no {}, nor what reads it",
                                  constraint.rows.name));
        }
    }
    choose_tolerance(job, host);
    engine::Settings settings = job.settings;
    if (settings.method == nullptr) {
        settings.method = &automatic_method(job, host, 100'000);
        host.note(worded("no method is named, so this is for {}; choose another with <method>",
                         settings.method->name));
    }
    return {job, settings};
}

} // namespace stepwell::api
