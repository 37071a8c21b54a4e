// Notices that files have been saved. It goes by their times, and not by notifications, since editors save by renaming
// and home folders may be on a network.
#pragma once

#include <utility>

#include "tools/workbench/options.h"

namespace tessera::workbench {

class Watcher {
public:
    // Those that it knew keep their old stamps, so that a save during a slow load is not missed.
    void follow(const Inputs& paths) {
        std::erase_if(stamps_, [&](const auto& each) { return !paths.contains(each.first); });
        for (const std::string& path : paths) stamps_.emplace(path, stampOf(path));
    }

    // The files that have changed since the last call.
    Inputs changes() {
        Inputs changed;
        for (auto& [path, stamp] : stamps_) {
            const Stamp now = stampOf(path);
            if (std::exchange(stamp, now) != now) changed.insert(path);
        }
        return changed;
    }

private:
    using Stamp = std::pair<std::filesystem::file_time_type, uintmax_t>;

    // A folder changes with its number of shaders, and not with every screenshot that is written into it.
    static Stamp stampOf(const std::string& path) {
        namespace fs = std::filesystem;
        std::error_code missing;
        if (!fs::is_directory(path, missing)) return {fs::last_write_time(path, missing), fs::file_size(path, missing)};
        uintmax_t shaders = 0;
        for (const fs::directory_entry& entry : fs::directory_iterator(path, missing))
            shaders += tool::isShaderName(entry.path()) ? 1 : 0;
        return {{}, shaders};
    }

    std::map<std::string, Stamp> stamps_;
};

}  // namespace tessera::workbench
