#include "paddle/function/Builtins.h"

#include "paddle/function/SavedType.h"

namespace paddle {

// Each is in its family's folder.
void addCircuitOp(FunctionTable& table);
void addContractOp(FunctionTable& table);
void addGateOps(FunctionTable& table);
void addIndexedOps(FunctionTable& table);
void addInverseOps(FunctionTable& table);
void addMeasureOps(FunctionTable& table);
void addMulOp(FunctionTable& table);
void addQrOps(FunctionTable& table);
void addQuantizedMulOp(FunctionTable& table);
SavedType savedCircuit();

FunctionTable builtinFunctions() {
  FunctionTable table;
  addCircuitOp(table);
  addContractOp(table);
  addGateOps(table);
  addIndexedOps(table);
  addInverseOps(table);
  addMeasureOps(table);
  addMulOp(table);
  addQrOps(table);
  addQuantizedMulOp(table);
  return table;
}

std::vector<SavedType> builtinSavedTypes() { return {savedCircuit()}; }

}  // namespace paddle
