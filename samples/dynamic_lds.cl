// A __local argument gets its size at the launch, on top of the kernel's own __local variables.
// A launch that asks for more than a workgroup may have is refused before it starts.
//
//   gcnemu run dynamic_lds.cl --local 16 --arg buf:i32:16:iota --arg local:64
//   gcnemu run dynamic_lds.cl --local 16 --arg buf:i32:16:iota --arg local:32768

// Reverses the numbers of each workgroup, and adds their sum to each.
__kernel void reverse(__global int* data, __local int* staged) {
  __local int sum;
  const size_t item = get_local_id(0);

  if (item == 0) sum = 0;
  staged[item] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&sum, staged[item]);
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = staged[get_local_size(0) - 1 - item] + sum;
}
