// What only the marked twin shows. ../case_file.hpp explains the format.
#define ID get_global_id(0)
#define X get_local_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
constant int primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
constant int squares[8] = {1, 4, 9, 16, 25, 36, 49, 64};
typedef struct { int count; int keys[4]; int last; } Bucket;
typedef struct { int count; int items[1]; } OpenList;
__attribute__((noinline)) int sum_of(local const int* values, int count) {
  int sum = 0;
  for (local const int* p = values; p != values + count; ++p) sum += *p;
  return sum;
}
=== An index into the next local array | args=buf:i32:64 | lds-out-of-range | load from index 64 of 'a', which has 64 elements
 kernel void test(global int* out) {
   local int a[64], b[64];
   a[X] = b[X] = ID;
   SYNC;
-  out[ID] = a[X + 1] + b[X]; <<
+  out[ID] = a[(X + 1) % 64] + b[X];
 }
=== An index into the next row | args=buf:i32:64 | lds-out-of-range | index 8 of 'tile[]', which has 8
 kernel void test(global int* out) {
   local int tile[8][8];
   tile[X / 8][X % 8] = ID;
   SYNC;
-  out[ID] = tile[X / 16][X % 8 + 1]; <<
+  out[ID] = (&tile[X / 16][0])[X % 8 + 1];
 }
=== An index into the next member | args=buf:i32:384 args=i32:4 | global-out-of-range | store to index 4 of 'buckets[].keys'
 kernel void test(global Bucket* buckets, int count) {
-  buckets[ID].keys[count] = 1; <<
+  buckets[ID].keys[count - 1] = 1;
 }
=== An index into the next constant table | args=buf:i32:64 | global-out-of-range | index 8 of 'primes'
 kernel void test(global int* out) {
-  out[ID] = primes[ID % 9] + squares[ID % 8]; <<
+  out[ID] = primes[ID % 8] + squares[ID % 8];
 }
=== An index past a private array | args=buf:i32:64:iota | private-out-of-range | store to index 4 of 'w', which has 4
 kernel void test(global int* data) {
   int w[4] = {1, 2, 3, 4};
-  w[data[ID] % 5] = 9; <<
+  w[data[ID] % 4] = 9;
   data[ID] = w[0] + w[1] + w[2] + w[3];
 }
=== An index before a local argument | args=buf:i32:64 args=local:256 args=local:256 | lds-out-of-range | index -1 of 'second', which has 64 elements
 kernel void test(global int* out, local int* first, local int* second) {
   first[X] = second[X] = ID;
   SYNC;
   local int* before = second - 1;
-  out[ID] = before[X]; <<
+  out[ID] = before[X + 1];
 }
=== A pointer that leaves its array in a function | args=buf:i32:64 | lds-out-of-range | index 64 of 'b'
 kernel void test(global int* out) {
   local int a[65], b[64];
   a[X] = b[X] = a[64] = 1;
   SYNC;
-  out[ID] = sum_of((ID % 2 ? a : b) + X, 2);
+  out[ID] = sum_of((ID % 2 ? a : b) + X, 2 - X / 63);
-  out[ID] += sum_of(b + X, 2);
 }
=== A vector that ends outside | args=buf:f32:256 | private-out-of-range | bytes 16 to 31 of 'own', which has 28 bytes
 kernel void test(global float4* out) {
   float own[7] = {ID};
-  out[ID] = vload4(1, own); <<
+  out[ID] = vload4(0, own + 3);
 }
=== A structure that ends in an open array | args=buf:i32:65
 kernel void test(global OpenList* list) {
   list->items[ID] = ID;
 }
=== Odd work-items alone at a barrier | local=128 args=buf:i32:128 | barrier-divergence | do not reach this barrier
 kernel void test(global int* out) {
-  if (X % 2) SYNC; <<
+  if (get_group_id(0) == 0) SYNC;
   out[ID] = 1;
 }
=== The same in a workgroup that has no s_barrier | args=buf:i32:64 | barrier-divergence | do not reach this barrier
 __attribute__((reqd_work_group_size(64, 1, 1))) kernel void test(global int* out) {
-  for (int i = 0; i < X % 3; ++i) SYNC; <<
+  for (int i = 0; i < 3; ++i) SYNC;
   out[ID] = 1;
 }
