// Uses what the header of a kernel must pass on: LDS, scratch, arguments of several alignments, hidden ones.
kernel void mix(global uint* out, char shift, local uint* shared, uint4 terms) {
  local uint tile[4];
  volatile uint own[8];
  const uint i = __builtin_amdgcn_workitem_id_x();
  const ulong offset = *(constant ulong*)__builtin_amdgcn_implicitarg_ptr();
  own[i] = i;
  tile[i] = own[i] << shift;
  shared[i] = terms.w;
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  out[i] = tile[3 - i] + shared[3 - i] + offset;
}
