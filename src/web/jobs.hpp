// The commands, for the page. The shapes of the values are in web/src/protocol.ts.
#pragma once

#include "draw/figure.hpp"
#include "web/js.hpp"

namespace stepwell::web {

bool has_job(std::string_view command);

/// Does a `Job` and returns its `Report`, telling `progress` how it goes. A job is cancelled by ending its
/// worker. If it asks for an `output`, that is left in the file /output.
val do_job(const val& job, const val& progress);

/// One of the last report's.
const draw::Figure& job_figure(std::size_t index);

} // namespace stepwell::web
