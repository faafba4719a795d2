#pragma once

namespace paddle {

/// As it is loaded, OpenBLAS maps a buffer for each thread, and tries for ever if `ulimit` forbids
/// it. This ends the program with a message instead. It belongs in `.preinit_array`, which runs
/// before any library has been set up, so it may use little more than system calls.
void requireRoomForBlas(int argc, char** argv, char** environment);

}  // namespace paddle