=== One wave alone at a barrier | local=128 args=buf:i32:128 | barrier-divergence | ended without reaching
 kernel void test(global int* out) {
-  if (X < 64) SYNC;
+  SYNC;
   out[ID] = 1;
 }
=== A copy with arguments that differ | args=buf:i32:128:iota args=buf:i32:64 | barrier-divergence | different arguments
 kernel void test(global const int* in, global int* out) {
   local int stage[64];
-  event_t done = async_work_group_copy(stage, in + ID, 64, 0); <<
+  event_t done = async_work_group_copy(stage, in + 1, 64, 0);
   wait_group_events(1, &done);
   out[ID] = stage[X];
 }
=== A copy that is never waited for | args=buf:i32:64 | unwaited-copy | ends without
 kernel void test(global int* out) {
   local int stage[64];
   stage[X] = ID;
   SYNC;
   event_t done = async_work_group_copy(out, stage, 64, 0); <<
+  wait_group_events(1, &done);
 }
=== A wait for the wrong copy | args=buf:i32:256:iota args=buf:i32:64 | unwaited-copy | is read before
 kernel void test(global const int* in, global int* out) {
   local int stages[2][64];
   event_t done[2];
   for (int i = 0; i < 2; ++i) done[i] = async_work_group_strided_copy(stages[i], in + i, 64, 2, 0); <<
-  wait_group_events(1, &done[0]);
+  wait_group_events(1, &done[1]);
   out[ID] = stages[1][X]; <<
   wait_group_events(2, done);
 }
=== A wait for no copy | args=buf:i32:64 | unwaited-copy | no asynchronous copy
 kernel void test(global int* data) {
   local int stage[64];
   event_t done = 0;
+  done = async_work_group_copy(stage, data, 64, done);
   wait_group_events(1, &done); <<
 }
=== Waits for different copies | args=buf:i32:64 | barrier-divergence | different events
 kernel void test(global int* data) {
   local int stage[64];
   event_t done[2] = {async_work_group_copy(stage, data, 32, 0), async_work_group_copy(stage + 32, data, 32, 0)};
-  wait_group_events(1, &done[X % 2]); <<
+  wait_group_events(2, done);
 }
=== A copy with no barrier before it | local=128 args=buf:i32:128 | lds-race | of 'stage'
 kernel void test(global int* out) {
   local int stage[128];
   stage[X] = ID;
+  SYNC;
   event_t done = async_work_group_copy(out, stage, 128, 0);
   wait_group_events(1, &done);
 }
=== A copy that is too long | args=buf:i32:128:iota args=buf:i32:64 | lds-out-of-range | of 'stage'
 kernel void test(global const int2* in, global int* out) {
   local int2 stage[32];
-  event_t done = async_work_group_copy(stage, in, 33, 0); <<
+  event_t done = async_work_group_copy(stage, in, 32, 0);
   wait_group_events(1, &done);
   out[ID] = stage[X % 32].x;
 }
=== A variable that is set on one path | args=buf:i32:64:iota args=i32:4 | register-uninitialized | uninitialised
 kernel void test(global int* data, int value) {
-  int v;
+  int v = 0;
   if (data[ID] % 3 == 0) v = value;
   data[ID] = v;
 }
=== A variable that is used only where it is set | args=buf:i32:64:iota
 kernel void test(global int* data) {
   int v, pair[2];
   float4 part;
   const bool is_set = data[ID] % 3 == 0;
   if (is_set) v = pair[1] = part.y = data[ID];
   if (is_set && v > 8) data[ID] = pair[1] + part.y;
 }
=== A sum that does not start at 0 | args=buf:f32:64:iota | register-uninitialized | uninitialised
 kernel void test(global float* data) {
-  float sums[4];
+  float sums[4] = {0};
   for (int i = 0; i < 4; ++i) sums[i] += data[ID];
   data[ID] = sums[1] * sums[3];
 }
=== A division by zero | args=buf:i32:128:iota | division-by-zero:note | by 0
 kernel void test(global int2* data) {
-  data[ID] = 1000 / (data[ID] % 7); <<
+  data[ID] = 1000 / (data[ID] % 7 + 1);
 }
=== Stores that are undone to the byte before the real run | args=buf:u8:200:iota args=buf:i32:2:7 args=buf:i32:1024:iota
 kernel void test(global uchar* bytes, global int* total, global int* words) {
   bytes[3 * ID + 1] += 5;
   atomic_add(total, ID);
   words[ID * 37 % 1024] *= 3;
 }
