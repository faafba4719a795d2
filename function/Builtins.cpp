#include "paddle/function/Builtins.h"

namespace paddle {

// Each is in its family's folder.
void addGateOps(FunctionTable& table);
void addMulOp(FunctionTable& table);

FunctionTable builtinFunctions() {
  FunctionTable table;
  addGateOps(table);
  addMulOp(table);
  return table;
}

}  // namespace paddle
