// The CUDA C++ peers, as a shared library for peers/native.py. All work goes to the default stream.
//
// A CUB peer follows CUB's convention: with no scratch memory it only reports how much it needs.

#include <cstdint>
#include <cub/cub.cuh>

using std::size_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

namespace {

__global__ void stencil_cell(const float* __restrict__ src, float* __restrict__ dst, size_t n) {
    size_t y = blockIdx.x * blockDim.x + threadIdx.x, x = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n && y < n) dst[x * n + y] = src[y * n + x] + src[x * n + y] + src[x * n + x] + src[y * n + y];
}

// Sixteen bytes of a level become eight of the next. Levels are padded with zeros to whole vectors.
template <bool Xor>
__global__ void halve(const uint4* __restrict__ from, uint2* __restrict__ to, size_t vectors) {
    size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
    if (i >= vectors) return;
    auto join = [](uint32_t low, uint32_t high) {
        uint32_t even = __byte_perm(low, high, 0x6420), odd = __byte_perm(low, high, 0x7531);
        return Xor ? even ^ odd : __vadd4(even, odd);
    };
    uint4 v = from[i];
    to[i] = make_uint2(join(v.x, v.y), join(v.z, v.w));
}

// The sum of the XORs of a word's two pairs.
struct PairXors {
    __device__ uint32_t operator()(uint32_t word) const { return __dp4a(word ^ (word >> 8), 0x00010001u, 0u); }
};

}  // namespace

extern "C" {

int cub_version() { return CUB_VERSION; }

int nothing() { return 0; }

int synchronize() { return cudaStreamSynchronize(0); }

// Finds a kernel in PTX or machine code.
int load_kernel(cudaKernel_t* kernel, const void* code, const char* name) {
    cudaLibrary_t library;
    if (int status = cudaLibraryLoadData(&library, code, nullptr, nullptr, 0, nullptr, nullptr, 0)) return status;
    return cudaLibraryGetKernel(kernel, library, name);
}

// `shape` is the grid and then the block.
int launch(cudaKernel_t kernel, const dim3* shape, void** arguments) {
    return cudaLaunchKernel(kernel, shape[0], shape[1], arguments, 0, 0);
}

int copy(void* to, const void* from, size_t bytes) { return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault); }

int copy_2d(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t rows) {
    return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, rows, cudaMemcpyDeviceToDevice);
}

int stencil(const float* src, float* dst, size_t n, size_t block_x, size_t block_y) {
    dim3 block(block_x, block_y), grid((n + block_x - 1) / block_x, (n + block_y - 1) / block_y);
    stencil_cell<<<grid, block>>>(src, dst, n);
    return cudaGetLastError();
}

// Writes each level after the one before, at the next multiple of 16 bytes. `tree` starts as zeros.
int xor_sum_levels(const uint8_t* input, size_t len, uint8_t* tree) {
    for (bool first = true; first || len > 1; first = false) {
        size_t vectors = (len + 15) / 16;
        auto kernel = first ? halve<true> : halve<false>;
        kernel<<<(vectors + 255) / 256, 256>>>((const uint4*)input, (uint2*)tree, vectors);
        len = (len + 1) / 2;
        input = tree;
        tree += (len + 15) / 16 * 16;
    }
    return cudaGetLastError();
}

int xor_sum(void* scratch, size_t* bytes, const uint32_t* words, uint32_t* sum, size_t count) {
    return cub::DeviceReduce::TransformReduce(scratch, *bytes, words, sum, int(count), cuda::std::plus<>{}, PairXors{}, 0u);
}

// `sum` is pinned host memory, so the result needs no copy.
int xor_sum_to_host(void* scratch, size_t* bytes, const uint32_t* words, uint32_t* sum, size_t count) {
    int status = xor_sum(scratch, bytes, words, sum, count);
    return status ? status : synchronize();
}

int copy_batched(void* scratch, size_t* bytes, void** from, void** to, const uint32_t* sizes, size_t count) {
    return cub::DeviceMemcpy::Batched(scratch, *bytes, from, to, sizes, count);
}

int sum(void* scratch, size_t* bytes, const float* values, float* result, size_t count) {
    return cub::DeviceReduce::Sum(scratch, *bytes, values, result, int(count));
}

// warpline's integer sums widen to 64 bits, so this one does too.
int scan(void* scratch, size_t* bytes, const uint32_t* values, uint64_t* sums, size_t count) {
    return cub::DeviceScan::InclusiveScanInit(scratch, *bytes, values, sums, cuda::std::plus<>{}, uint64_t(0), int(count));
}

int sum_segments(void* scratch, size_t* bytes, const float* values, float* sums, const int* offsets, size_t rows) {
    return cub::DeviceSegmentedReduce::Sum(scratch, *bytes, values, sums, rows, offsets, offsets + 1);
}

int sum_by_key(void* scratch, size_t* bytes, const int* keys, const float* values, int* rows, float* sums, int* found,
               size_t count) {
    return cub::DeviceReduce::ReduceByKey(scratch, *bytes, keys, rows, values, sums, found, cuda::std::plus<>{}, int(count));
}

int scan_by_key(void* scratch, size_t* bytes, const int* keys, const float* values, float* sums, size_t count) {
    return cub::DeviceScan::InclusiveSumByKey(scratch, *bytes, keys, values, sums, int(count));
}

int sort_floats(void* scratch, size_t* bytes, const float* values, float* sorted, size_t count) {
    return cub::DeviceRadixSort::SortKeys(scratch, *bytes, values, sorted, int(count));
}

int sort_doubles(void* scratch, size_t* bytes, const double* values, double* sorted, size_t count) {
    return cub::DeviceRadixSort::SortKeys(scratch, *bytes, values, sorted, int(count));
}

// Sorts by the low `bits` alone.
int sort_words(void* scratch, size_t* bytes, const uint64_t* words, uint64_t* sorted, size_t count, size_t bits) {
    return cub::DeviceRadixSort::SortKeys(scratch, *bytes, words, sorted, int(count), 0, int(bits));
}

int sort_pairs(void* scratch, size_t* bytes, const float* keys, float* sorted, const int* values, int* moved, size_t count) {
    return cub::DeviceRadixSort::SortPairs(scratch, *bytes, keys, sorted, values, moved, int(count));
}

int sort_float_segments(void* scratch, size_t* bytes, const float* values, float* sorted, size_t count, const int* offsets,
                        size_t rows) {
    return cub::DeviceSegmentedSort::SortKeys(scratch, *bytes, values, sorted, count, rows, offsets, offsets + 1);
}

int sort_double_segments(void* scratch, size_t* bytes, const double* values, double* sorted, size_t count,
                         const int* offsets, size_t rows) {
    return cub::DeviceSegmentedSort::SortKeys(scratch, *bytes, values, sorted, count, rows, offsets, offsets + 1);
}

int sort_pair_segments(void* scratch, size_t* bytes, const float* keys, float* sorted, const int* values, int* moved,
                       size_t count, const int* offsets, size_t rows) {
    return cub::DeviceSegmentedSort::StableSortPairs(scratch, *bytes, keys, sorted, values, moved, count, rows, offsets,
                                                     offsets + 1);
}

}  // extern "C"
