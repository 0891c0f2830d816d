// The operator's definition. Inputs and outputs stand in the order of the kernel's parameters.
#include "register/op_def_registry.h"

// region: definition
namespace ops {

class AdamApplyOneAssign : public OpDef {
public:
    explicit AdamApplyOneAssign(const char* name) : OpDef(name)
    {
        for (const char* input : {"input0", "input1", "input2", "input3", "input4", "mul0_x", "mul1_x", "mul2_x",
                                  "mul3_x", "add2_y"}) {
            Describe(Input(input));
        }
        for (const char* output : {"out0", "out1", "out2"}) {
            Describe(Output(output));
        }
        AICore().AddConfig("ascend910b").AddConfig("ascend910_93").AddConfig("ascend950");
    }

private:
    // The lists are read by column: every tensor is float16, or every tensor is float32.
    static void Describe(OpParamDef& tensor)
    {
        tensor.ParamType(REQUIRED).DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    }
};

OP_ADD(AdamApplyOneAssign);

} // namespace ops
// endregion: definition
