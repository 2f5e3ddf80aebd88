// A fixture for tests that run once for each instruction set.
#pragma once

#include "engine/interpreter/simd.hpp"

#include <gtest/gtest.h>

#include <string>

namespace stepwell::engine {

/// Runs a test for each instruction set, and skips those that this CPU lacks.
class OnEachSet : public testing::TestWithParam<const char*> {
protected:
    void SetUp() override {
        if (find_instruction_set(GetParam()) == nullptr)
            GTEST_SKIP() << "this CPU has no " << GetParam();
    }
    static const InstructionSet& set() { return *find_instruction_set(GetParam()); }
};

inline auto all_sets() {
    return testing::Values("portable", "sse2", "avx2", "avx512");
}

inline std::string set_name(const testing::TestParamInfo<const char*>& info) {
    return info.param;
}

} // namespace stepwell::engine
