// The files in the families' cases/ folders, which the build embeds.
#pragma once

#include <map>
#include <nlohmann/json.hpp>

namespace paddle {

/// `file` has no folder and no extension.
inline nlohmann::json casesIn(const std::string& file) {
  const std::map<std::string, const char*> texts = {
#include "paddle/CaseFiles.inc"
  };
  return nlohmann::json::parse(texts.at(file)).at("cases");
}

}  // namespace paddle
