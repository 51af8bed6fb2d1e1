// Each work-item reads what another one wrote. Without a barrier, that works only if the other wave happens
// to be ahead. --check finds the race whichever wave is.
//
//   gcnemu run race.cl --local 128 --arg buf:i32:128:iota --kernel reverse_racy --check
//   gcnemu run race.cl --local 128 --arg buf:i32:128:iota --kernel reverse --check

__kernel void reverse_racy(__global int* data) {
  __local int tile[128];
  const size_t item = get_local_id(0);
  tile[item] = data[item];
  data[item] = tile[127 - item];
}

__kernel void reverse(__global int* data) {
  __local int tile[128];
  const size_t item = get_local_id(0);
  tile[item] = data[item];
  barrier(CLK_LOCAL_MEM_FENCE);  // The fix.
  data[item] = tile[127 - item];
}
