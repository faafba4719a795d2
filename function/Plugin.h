// Plugins: a host's functions as a shared library, which any program can load.
#pragma once

#include <string>
#include <vector>

namespace paddle {

/// Loads a shared library, and returns the sorted names that it registers, such as "RowDot-CPU".
/// It stays loaded, and loading it again changes nothing. Throws, and adds no function, if the
/// file was built for another version, registers nothing, registers a name that is taken, or has
/// changed since it was loaded.
std::vector<std::string> loadPlugin(const std::string& path);

/// The absolute path of the plugin that registered a name, or else nothing.
std::string pluginOf(const std::string& name);

}  // namespace paddle
