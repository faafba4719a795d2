// Values that are costly to make, kept in files. A fault of the cache never reaches the caller.
#pragma once

#include <optional>
#include <string>

namespace paddle {

/// $PADDLE_LIKE_CACHE, or else paddle_like in $XDG_CACHE_HOME or ~/.cache. Empty if there is none.
std::string cacheFolder();

/// Empty unless the folder has an undamaged entry with exactly this key.
std::optional<std::string> readCached(const std::string& folder, const std::string& key);

/// The entry appears whole or not at all, so processes may share a folder. The entries that were
/// used longest ago go, until the rest take at most `maxBytes`.
void writeCached(const std::string& folder, const std::string& key, const std::string& value,
                 size_t maxBytes = size_t{256} << 20);

}  // namespace paddle
