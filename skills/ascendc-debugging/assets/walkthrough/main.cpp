// A whole program around the draft. It tests one round length, and so passes.
#include <algorithm>
#include <cstdio>
#include <vector>

#include "acl/acl.h"
#include "draft.cpp"

int main()
{
    constexpr uint32_t LENGTH = 8192, CORES = 8, TILE = 256;
    constexpr size_t BYTES = LENGTH * sizeof(float);
    std::vector<float> x(LENGTH), y(LENGTH), expected(LENGTH);
    for (uint32_t i = 0; i < LENGTH; ++i) {
        x[i] = static_cast<float>(i % 61) - 30.0f;
        expected[i] = std::max(x[i], 0.0f);
    }

    aclrtStream stream = nullptr;
    uint8_t *xDevice = nullptr, *yDevice = nullptr;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
    aclrtMalloc(reinterpret_cast<void**>(&xDevice), BYTES, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc(reinterpret_cast<void**>(&yDevice), BYTES, ACL_MEM_MALLOC_HUGE_FIRST);

    aclrtMemcpy(xDevice, BYTES, x.data(), BYTES, ACL_MEMCPY_HOST_TO_DEVICE);
    relu<<<CORES, nullptr, stream>>>(xDevice, yDevice, LENGTH, TILE);
    const aclError status = aclrtSynchronizeStream(stream);
    aclrtMemcpy(y.data(), BYTES, yDevice, BYTES, ACL_MEMCPY_DEVICE_TO_HOST);

    aclrtFree(xDevice);
    aclrtFree(yDevice);
    aclrtDestroyStream(stream);
    aclrtResetDevice(0);
    aclFinalize();

    const bool passed = status == ACL_SUCCESS && y == expected;
    std::puts(passed ? "passed" : "failed");
    return passed ? 0 : 1;
}
