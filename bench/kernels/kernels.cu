// The kernels of src/ in CUDA C++, with the same names and parameters. They check no bounds but the last thread's.

#include <cuda_fp16.h>

using std::size_t;

constexpr unsigned TILE = 16, BODIES = 256;

__device__ size_t index_1d() { return blockIdx.x * size_t(blockDim.x) + threadIdx.x; }

extern "C" {

__global__ void gemm_tiled(const float* __restrict__ a, size_t, const float* __restrict__ b, size_t, float* product,
                           size_t side) {
    __shared__ float A[TILE * TILE], B[TILE * TILE];
    size_t x = threadIdx.x, y = threadIdx.y;
    size_t column = size_t(blockIdx.x) * TILE + x, row = size_t(blockIdx.y) * TILE + y;
    float sum = 0;
    for (size_t start = 0; start < side; start += TILE) {
        A[y * TILE + x] = row < side && start + x < side ? a[row * side + start + x] : 0;
        B[y * TILE + x] = start + y < side && column < side ? b[(start + y) * side + column] : 0;
        __syncthreads();
        for (size_t k = 0; k < TILE; k++) sum += A[y * TILE + k] * B[k * TILE + x];
        __syncthreads();
    }
    if (row < side && column < side) product[row * side + column] = sum;
}

__global__ void nbody(const float4* __restrict__ bodies, size_t count, float4* accelerations, size_t) {
    __shared__ float4 tile[BODIES];
    float4 own = bodies[index_1d()], sum = {};
    for (size_t start = 0; start < count; start += BODIES) {
        tile[threadIdx.x] = bodies[start + threadIdx.x];
        __syncthreads();
        for (float4 other : tile) {
            float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
            float inverse = rsqrtf(fmaf(dx, dx, fmaf(dy, dy, fmaf(dz, dz, 0.01f))));
            float pull = other.w * inverse * inverse * inverse;
            sum = {fmaf(dx, pull, sum.x), fmaf(dy, pull, sum.y), fmaf(dz, pull, sum.z), 0};
        }
        __syncthreads();
    }
    accelerations[index_1d()] = sum;
}

__global__ void cosines(const float* __restrict__ values, size_t count, float* out, size_t) {
    if (size_t i = index_1d(); i < count) out[i] = cosf(values[i]);
}

__global__ void exponentials(const float* __restrict__ values, size_t count, float* out, size_t) {
    if (size_t i = index_1d(); i < count) out[i] = expf(values[i]);
}

__global__ void scatter_add(const float* __restrict__ values, size_t count, const unsigned* __restrict__ places, size_t,
                            float* bins, size_t) {
    if (size_t i = index_1d(); i < count) atomicAdd(bins + places[i], values[i]);
}

__global__ void axpy_f16(__half a, const __half* __restrict__ x, size_t count, __half* y, size_t) {
    if (size_t i = index_1d(); i < count) y[i] = a * x[i] + y[i];
}
}
