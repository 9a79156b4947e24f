// Brings blocks of any strides and type into the form that a kernel reads.
#pragma once

#include <loops/cpu/workspace.h>
#include <loops/job.h>

namespace tadpole::cpu {

/// Rows of an operand, in elements from its data pointer.
struct Region {
  LongType offset;
  LongType rowStride;
  LongType stride;
  int rows;
  int length;
};

class Stager {
 public:
  Stager(const Job& job, const InstructionSet& isa, const Kernels& kernels)
      : isa_(isa),
        kernels_(kernels),
        type_(job.recipe.settings.type),
        sourceBytes_(job.elementBytes),
        converts_(kernels.convertsTo != sd::INHERIT && kernels.convertsTo != type_) {}

  /// Whether a kernel can read rows of this stride and length where they are.
  bool isDirect(LongType stride, int length) const {
    return stride == 1 && length >= kernels_.vectorLanes && !converts_;
  }

  Strip direct(const Source& source, LongType offset, LongType rowStride, ptrdiff_t ahead,
               LongType layerStride = 0) const {
    return {source.data + offset * sourceBytes_, rowStride * sourceBytes_, sourceBytes_, ahead,
            layerStride * sourceBytes_};
  }

  /// Bytes that a staged row takes.
  int pitchFor(int length) const {
    return ((length + kernels_.vectorLanes - 1) & -kernels_.vectorLanes) * kernels_.elementBytes;
  }

  /// Copies a region to one of the workspace's stages, with a vector of padding before it.
  Strip stage(const Source& source, Region region, ptrdiff_t pitch, char* stage, Workspace& workspace) const {
    if (region.rowStride == 0) region.rows = 1;
    char* to = stage + kWidestVectorBytes;
    Gather gather{to,
                  pitch,
                  source.data + region.offset * sourceBytes_,
                  region.rowStride,
                  region.stride,
                  region.rows,
                  region.length,
                  source.end};
    if (!converts_) {
      isa_.gather(gather, sourceBytes_);
    } else {
      if (region.stride != 1) {
        gather.to = workspace.unconverted;
        isa_.gather(gather, sourceBytes_);
        gather = {to, pitch, workspace.unconverted, pitch / sourceBytes_, 1, region.rows, region.length, nullptr};
      }
      isa_.convert(gather, type_, kernels_.convertsTo);
    }
    return {to, region.rowStride == 0 ? 0 : pitch, kernels_.elementBytes, 0, 0, true};
  }

 private:
  const InstructionSet& isa_;
  const Kernels& kernels_;
  DataType type_;
  int sourceBytes_;
  bool converts_;
};

}  // namespace tadpole::cpu
