#include "engine/native/routine.hpp"

#include <utility>

namespace stepwell::engine::native {

LazyRoutine& Routines::find(const Key& key, std::shared_ptr<const void> owner) {
    const std::scoped_lock lock(mutex_);
    for (Entry& entry : entries_)
        if (entry.key == key)
            return entry.routine;
    Entry& entry = entries_.emplace_front();
    entry.key = key;
    entry.owner = std::move(owner);
    return entry.routine;
}

} // namespace stepwell::engine::native
