#include "paddle/function/check/CallRecord.h"

#include <algorithm>

#include "paddle/function/Function.h"
#include "paddle/math/base/Fail.h"

namespace paddle {
namespace {

struct Span {
  char* begin;
  char* end;
  Place place;

  size_t size() const { return end - begin; }
};

bool hasData(const Array& array) { return array.data() != nullptr && array.size() > 0; }

Span spanOf(const Array& array) {
  const int bytes = sizeOfValuType(array.valueType());
  auto* first = static_cast<char*>(array.data());
  Span span{first, first + bytes, array.place()};
  for (size_t dim = 0; dim < array.ndims(); ++dim) {
    const int64_t reach = static_cast<int64_t>(array.shape()[dim] - 1) * array.strides()[dim];
    (reach < 0 ? span.begin : span.end) += reach * bytes;
  }
  return span;
}

// Ascending, with those that overlap joined. The host and the GPUs share one address space.
std::vector<Span> spansOf(const BufferArgs& inputs, const BufferArgs& outputs) {
  std::vector<Span> all;
  for (const BufferArgs* args : {&inputs, &outputs}) {
    for (size_t i = 0; i < args->size(); ++i) {
      (*args)[i].forEachPart([&](const Array& part) {
        if (part.data() != nullptr && part.shape() == TensorShape())
          fail("an argument has data but no shape");
        if (hasData(part)) all.push_back(spanOf(part));
      });
    }
  }
  std::sort(all.begin(), all.end(), [](const Span& a, const Span& b) { return a.begin < b.begin; });
  std::vector<Span> joined;
  for (const Span& span : all) {
    if (joined.empty() || joined.back().end <= span.begin) joined.push_back(span);
    joined.back().end = std::max(joined.back().end, span.end);
  }
  return joined;
}

std::vector<CallRecord::Argument> describe(const BufferArgs& args, const std::vector<Span>& spans) {
  std::vector<CallRecord::Argument> arguments;
  for (size_t i = 0; i < args.size(); ++i) {
    const BufferArg& arg = args[i];
    CallRecord::Argument argument{{}, arg.valueType(),  arg.shape(),
                                  {}, arg.getArgType(), arg.isTransposed()};
    if (arg.isSparseArg()) argument.format = arg.sparse().sparseArray().format();
    arg.forEachPart([&](const Array& array) {
      CallRecord::Part part{array.valueType(), array.shape(), array.strides()};
      if (hasData(array)) {
        const auto* first = static_cast<const char*>(array.data());
        const auto span =
            std::find_if(spans.begin(), spans.end(), [&](const Span& s) { return first < s.end; });
        part.block = span - spans.begin();
        part.offset = first - span->begin;
      }
      argument.parts.push_back(part);
    });
    arguments.push_back(argument);
  }
  return arguments;
}

BufferArgs rebuild(const std::vector<CallRecord::Argument>& arguments,
                   const std::vector<Array>& blocks) {
  BufferArgs args;
  for (const CallRecord::Argument& arg : arguments) {
    std::vector<Array> parts;
    for (const CallRecord::Part& part : arg.parts) {
      uint8_t* data = part.block ? blocks[*part.block].data<uint8_t>() + part.offset : nullptr;
      parts.push_back(Array::view(data, part.type, part.shape, part.strides));
    }
    if (!arg.format) {
      args.addArg(BufferArg(parts[0], arg.argType, arg.transposed));
      continue;
    }
    const SparseArray matrix(arg.type, arg.shape[0], arg.shape[1], *arg.format, parts[0], parts[1],
                             parts.size() > 2 ? std::optional(parts[2]) : std::nullopt);
    args.addArg(SparseMatrixArg(matrix, arg.argType, arg.transposed));
  }
  return args;
}

}  // namespace

size_t CallRecord::bytes() const {
  size_t total = 0;
  for (const Block& block : blocks) total += block.bytes.size();
  return total;
}

size_t bytesSpanned(const BufferArgs& inputs, const BufferArgs& outputs) {
  size_t total = 0;
  for (const Span& span : spansOf(inputs, outputs)) total += span.size();
  return total;
}

CallRecord recordCall(const std::string& function, const FuncConfig& config,
                      const BufferArgs& inputs, const BufferArgs& outputs) {
  const std::vector<Span> spans = spansOf(inputs, outputs);
  CallRecord record{function, config, {}, describe(inputs, spans), describe(outputs, spans)};
  for (const Span& span : spans) {
    record.blocks.push_back(
        {Array::view(span.begin, VALUE_TYPE_BYTE, {span.size()}).to(Place::cpu()),
         reinterpret_cast<uintptr_t>(span.begin) % CallRecord::kAlignment,
         deviceOfFunction(function) == DEVICE_TYPE_GPU && !span.place.isGpu()});
  }
  return record;
}

LiveCall::LiveCall(const CallRecord& record, DeviceType device) {
  for (const CallRecord::Block& block : record.blocks) {
    const size_t end = block.misalignment + block.bytes.size();
    const Array memory(VALUE_TYPE_BYTE, {end},
                       block.staysOnHost ? Place::cpu() : Place::current(device));
    blocks.push_back(memory.slice(0, block.misalignment, end));
    blocks.back().copyFrom(block.bytes);
  }
  inputs = rebuild(record.inputs, blocks);
  outputs = rebuild(record.outputs, blocks);
}

}  // namespace paddle
