typedef uint Word;

kernel void mirror(global float4* data) {
  local Word seen[64];
  Word me = get_local_id(0);
  float4 own = (float4)(me, 10, 20, 30);
  seen[me] = 2 * me;
  barrier(CLK_LOCAL_MEM_FENCE);
  data[me] = own + seen[63 - me];
  for (int round = 0; round < 3; ++round)
    own += 1;
  if (me == 0)
    data[64] = own;
}
