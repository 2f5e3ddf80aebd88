// The fuzzer's seeds, run as ordinary tests so that its targets keep working.
#include "targets.hpp"

#include "model/file_text.hpp"
#include "model/text.hpp"

#include <gtest/gtest.h>

#include <filesystem>

namespace stepwell::fuzz {
namespace {

TEST(Seeds, AreAcceptedAndEveryBeginningOfThemIsHandled) {
    for (const Target& target : targets()) {
        const auto folder = std::filesystem::path(STEPWELL_SOURCE_DIR) / "tests/fuzz/seeds" / target.name;
        for (const auto& file : std::filesystem::directory_iterator(folder)) {
            const std::string seed = model::read_file(file.path(), 1);
            EXPECT_TRUE(target.run(seed)) << file.path();
            for (std::size_t size = 0; size < seed.size(); ++size)
                EXPECT_NO_THROW(target.run(seed.substr(0, size))) << file.path() << " cut at " << size;
        }
    }
}

} // namespace
} // namespace stepwell::fuzz
