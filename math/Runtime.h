// The thin layer over the CUDA runtime. RuntimeGpu.cpp implements it, or else RuntimeStub.cpp.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "paddle/math/Stream.h"
#include "paddle/math/base/Loops.h"
#include "paddle/math/base/Place.h"

struct CUevent_st;

namespace paddle::runtime {

void selectGpu(int id);
void restoreGpu(int id) noexcept;

std::shared_ptr<CUstream_st> createStream();
void synchronize(CUstream_st* stream);
bool isCapturing(CUstream_st* stream);

std::shared_ptr<CUevent_st> createEvent();
void record(CUevent_st* event, CUstream_st* stream);
void wait(CUstream_st* stream, CUevent_st* event);

/// A new event, which notes when the stream reaches it.
std::shared_ptr<CUevent_st> recordTime(CUstream_st* stream);
bool hasPassed(CUevent_st* event);
/// Waits for `end`.
double secondsBetween(CUevent_st* start, CUevent_st* end);

/// Opens and closes an NVTX range on this thread. They do nothing unless a profiler is attached,
/// and need no GPU.
void pushRange(const char* name) noexcept;
void popRange() noexcept;
/// Whether one is attached.
bool showsRanges();

// Each pointer undoes its call when the last copy goes.
std::shared_ptr<void> allocate(size_t bytes);
std::shared_ptr<void> allocatePinned(size_t bytes);
std::shared_ptr<void> pin(void* data, size_t bytes);

/// Copies `rows` runs of `rowBytes` between any two places. Pitches are in bytes.
void copyRows(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t rowBytes,
              size_t rows, CUstream_st* stream);
/// Copies within one GPU. Stride 0 of a loop is the destination's, and stride 1 the source's.
void copyStrided(void* to, const void* from, size_t elementBytes, const Loops& loops,
                 CUstream_st* stream);
/// The same, but it adds. The type is not complex.
void addStrided(ValueType type, void* to, const void* from, const Loops& loops,
                CUstream_st* stream);
/// Turns contiguous floats into doubles, or else doubles into floats.
void convertFloats(void* to, const void* from, size_t count, bool widens, CUstream_st* stream);
/// Whether real numbers include a NaN, and whether an infinity. It waits for the stream.
std::pair<bool, bool> findNonFinite(ValueType type, const void* data, const Loops& loops,
                                    CUstream_st* stream);

}  // namespace paddle::runtime
