// The host's tiling library is not modelled. Many files include it and use only what it includes in turn.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "../kernel_operator.h"

namespace ge {
class Shape {
public:
    explicit Shape(const std::vector<int64_t>& dims = {}) : dims_(dims) {}
    size_t GetDimNum() const { return dims_.size(); }
    int64_t GetDim(size_t axis) const { return axis < dims_.size() ? dims_[axis] : 0; }
    std::vector<int64_t> GetDims() const { return dims_; }

private:
    std::vector<int64_t> dims_;
};
} // namespace ge
