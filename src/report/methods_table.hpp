// The catalogue, for `stepwell methods` and for the manual.
#pragma once

#include "report/json.hpp"
#include "report/table.hpp"

namespace stepwell::report {

/// Name, order, evaluations, properties and purpose.
Table methods_table();
/// Every claim and the other names.
Table method_claims_table();
Json methods_json();

} // namespace stepwell::report
