// Each command's result as JSON, ending in a line feed. Numbers that aren't finite are null.
#pragma once

#include "api/commands.hpp"

namespace stepwell::report {

std::string json(api::RunResult& result);
std::string json(api::CompareResult& result);
std::string json(const api::SweepResult& result);
std::string json(const api::ConvergeResult& result);
std::string json(const api::StabilityResult& result);
std::string json(const api::AdviseResult& result);
std::string json(const api::CheckResult& result);
std::string json(std::span<const analysis::MethodCheck> methods);
std::string methods_json();
std::string examples_json();

} // namespace stepwell::report
