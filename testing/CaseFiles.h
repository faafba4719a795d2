// The files in the families' cases/ folders, which the build embeds.
#pragma once

#include <map>
#include <nlohmann/json.hpp>

namespace paddle {

/// `file` has no folder and no extension.
inline const char* caseFile(const std::string& file) {
  const std::map<std::string, const char*> texts = {
#include "paddle/CaseFiles.inc"
  };
  return texts.at(file);
}

/// For a file of JSON.
inline nlohmann::json casesIn(const std::string& file) {
  return nlohmann::json::parse(caseFile(file)).at("cases");
}

}  // namespace paddle
