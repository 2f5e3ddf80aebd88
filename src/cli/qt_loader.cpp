// The command's own `paint_png` and `run_window`, so that it links none of Qt.
#include "viewer/qt/plugin.hpp"

#include <dlfcn.h>

#include <stdexcept>

namespace stepwell {
namespace {

const viewer::QtPlugin& qt_plugin() {
    // Global, as Qt's own plug-ins expect.
    void* const library = dlopen("$ORIGIN/../lib/stepwell/qt.so", RTLD_NOW | RTLD_GLOBAL);
    const void* const entries = library != nullptr ? dlsym(library, "stepwell_qt") : nullptr;
    if (entries == nullptr) {
        throw std::runtime_error(
            std::string("windows and PNG files need lib/stepwell/qt.so, beside the command's bin folder: ") +
            dlerror()); // NOLINT(concurrency-mt-unsafe): each thread has its own
    }
    return *static_cast<const viewer::QtPlugin*>(entries);
}

} // namespace

std::string draw::paint_png(int width, int height, const std::function<void(Canvas&)>& paint) {
    return qt_plugin().paint_png(width, height, paint);
}

int viewer::run_window(Setup setup, const Opening& opening) {
    return qt_plugin().run_window(std::move(setup), opening);
}

} // namespace stepwell
