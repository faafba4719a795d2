// Circuits and the operations of their angles, as saved calls have them.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "paddle/function/circuit/Circuit.h"

namespace paddle {

nlohmann::json saveCircuit(const Circuit& circuit);
Circuit loadCircuit(const nlohmann::json& saved, int format);

const char* nameOfAngleOp(AngleOp::Kind kind);
AngleOp::Kind angleOpNamed(const nlohmann::json& name);

}  // namespace paddle
