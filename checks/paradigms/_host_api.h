// Stand-ins for the toolkit's host headers, with the vendor's names. The definition prints what it is told.
#include <cstdint>
#include <cstdio>
#include <initializer_list>

#undef DT_FLOAT
#undef DT_FLOAT16
#undef FORMAT_ND

namespace ge {
enum DataType { DT_FLOAT, DT_FLOAT16 };
enum Format { FORMAT_ND = 2 };
} // namespace ge

namespace ops {

enum Option { OPTIONAL = 1, REQUIRED };

struct OpParamDef {
    OpParamDef& ParamType(Option option) { return std::printf(option == REQUIRED ? "" : " optional"), *this; }
    OpParamDef& DataType(std::initializer_list<ge::DataType> types)
    {
        for (ge::DataType type : types) {
            std::printf(type == ge::DT_FLOAT ? " float32" : " float16");
        }
        return *this;
    }
    OpParamDef& Format(std::initializer_list<ge::Format> formats)
    {
        return std::printf(" ND*%zu\n", formats.size()), *this;
    }
};

struct OpAICoreDef {
    OpAICoreDef& AddConfig(const char* product) { return std::printf("%s\n", product), *this; }
};

class OpDef {
public:
    explicit OpDef(const char* name) { std::printf("%s\n", name); }
    OpParamDef& Input(const char* name) { return std::printf("input %s", name), tensor_; }
    OpParamDef& Output(const char* name) { return std::printf("output %s", name), tensor_; }
    OpAICoreDef& AICore() { return core_; }

private:
    OpParamDef tensor_;
    OpAICoreDef core_;
};

} // namespace ops

#define OP_ADD(Op) inline void Define() { Op op(#Op); }

enum class NpuArch : uint32_t { DAV_2201 = 2201, DAV_3510 = 3510 };

namespace platform_ascendc {

enum class CoreMemType { L1 = 3, UB = 5 };

struct PlatformAscendC {
    uint32_t vectorCores;
    uint64_t ub;
    NpuArch arch;
    uint32_t GetCoreNumAiv() const { return vectorCores; }
    void GetCoreMemSize(const CoreMemType& type, uint64_t& size) const { size = type == CoreMemType::UB ? ub : 0; }
    NpuArch GetCurNpuArch() const { return arch; }
};

} // namespace platform_ascendc
