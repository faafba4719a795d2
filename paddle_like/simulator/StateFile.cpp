#include "paddle_like/simulator/StateFile.h"

#include "paddle/math/io/Npy.h"

namespace paddle {

void writeState(std::ostream* stream, const Array& state, const Team& team) {
  const Array piece = state.reshape({state.size()});
  const Array buffer(piece.valueType(), {std::min(piece.size(), size_t{1} << 18)});
  const bool writes = team.rank() == 0;
  // A density matrix is never split.
  const TensorShape shape =
      state.ndims() > 1 ? state.shape() : TensorShape{piece.size() * team.size()};
  if (writes) writeNpyHeader(*stream, piece.valueType(), shape);
  team.trading([&](const Team::Attempt& attempt) {
    for (int from = team.rank(); from < (writes ? team.size() : team.rank() + 1); ++from) {
      for (size_t first = 0; first < piece.size(); first += buffer.size()) {
        if (from == team.rank())
          attempt([&] { buffer.copyFrom(piece.slice(0, first, first + buffer.size())); });
        if (!writes) {
          // Rank 0 asks for each part, so that none piles up there.
          char turn = 0;
          team.ranks().trade(0, buffer.data(), buffer.bytes(), &turn, 1)();
          continue;
        }
        if (from > 0) team.ranks().trade(from, "", 1, buffer.data(), buffer.bytes())();
        stream->write(static_cast<const char*>(buffer.data()),
                      static_cast<std::streamsize>(buffer.bytes()));
      }
    }
  });
}

}  // namespace paddle
