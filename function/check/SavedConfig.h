// A FuncConfig as JSON. Text may hold any bytes, so each lies in a file of its own in `folder`.
#pragma once

#include <nlohmann/json.hpp>

#include "paddle/function/FuncConfig.h"

namespace paddle {

nlohmann::json saveConfig(const FuncConfig& config, const std::string& folder);
FuncConfig loadConfig(const nlohmann::json& saved, int format, const std::string& folder);

}  // namespace paddle
