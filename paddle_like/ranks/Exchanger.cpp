// With k pairs of positions, a rank has 2^k - 1 peers, and trades with each the amplitudes whose
// local bits spell that peer's global ones. A message is packed while the one before it is on its
// way.
#include "paddle_like/ranks/Exchanger.h"

#include "paddle/math/base/Bits.h"
#include "paddle_like/simulator/Split.h"

namespace paddle {
namespace {

// A CPU's message stays in its cache, and a GPU's is long enough to hide the launches.
size_t messageBytes(DeviceType device) {
  return size_t{device == DEVICE_TYPE_GPU ? 32U : 2U} << 20;
}

// A buffer's first elements, in the shape of `part`.
Array shapedLike(const Array& buffer, const Array& part) {
  return buffer.slice(0, 0, part.size()).reshape(part.shape());
}

}  // namespace

size_t exchangeBufferBytes(DeviceType device) { return 4 * messageBytes(device); }

Exchanger::Exchanger(const Team& team, Array piece) : team_(team), piece_(std::move(piece)) {
  const ValueType type = piece_.valueType();
  // A small piece goes in several messages too.
  const size_t count =
      std::min(messageBytes(piece_.place().type) / sizeOfValuType(type), piece_.size() / 8);
  messageBits_ = lowestBit(count);
  const bool staged = piece_.place().isGpu() && !team.ranks().takesGpuMemory;
  for (Slot& slot : slots_) {
    for (Array* buffer : {&slot.sent, &slot.received})
      *buffer = staged ? Array::pinned(type, {count}) : Array(type, {count}, piece_.place());
  }
  if (staged) staging_ = Array(type, {count}, piece_.place());
}

void Exchanger::pack(const Array& part, const Array& buffer) const {
  if (staging_.size() == 0) return shapedLike(buffer, part).copyFrom(part);
  shapedLike(staging_, part).copyFrom(part, Stream());
  shapedLike(buffer, part).copyFrom(shapedLike(staging_, part));
}

// It may run until the next `pack`, which waits for the stream.
void Exchanger::unpack(const Array& buffer, const Array& part) const {
  if (staging_.size() > 0) shapedLike(staging_, part).copyFrom(shapedLike(buffer, part), Stream());
  part.copyFrom(shapedLike(staging_.size() > 0 ? staging_ : buffer, part), Stream());
}

void Exchanger::run(const Exchange& exchange) const {
  if (exchange.empty()) return;
  const int localCount = lowestBit(piece_.size());
  std::vector<int> rankBits;
  std::vector<int> locals;
  for (const auto& [global, local] : exchange) {
    rankBits.push_back(global - localCount);
    locals.push_back(local);
  }
  // The lowest of the other positions vary within a message, and the rest count the messages.
  const std::vector<int> others = listBits(lowBits(localCount) & ~maskOf(locals));
  const auto split =
      others.begin() + std::min<ptrdiff_t>(messageBits_, others.end() - others.begin());
  const std::vector<int> outer(split, others.end());
  Strides strides = {0};
  for (auto position = split; position != others.begin();)
    strides.push_back(static_cast<int64_t>(bit(*--position)));
  TensorShape shape(strides.size());
  for (size_t dim = 1; dim < strides.size(); ++dim) shape.setDim(dim, 2);
  const size_t bytes = shape.getElements() * sizeOfValuType(piece_.valueType());

  const auto peerOf = [&](size_t message) {
    return team_.rank() ^ static_cast<int>(scatterBits(1 + (message >> outer.size()), rankBits));
  };
  const auto partOf = [&](size_t message) {
    const uint64_t first =
        scatterBits(gatherBits(peerOf(message), rankBits), locals) | scatterBits(message, outer);
    return Array::view(piece_.slice(0, first, first + 1).data(), piece_.valueType(), shape,
                       strides);
  };
  const size_t messages = lowBits(static_cast<int>(exchange.size())) << outer.size();
  team_.trading([&](const Team::Attempt& attempt) {
    std::array<std::function<void()>, 2> waits;
    for (size_t next = 0; next <= messages; ++next) {
      if (const Slot& slot = slots_.at(next % 2); next < messages) {
        attempt([&] { pack(partOf(next), slot.sent); });
        waits.at(next % 2) =
            team_.ranks().trade(peerOf(next), slot.sent.data(), bytes, slot.received.data(), bytes);
      }
      if (next == 0) continue;
      waits.at((next - 1) % 2)();
      attempt([&] { unpack(slots_.at((next - 1) % 2).received, partOf(next - 1)); });
    }
  });
}

}  // namespace paddle
