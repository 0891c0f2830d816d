// Asks the device for what the tiling needs. Link the host with tiling_api and platform.
#pragma once
#include "broadcast_tiling.h"
#include "tiling/platform/platform_ascendc.h"

// region: ask
// A direct launch passes *PlatformAscendCManager::GetInstance(), once that is known not to be null.
// An operator's tiling function passes PlatformAscendC(context->GetPlatformInfo()).
inline Platform AskPlatform(const platform_ascendc::PlatformAscendC& device)
{
    uint64_t ubBytes = 0;
    device.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    return {device.GetCoreNumAiv(), static_cast<uint32_t>(ubBytes), device.GetCurNpuArch() == NpuArch::DAV_3510};
}
// endregion: ask
