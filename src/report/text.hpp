// Each command's result, for people to read.
#pragma once

#include "api/commands.hpp"
#include "report/text/page.hpp"

namespace stepwell::report {

Page page_of(api::RunResult& result);
Page page_of(const api::ConvergeResult& result);
Page page_of(const api::StabilityResult& result);
std::string text(const api::CheckResult& result);
std::string text(std::span<const analysis::MethodCheck> methods);
/// `ranks` is the number of processes that shared it.
Page page_of(const api::SweepResult& result, int ranks);
void write_comparison(Page& page, api::CompareResult& result);
/// `export_line` is how this face would ask for the best choice as a header.
void write_advice(Page& page, const api::AdviseResult& found, const std::string& export_line);

/// The title and where the scenario came from: the first line of every summary.
std::string heading(const api::Job& job);
/// "rk4, step 0.1 s", "dopri5, rtol 1e-8, in float". Without a method, `chosen` is named.
std::string describe_settings(const api::Job& job, const MethodInfo& chosen);
/// The same, and how an automatic choice went.
std::string method_line(const api::RunResult& result);
std::string method_line(const api::SweepResult& result);
/// What a run's confirmation comes to, in a sentence or two.
std::string confirmation_text(const model::Model& model, const analysis::Confirmation& confirmation);
/// Of members that failed (first), that stopped when others didn't, or whose results aren't finite.
std::vector<std::string> odd_members(const api::SweepResult& result);

TextTable examples_table();
/// Name, order, evaluations, properties and purpose.
TextTable methods_table();
/// Every claim and the other names.
TextTable method_claims_table();

} // namespace stepwell::report
