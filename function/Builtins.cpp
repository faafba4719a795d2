#include "paddle/function/Builtins.h"

#include "paddle/function/SavedType.h"

namespace paddle {

// Each is in its family's folder.
void addCircuitOp(FunctionTable& table);
void addContractOp(FunctionTable& table);
void addGateOps(FunctionTable& table);
void addGradientOps(FunctionTable& table);
void addIndexedOps(FunctionTable& table);
void addInverseOps(FunctionTable& table);
void addLuOps(FunctionTable& table);
void addMeasureOps(FunctionTable& table);
void addMapOp(FunctionTable& table);
void addMulOp(FunctionTable& table);
void addQrOps(FunctionTable& table);
void addQuantizedMulOp(FunctionTable& table);
void addRandomOp(FunctionTable& table);
void addReducedDensityOp(FunctionTable& table);
void addShotsOp(FunctionTable& table);
SavedType savedCircuit();
SavedType savedObservables();
SavedType savedProgram();

std::map<std::string, FunctionTable> builtinFamilies() {
  std::map<std::string, FunctionTable> families;
  addCircuitOp(families["circuit"]);
  addGradientOps(families["circuit"]);
  addShotsOp(families["circuit"]);
  addContractOp(families["contract"]);
  addGateOps(families["gates"]);
  addIndexedOps(families["indexed"]);
  addInverseOps(families["inverse"]);
  addLuOps(families["lu"]);
  addMeasureOps(families["measure"]);
  addReducedDensityOp(families["measure"]);
  addMapOp(families["map"]);
  addMulOp(families["mul"]);
  addQrOps(families["qr"]);
  addQuantizedMulOp(families["quantized"]);
  addRandomOp(families["random"]);
  return families;
}

std::vector<SavedType> builtinSavedTypes() {
  return {savedCircuit(), savedObservables(), savedProgram()};
}

}  // namespace paddle
