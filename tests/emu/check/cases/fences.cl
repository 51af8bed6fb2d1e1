// Races that only the source's fences show. ../case_file.hpp explains the format.
#define ID get_global_id(0)
#define X get_local_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
=== A histogram without atomics in one wave | args=buf:u32:64:iota | lds-race | updates are lost
 kernel void test(global uint* data) {
   local uint bins[4];
   if (X < 4) bins[X] = 0;
   SYNC;
-  bins[data[ID] % 4] += data[ID]; <<
+  atomic_add(&bins[data[ID] % 4], data[ID]);
   SYNC;
   data[ID] = bins[X % 4];
 }
=== All lanes count in one variable | args=buf:u32:1 | global-race | updates are lost
 kernel void test(global uint* count) {
-  count[X / 64] += 1; <<
+  atomic_inc(count);
 }
=== The end of a reduction without volatile | args=buf:u32:64:iota | lds-race | another lane of the same wave
 kernel void test(global uint* data) {
-  local uint sums[64];
+  local volatile uint sums[64];
   sums[X] = data[ID];
   SYNC;
   if (X < 32) {
     sums[X] += sums[X + 32]; <<
     data[ID] = sums[X ^ 1]; <<
   }
 }
=== Lanes exchange values with no barrier | args=buf:u32:64:iota | lds-race | put a barrier
 kernel void test(global uint* data) {
   local uint row[64];
   row[X] = data[ID]; <<
+  SYNC;
   data[ID] = row[63 - X]; <<
 }
=== Lanes shift a buffer in place | args=buf:u32:65:iota | global-race | another lane
 kernel void test(global uint* data) {
   const uint next = data[ID + 1]; <<
+  barrier(CLK_GLOBAL_MEM_FENCE);
   data[ID] = next; <<
 }
=== All lanes store the same value, and each keeps to its own bytes | args=buf:u8:64:iota args=buf:i32:1
 kernel void test(global uchar* bytes, global int* found) {
   for (int round = 0; round < 3; ++round) {
     bytes[ID * 5 % 64] += round;
     if (bytes[ID * 5 % 64] > 9) *found = 1;
   }
 }
=== One lane clears a word that all then compare and swap | args=buf:u32:1 | global-race | another lane
 kernel void test(global uint* word) {
   if (X == 0) *word = 0; <<
+  barrier(CLK_GLOBAL_MEM_FENCE);
   atomic_cmpxchg(word, X, X + 1); <<
 }
=== A loop of compare and swap may begin with a plain load | args=buf:u32:1
 kernel void test(global uint* word) {
   uint seen;
   do seen = *word;
   while (atomic_cmpxchg(word, seen, seen + 1) != seen);
 }
=== An asynchronous copy of what each lane has just stored | args=buf:u32:64 | lds-race | any work-item may copy
 kernel void test(global uint* data) {
   local uint row[64];
   row[X] = X; <<
+  SYNC;
   event_t copied = async_work_group_copy(data, row, 64, 0); <<
   wait_group_events(1, &copied);
 }
=== A local fence for global data | local=128 args=buf:u32:256 | global-race | CLK_GLOBAL_MEM_FENCE
 kernel void test(global uint* data) {
   data[128 + ID] = ID; <<
-  SYNC;
+  barrier(CLK_GLOBAL_MEM_FENCE);
   data[ID] = data[128 + (ID ^ 64)]; <<
 }
=== A global fence for local data | local=128 args=buf:u32:128 | lds-race | CLK_LOCAL_MEM_FENCE
 kernel void test(global uint* data) {
   local uint row[128];
   row[X] = ID; <<
-  barrier(CLK_GLOBAL_MEM_FENCE);
+  SYNC;
   data[ID] = row[X ^ 64]; <<
 }
=== The last workgroup reads what no fence has released | local=64 global=128 args=buf:u32:1 args=buf:u32:3 | global-race
 kernel void test(global uint* done, global volatile uint* parts) {
   if (X != 0) return;
   parts[get_group_id(0)] = ID + 1;
+  mem_fence(CLK_GLOBAL_MEM_FENCE);
   if (atomic_inc(done) == 1) parts[2] = parts[0] + parts[1];
 }
=== Polling a volatile flag | local=128 args=buf:i32:1
 kernel void test(global int* out) {
   local volatile int flag;
   local int data;
   if (X == 0) flag = 0;
   SYNC;
   if (X == 64) {
     data = ID;
     mem_fence(CLK_LOCAL_MEM_FENCE);
     flag = 1;
   }
   if (X == 0) {
     while (flag == 0) {}
     mem_fence(CLK_LOCAL_MEM_FENCE);
     *out = data;
   }
 }
=== One lane changes what all have loaded from one address | args=buf:u32:1 args=buf:u32:64 | global-race | another lane
 kernel void test(global uint* word, global uint* out) {
   const uint seen = *word; <<
+  barrier(CLK_GLOBAL_MEM_FENCE);
   if (X == 0) *word = seen + 1; <<
   out[ID] = seen;
 }
=== Only a later workgroup shifts its part of a buffer | local=64 global=192 args=buf:u32:256:iota | global-race | another lane
 kernel void test(global uint* data) {
   const uint next = data[ID ^ 1]; <<
+  barrier(CLK_GLOBAL_MEM_FENCE);
   if (get_group_id(0) == 2) data[ID] = next; <<
 }
=== A lane reads a byte of another's dword | args=buf:u32:64:iota | lds-race | another lane
 kernel void test(global uint* data) {
   local uint row[64];
   row[X] = data[ID]; <<
+  SYNC;
   data[ID] = ((local uchar*)row)[4 * (X ^ 1) + 2]; <<
 }
=== Thousands of accesses lie between two that race | args=buf:u32:64:iota args=u32:5000 | lds-race | another lane
 kernel void test(global uint* data, uint rounds) {
   local uint row[64], table[1024];
   for (uint k = X; k < 1024; k += 64) table[k] = k * k;
   SYNC;
   row[X] = data[ID]; <<
   uint sum = X;
   for (uint round = 0; round < rounds; ++round) sum += table[sum * 2654435761u >> 22] + round;
+  SYNC;
   data[ID] = sum + row[63 - X]; <<
 }
=== A store through a pointer that was const | local=128 args=buf:u32:128:iota args=buf:u32:128 | global-race
 kernel void test(global const uint* in, global uint* out) {
   const uint other = in[ID ^ 64]; <<
+  barrier(CLK_GLOBAL_MEM_FENCE);
   (other == 999 ? out : (global uint*)in)[ID] = other; <<
 }
=== A store through a pointer that has been in memory | local=128 args=buf:u32:128:iota args=buf:u64:128 | global-race
 kernel void test(global const uint* in, global volatile ulong* kept) {
   const uint other = in[ID ^ 64]; <<
   kept[ID] = (ulong)in;
+  barrier(CLK_GLOBAL_MEM_FENCE);
   ((global uint*)kept[ID])[ID] = other; <<
 }
=== Two waves store components of the same vectors | local=128 args=buf:f32:256:undefined | global-race
 kernel void test(global float4* points) {
   if (X < 64) points[X].xz = (float2)(1, 2); <<
-  if (X >= 64) points[X - 64].z = 3; <<
+  if (X >= 64) points[X - 64].y = 3;
 }
