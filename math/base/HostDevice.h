// For code that both devices run.
#pragma once

/// Marks a function that both the CPU and the GPU run.
#ifdef __CUDACC__
#define PADDLE_HOST_DEVICE __host__ __device__
#else
#define PADDLE_HOST_DEVICE
#endif
