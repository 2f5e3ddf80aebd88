// What `identify` found, in each form.
#pragma once

#include "api/identify.hpp"
#include "draw/figure.hpp"
#include "report/text/page.hpp"

namespace stepwell::report {

Page page_of(const api::IdentifyResult& result);
std::string json(const api::IdentifyResult& result);
/// A row for each file.
std::string grades_csv(const api::IdentifyResult& result);
/// One column of every file beside the truth; by default the first that any has. Throws `model::InputError`.
draw::Figure identify_figure(const api::IdentifyResult& result, const std::string& which,
                             const api::Host& host);

} // namespace stepwell::report
